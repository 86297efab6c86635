/** `node hook.cjs AGENT [EVENT [PARENT_PID]]`, which the launcher runs where curl does not serve. */
import { dirname } from 'node:path';
import { homeOf } from '../../shared/node/home.js';
import { REPLACE_FLAG, replaceIfHung } from '../../shared/node/hung-daemon.js';
import { parentOfHook } from '../../shared/node/processes.js';
import { STATUS_LINE_FLAG } from '../../shared/node/socket.js';
import { SPOOL_FLAG } from '../../shared/node/spool.js';
import { finishLateHook, type HookCall, runHook } from './run-hook.js';
import { runStatusLine } from './run-statusline.js';

const [, script = '', ...args] = process.argv;

const dist = dirname(script);

function callOf([agent = '', eventName, parent]: string[]): HookCall {
  return { agent, eventName, parent: Number(parent ?? parentOfHook()), dist };
}

if (args[0] === REPLACE_FLAG) void replaceIfHung(homeOf(), dist);
else if (args[0] === STATUS_LINE_FLAG) void runStatusLine();
else if (args[0] === SPOOL_FLAG) void finishLateHook(callOf(args.slice(1)), args[4] ?? '');
else void runHook(callOf(args));
