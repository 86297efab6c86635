/** Asks teammates whether an unpushed change of theirs is the same as ours, and answers them. */

import pLimit from 'p-limit';
import type { Direct } from '../../../shared/direct.js';
import { TIMING } from '../../../shared/timing.js';
import type { Tree } from '../../model/tree.js';
import type { Clock } from '../../platform/clock.js';
import { randomId } from '../../platform/ids.js';
import { blindGuess } from '../../team/content-key.js';
import type { Workspace } from '../../team/workspace.js';
import type { DirectCalls } from '../direct-calls.js';
import type { Questions } from './questions.js';

type Asked = Direct & { kind: 'same-wanted' };

export class SameContent {
  /** The arithmetic holds the event loop, so there is one question at a time. */
  private readonly inTurn = pLimit(1);
  /** A machine that has refused is left alone for a while, by its id. */
  private readonly refusedAt = new Map<string, number>();

  constructor(
    private readonly clock: Clock,
    private readonly questions: Questions,
    private readonly calls: DirectCalls,
  ) {}

  /** Undefined until `machine` has answered. */
  ask(
    { workspace, repository }: Tree,
    machine: string,
    token: string,
    hash: string,
  ): boolean | undefined {
    const key = `same ${machine} ${token} ${hash}`;
    const read = (): Promise<boolean> => this.request(workspace, machine, token, hash);
    const answer = this.questions.ask({
      key,
      subject: key,
      repository: repository.id,
      source: 'teammate',
      queue: this.inTurn,
      read,
    });
    return typeof answer === 'string' ? undefined : answer.value;
  }

  async answer(
    workspace: Workspace,
    machine: string,
    { id, token, blinded }: Asked,
  ): Promise<void> {
    // What is no point of the curve is refused like any other question.
    const answer = await workspace.announcer
      ?.answerGuess(token, blinded, this.clock.now())
      .catch(() => undefined);
    workspace.sendDirect(machine, { kind: 'same', id, answer });
  }

  private async request(
    workspace: Workspace,
    machine: string,
    token: string,
    hash: string,
  ): Promise<boolean> {
    const isResting =
      Math.abs(this.clock.now() - (this.refusedAt.get(machine) ?? 0)) < TIMING.askAgainAfter;
    if (isResting || !workspace.uplink?.connected || !workspace.replica.isOnline(machine)) {
      throw new Error('The teammate cannot be asked.');
    }
    const { blinded, matches } = await blindGuess(hash);
    const reply = await this.calls.call(workspace, machine, {
      kind: 'same-wanted',
      id: randomId(),
      token,
      blinded,
    });
    if (reply?.kind === 'same' && reply.answer) return matches(reply.answer);
    this.refusedAt.set(machine, this.clock.now());
    throw new Error('The teammate gave no answer.');
  }
}
