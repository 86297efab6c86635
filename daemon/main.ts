/** `node daemon.cjs [HOME]`: the detached daemon. Why it could not start is left in its home. */
import { homeOf } from '../shared/node/home.js';
import { runDaemon } from './run.js';

runDaemon(homeOf(process.argv[2])).catch(() => process.exit(1));
