import type { Call, Caller } from '../shared/local-api.js';
import type { Home } from '../shared/node/home.js';

/** Who runs a trial or a sync, and where. */
export interface Context {
  call: Call;
  home: Home;
  cwd: string;
  env: NodeJS.ProcessEnv;
  caller?: Caller;
  /** No person has asked for it, so nobody else's code is run. */
  isUnattended?: boolean;
  signal?: AbortSignal;
  /** Says what is being done just now. */
  progress?(step: string): void;
}
