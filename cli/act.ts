/** What the commands have in common that run git and the project's own commands in this process. */

import type { Context } from '../actions/context.js';
import { LIMITS } from '../shared/limits.js';
import { homeOf } from '../shared/node/home.js';
import { inert } from '../shared/text.js';
import { SECOND, shortAge } from '../shared/timing.js';
import { call } from './ask.js';
import { note } from './output.js';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const INTERRUPTED = 130;
export const CLEAR_LINE = '\r\x1b[K';

/** A terminal shows what is being done, and for how long. Ctrl-C ends whatever was started. */
export async function act<Result>(job: (context: Context) => Promise<Result>): Promise<Result> {
  const interruption = new AbortController();
  for (const signal of STOP_SIGNALS) process.on(signal, () => interruption.abort());
  let step: { text: string; since: number } | undefined;
  const draw = (): void => {
    if (!step || !process.stderr.isTTY) return;
    const line = `${step.text} (${shortAge(Date.now() - step.since)})`;
    process.stderr.write(CLEAR_LINE + inert(line, process.stderr.columns || LIMITS.labelLength));
  };
  const progress = (text: string): void => {
    step = { text, since: Date.now() };
    draw();
  };
  const ticker = setInterval(draw, SECOND);
  const { signal } = interruption;
  try {
    return await job({
      call,
      home: homeOf(),
      cwd: process.cwd(),
      env: process.env,
      caller: { pid: process.pid },
      signal,
      progress,
    });
  } catch (error) {
    if (!signal.aborted) throw error;
    note('', 'Interrupted.');
    return process.exit(INTERRUPTED);
  } finally {
    clearInterval(ticker);
    if (step && process.stderr.isTTY) process.stderr.write(CLEAR_LINE);
  }
}
