/** Follows the daemon's revision, so that every part of the page knows when to ask again. */
import { useEffect, useState } from 'preact/hooks';
import type { Method, Params, Results } from '../../../shared/local-api.js';
import { SECOND } from '../../../shared/timing.js';
import { call, followRestart } from './api.js';

/** How long the daemon holds a poll, and how long its silence may last before the page is stale. */
const HOLD = 2 * SECOND;
const PATIENCE = 8 * SECOND;
const MIN_PAUSE = 100;
const HIDDEN_PAUSE = 3 * SECOND;
export const RETRY_PAUSE = SECOND;

/** A stretch in which nothing changed. */
export interface Moment {
  /** Aborts if the daemon stops answering, so that no read waits on a dead connection. */
  lost: AbortSignal;
}

/** Undefined while the daemon is not answering. */
let current: Moment | undefined;
const changes = new EventTarget();

function noteChange(lost: AbortSignal): void {
  current = { lost };
  changes.dispatchEvent(new Event('change'));
}

/** Resolves once the daemon answers and something has changed since `seen`. */
export async function momentAfter(seen: Moment | undefined, signal: AbortSignal): Promise<Moment> {
  while (!current || current === seen) {
    await new Promise((resolve) => {
      changes.addEventListener('change', resolve, { once: true, signal });
    });
  }
  return current;
}

/** A call that changes something, after which the page asks again for all that it shows. */
export async function act<M extends Method>(method: M, params: Params<M>): Promise<Results[M]> {
  const result = await call(method, params);
  if (current) noteChange(current.lost);
  return result;
}

export function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

async function follow(signal: AbortSignal, report: (failure?: Error) => void): Promise<void> {
  let after: number | undefined;
  let loss = new AbortController();
  while (!signal.aborted) {
    try {
      // A browser allows six connections to the daemon, so a hidden tab keeps none open.
      const wait = document.hidden ? 0 : HOLD;
      const deadline = AbortSignal.any([signal, AbortSignal.timeout(PATIENCE)]);
      const { revision } = await call('changed', { after, wait }, deadline);
      if (revision !== after) noteChange(loss.signal);
      after = revision;
      report();
      await pause(document.hidden ? HIDDEN_PAUSE : MIN_PAUSE);
    } catch (error) {
      if (signal.aborted) return;
      current = undefined;
      after = undefined;
      loss.abort();
      loss = new AbortController();
      report(error as Error);
      // It fails for as long as no new daemon runs, and the page has said that already.
      await followRestart(AbortSignal.timeout(HOLD)).catch(() => {});
      await pause(RETRY_PAUSE);
    }
  }
}

function useVisible(): boolean {
  const [visible, setVisible] = useState(!document.hidden);
  useEffect(() => {
    const update = (): void => setVisible(!document.hidden);
    document.addEventListener('visibilitychange', update);
    return () => document.removeEventListener('visibilitychange', update);
  }, []);
  return visible;
}

/** Keeps the page up to date, and gives the reason while it cannot. */
export function useConnection(whileHidden: boolean): Error | undefined {
  const [failure, setFailure] = useState<Error>();
  const visible = useVisible();
  useEffect(() => {
    if (!visible && !whileHidden) return;
    const stop = new AbortController();
    void follow(stop.signal, setFailure);
    return () => stop.abort();
  }, [visible, whileHidden]);
  return failure;
}
