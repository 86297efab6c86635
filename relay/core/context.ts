import type { Logger } from 'pino';
import type { Random } from '../secrets.js';
import type { Bus, Store } from '../store/store.js';
import type { StoreHealth } from './store-health.js';

/** A connection, as far as the relay needs to know it. */
export interface Link {
  /** For the log: where the connection comes from. */
  address?: string | undefined;
  /** One text frame, in UTF-8. The same buffer goes to every reader of a broadcast. */
  send(frame: Buffer): void;
  close(code: number): void;
  /** Bytes that were sent and that the other end has not taken yet. */
  buffered(): number;
  /** Frames that arrive during a pause are queued all the same. */
  pause?(): void;
  resume?(): void;
}

export type Log = Pick<Logger, 'debug' | 'info' | 'warn' | 'error'>;

export class Counters {
  framesReceived = 0;
  framesSent = 0;
  bytesSent = 0;
  requestsFailed = 0;
  refusals = 0;
  slowReaders = 0;
  throttles = 0;
  storeErrors = 0;
}

/** Everything that the state machine takes from outside. */
export interface Context {
  /** New for every start. */
  id: string;
  store: Store;
  /** Without one, this relay must be the only one that serves the store. */
  bus: Bus | undefined;
  now(): number;
  random: Random;
  log: Log | undefined;
  counters: Counters;
  health: StoreHealth;
}
