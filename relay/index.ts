export { createInviteLink } from './invite.js';
export { createLog } from './server/log.js';
export { serve } from './server/serve.js';
export type { Location } from './store/open.js';
export { backUp, migrate, type Restored, restore } from './transfer.js';
