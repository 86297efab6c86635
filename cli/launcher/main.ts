/** `node hook.cjs AGENT [EVENT [PARENT_PID]]`, which the launcher runs where curl does not serve. */
import { dirname } from 'node:path';
import { homeOf } from '../../shared/node/home.js';
import { REPLACE_FLAG, replaceIfHung } from '../../shared/node/hung-daemon.js';
import { parentOfHook } from '../../shared/node/processes.js';
import { STATUS_LINE_FLAG } from '../../shared/node/socket.js';
import { runHook } from './run-hook.js';
import { runStatusLine } from './run-statusline.js';

const [, script = '', agent = '', eventName, parent] = process.argv;

const dist = dirname(script);

if (agent === REPLACE_FLAG) void replaceIfHung(homeOf(), dist);
else if (agent === STATUS_LINE_FLAG) void runStatusLine();
else void runHook({ agent, eventName, parent: Number(parent ?? parentOfHook()), dist });
