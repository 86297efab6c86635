export { randomId, shortHash } from '../../shared/node/ids.js';
