/** Starts the parsing thread when it is first needed, and ends it when it has been idle. */

import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Worker } from 'node:worker_threads';
import type { ChangedFile, FileFacts } from '../../../languages/index.js';
import { DIST } from '../../../shared/node/install.js';
import { TIMING } from '../../../shared/timing.js';
import type { Clock } from '../../platform/clock.js';

export interface NamesRequest {
  root: string;
  /** For the git processes that the thread starts. */
  environment: NodeJS.ProcessEnv;
  /** The commit that has the unchanged files. */
  base: string | undefined;
  changes: ChangedFile[];
  /** The commit that the branch was at before its latest rebases and merges. */
  former: string | undefined;
  /** The folder of objects that has uncommitted contents. */
  objects: string;
  /** It is a worktree's own work, which may be half done. */
  isInProgress: boolean;
}

export type NamesAnswer = Map<string, FileFacts>;

export interface Asking {
  id: number;
  request: NamesRequest;
}

/** Without an answer, the reading failed. */
export interface Answering {
  id: number;
  answer?: NamesAnswer;
}

/** A small nursery keeps the thread's memory down, and a ceiling keeps a fault from the daemon. */
const RESOURCE_LIMITS = { maxYoungGenerationSizeMb: 2, maxOldGenerationSizeMb: 160 };

export class ParsingThread {
  private worker: Worker | undefined;
  private readonly waiting = new Map<number, (answer: NamesAnswer | undefined) => void>();
  private asked = 0;
  private isStopped = false;
  private cancelIdle: (() => void) | undefined;

  constructor(private readonly clock: Clock) {}

  /** Rejects if git or the thread failed. */
  async read(request: NamesRequest): Promise<NamesAnswer> {
    if (this.isStopped) throw new Error('The parser has stopped.');
    this.cancelIdle?.();
    this.worker ??= this.start();
    const id = this.asked++;
    this.worker.postMessage({ id, request } satisfies Asking);
    const answer = await new Promise<Answering['answer']>((done) => this.waiting.set(id, done));
    if (!answer) throw new Error('The parser gave no answer.');
    return answer;
  }

  stop(): void {
    this.isStopped = true;
    this.end();
  }

  private end(): void {
    this.cancelIdle?.();
    void this.worker?.terminate();
    this.worker = undefined;
    for (const resolve of this.waiting.values()) resolve(undefined);
    this.waiting.clear();
  }

  private start(): Worker {
    // Optimising a grammar's huge functions costs more time and memory than it saves.
    setFlagsFromString('--liftoff-only');
    const worker = new Worker(join(DIST, 'parser.cjs'), {
      workerData: { grammars: join(DIST, 'grammars') },
      resourceLimits: RESOURCE_LIMITS,
      execArgv: [],
    });
    const ended = (): void => {
      if (this.worker === worker) this.end();
    };
    worker.on('error', ended).on('exit', ended);
    worker.on('message', ({ id, answer }: Answering) => {
      this.waiting.get(id)?.(answer);
      this.waiting.delete(id);
      if (this.waiting.size === 0) this.cancelIdle = this.clock.after(TIMING.parserIdle, ended);
    });
    return worker;
  }
}
