import type { AgentEvent, Answer } from '../../agents/events.js';
import type { Call } from '../../shared/local-api.js';
import type { ProcessId } from '../../shared/node/processes.js';
import type { Problem } from '../../shared/status.js';

export interface EventOrigin {
  /** When it happened, which for an event that waited for the daemon is in the past. */
  at: number;
  /** Finds the agent's process. Called only when needed, and before `hook` first yields. */
  findAgent(): ProcessId | undefined;
}

export interface HookResult {
  answer: Answer;
  /** For an answer that could not be written: what it told is then told again. */
  retract(): void;
}

/** Hands an answer to the hook that waits for it, and resolves to whether it arrived. */
export type Deliver = (answer: Answer) => Promise<boolean>;

/** The daemon without its process and its socket. */
export interface Service {
  /**
   * Events of one session take effect in the order of the calls. Each waits until the answer before
   * it has arrived or been retracted, so that it can tell what that one could not.
   */
  hook(event: AgentEvent, origin: EventOrigin, deliver: Deliver): Promise<void>;
  /** Validates the parameters itself. */
  call: Call;
  /** Shows a problem in `health` for a while, such as a payload that was refused. */
  report(problem: Problem): void;
  stop(): Promise<void>;
}
