import { useEffect, useState } from 'preact/hooks';
import type { Method, Params, Results } from '../../../shared/local-api.js';
import { call, Disconnected } from './api.js';
import { act, type Moment, momentAfter, pause, RETRY_PAUSE } from './connection.js';

const MIN_PAUSE = 150;
/** The pause between reads, as a multiple of a read's cost, so a huge team cannot hog a core. */
const PAUSE_FACTOR = 4;
/** A slow read has mostly waited for git, which is no reason to rest for long. */
const MAX_PAUSE = 2000;
/** A change that is answered within this time marks nothing, so that a busy page does not flicker. */
const GRACE = 400;

/** Empty until the first answer. While the daemon is out of reach, the last one stays. */
export interface Answer<Value> {
  value?: Value;
  failure?: Error;
  /** Something has changed since, and the next answer is slow to come. */
  isBehind?: boolean;
}

async function keepAsking<M extends Method>(
  method: M,
  params: Params<M>,
  signal: AbortSignal,
  report: (answer: Answer<Results[M]>) => void,
): Promise<void> {
  let seen: Moment | undefined;
  let last: Answer<Results[M]> = {};
  let rest = Promise.resolve();
  while (!signal.aborted) {
    // Only the first read rescans. After it the daemon's watchers say what has changed.
    const cached = seen !== undefined;
    await momentAfter(seen, signal);
    const overdue = setTimeout(() => report({ ...last, isBehind: true }), GRACE);
    await rest;
    seen = await momentAfter(undefined, signal);
    const started = performance.now();
    try {
      const stop = AbortSignal.any([signal, seen.lost]);
      last = { value: await call(method, { ...params, cached }, stop) };
      report(last);
      const cost = cached ? performance.now() - started : 0;
      rest = pause(Math.min(MAX_PAUSE, Math.max(MIN_PAUSE, cost * PAUSE_FACTOR)));
    } catch (error) {
      if (error instanceof Disconnected) seen = undefined;
      else {
        last = { failure: error as Error };
        report(last);
      }
      rest = pause(RETRY_PAUSE);
    } finally {
      clearTimeout(overdue);
    }
  }
}

/** The daemon's answer, asked for again after every change. Without `params` it asks nothing. */
export function useAnswer<M extends Method>(
  method: M,
  params: Params<M> | undefined,
): Answer<Results[M]> {
  const question = JSON.stringify(params);
  const [last, setLast] = useState<Answer<Results[M]> & { question?: string }>({});
  useEffect(() => {
    if (!params) return;
    const stop = new AbortController();
    void keepAsking(method, params, stop.signal, (answer) => {
      if (!stop.signal.aborted) setLast({ ...answer, question });
    });
    return () => stop.abort();
  }, [method, question]);
  return last.question === question ? last : {};
}

export interface Action {
  run: <M extends Method>(method: M, params: Params<M>) => void;
  /** Of the last call. */
  failure: Error | undefined;
}

export function useAction(): Action {
  const [failure, setFailure] = useState<Error>();
  const run: Action['run'] = (method, params) => {
    setFailure(undefined);
    act(method, params).catch(setFailure);
  };
  return { run, failure };
}
