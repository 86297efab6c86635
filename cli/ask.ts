/** What the commands that only ask the daemon have in common. */
import type { Call, Caller } from '../shared/local-api.js';
import { connectToDaemon } from '../shared/node/client.js';
import { SECOND } from '../shared/timing.js';
import { note, print, printJson } from './output.js';

export interface JsonFlag {
  json?: boolean;
}

const LONG_WAIT = 5 * SECOND;

/** Nothing connects, and no daemon starts, before the first call. */
const callDaemon = connectToDaemon();

export const call: Call = (method, params) => {
  const remark = setTimeout(() => {
    if (process.stderr.isTTY) note('Waiting for the daemon. If it hangs: runi daemon restart');
  }, LONG_WAIT);
  return callDaemon(method, params).finally(() => clearTimeout(remark));
};

/** Where the command runs and who runs it. An agent's shell command acts for its session. */
export function here(session?: string): { cwd: string; caller: Caller } {
  return { cwd: process.cwd(), caller: { pid: process.pid, session } };
}

export function show<T>(answer: T, flags: JsonFlag, render: (answer: T) => string[]): void {
  if (flags.json) printJson(answer);
  else print(...render(answer));
}

/** The command worked, and its answer is no: refused, or something was found. */
export function answerNo(): void {
  process.exitCode = 1;
}
