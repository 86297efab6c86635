/** `runi statusline` without curl. Like a hook, it loads no library. */
import { objectOf } from '../../agents/common/payload.js';
import { homeOf } from '../../shared/node/home.js';
import { readPayload } from '../../shared/node/hook-payload.js';
import { post, STATUS_LINE_PATH } from '../../shared/node/socket.js';
import { SECOND } from '../../shared/timing.js';
import { printAndExit } from './print-and-exit.js';

/** tmux leaves standard input open and writes nothing to it. */
const INPUT_WAIT = 0.2 * SECOND;

async function readInput(): Promise<unknown> {
  if (process.stdin.isTTY) return undefined;
  setTimeout((): unknown => process.stdin.destroy(), INPUT_WAIT);
  return readPayload(process.stdin).catch((): undefined => undefined);
}

/** Never starts the daemon: a status line that polls would undo `runi daemon stop`. */
async function askDaemon(): Promise<string> {
  const { session_id, cwd = process.cwd() } = objectOf(await readInput());
  const body = JSON.stringify({ session_id, cwd });
  const reply = await post(homeOf(), { path: STATUS_LINE_PATH, body, timeout: SECOND });
  return reply.status === 200 ? reply.body : '';
}

export function runStatusLine(): Promise<void> {
  return printAndExit(askDaemon());
}
