/** Asks teammates whether an unpushed change of theirs is the same as ours, and answers them. */

import pLimit from 'p-limit';
import type { DirectOf } from '../../../shared/direct.js';
import { randomId } from '../../../shared/node/ids.js';
import { TIMING } from '../../../shared/timing.js';
import type { Tree } from '../../model/tree.js';
import { blindGuess } from '../../team/content-key.js';
import type { Workspace } from '../../team/workspace.js';
import type { Engine } from '../engine.js';

type Asked = DirectOf<'same-wanted'>;

/** Whether a teammate's token stands for a hash of ours. */
export interface Guess {
  machine: string;
  token: string;
  hash: string;
}

export class SameContent {
  /** The arithmetic holds the event loop, so there is one question at a time. */
  private readonly inTurn = pLimit(1);
  /** A machine that has refused is left alone for a while, by its id. */
  private readonly refusedAt = new Map<string, number>();

  constructor(private readonly engine: Engine) {}

  /** Undefined until the teammate has answered. */
  ask({ workspace, repository }: Tree, guess: Guess): boolean | undefined {
    const answer = this.engine.questions.ask({
      key: `same ${Object.values(guess)}`,
      subject: `same ${Object.values(guess)}`,
      repository: repository.id,
      source: 'teammate',
      queue: this.inTurn,
      read: () => this.request(workspace, guess),
    });
    return typeof answer === 'string' ? undefined : answer.value;
  }

  async answer(workspace: Workspace, machine: string, asked: Asked): Promise<void> {
    const { id, token, blinded } = asked;
    const answering = workspace.announcer?.key.answer(token, blinded, this.engine.clock.now());
    // What is no point of the curve is refused like any other question.
    const answer = await answering?.catch(() => undefined);
    workspace.sendDirect(machine, { kind: 'same', id, answer });
  }

  private async request(workspace: Workspace, { machine, token, hash }: Guess): Promise<boolean> {
    const { clock, calls } = this.engine;
    const sinceRefusal = Math.abs(clock.now() - (this.refusedAt.get(machine) ?? 0));
    const isInReach = workspace.uplink?.connected && workspace.replica.isOnline(machine);
    if (sinceRefusal < TIMING.askAgainAfter || !isInReach) throw new Error('Out of reach.');
    const { blinded, matches } = await blindGuess(hash);
    const question = { kind: 'same-wanted', id: randomId(), token, blinded } as const;
    const reply = await calls.call(workspace, machine, question);
    if (reply?.kind === 'same' && reply.answer) return matches(reply.answer);
    this.refusedAt.set(machine, clock.now());
    throw new Error('The teammate gave no answer.');
  }
}
