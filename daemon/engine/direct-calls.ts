/** Questions to a teammate's daemon, which the relay passes on. */

import type { DirectOf } from '../../shared/direct.js';
import { TIMING } from '../../shared/timing.js';
import { within } from '../platform/waiting.js';
import type { Workspace } from '../team/workspace.js';
import type { Engine } from './engine.js';

type Call = DirectOf<'diff-wanted' | 'patch-wanted' | 'same-wanted'>;
type Reply = DirectOf<'diff' | 'patch' | 'same'>;

export class DirectCalls {
  /** By the machine asked and the question's id, so that no other machine can answer. */
  private readonly waiting = new Map<string, (reply: Reply) => void>();

  constructor(private readonly engine: Engine) {}

  /** Undefined if no answer comes in time. */
  async call(workspace: Workspace, machine: string, question: Call): Promise<Reply | undefined> {
    const key = `${machine} ${question.id}`;
    const answered = new Promise<Reply>((resolve) => this.waiting.set(key, resolve));
    workspace.sendDirect(machine, question);
    const reply = await within(TIMING.relayRequest, answered, this.engine.clock);
    this.waiting.delete(key);
    return reply;
  }

  receive(machine: string, reply: Reply): void {
    this.waiting.get(`${machine} ${reply.id}`)?.(reply);
  }
}
