/** Takes an agent's event into the model, and answers it. */

import pLimit, { type LimitFunction } from 'p-limit';
import type { AgentEvent, Answer } from '../../agents/events.js';
import { ensure } from '../../shared/collections.js';
import { LIMITS } from '../../shared/limits.js';
import type { ProcessId } from '../../shared/node/processes.js';
import { locate } from '../git/locate.js';
import type { Hook } from '../model/effects.js';
import type { Reply } from '../model/notices/compose.js';
import { dueAfter, withNote } from '../model/notices/due.js';
import { type Attempt, findHits, guard } from '../model/notices/guard.js';
import { sessionAbove } from '../model/sessions/caller.js';
import { predecessorOf } from '../model/sessions/lifetime.js';
import {
  isSameProcess,
  liveSessions,
  type Session,
  type Sessions,
  sessionsWithId,
} from '../model/sessions/session.js';
import { toldTo } from '../model/told/told.js';
import { sharingKeys, type Target, targetsIn } from '../model/tree.js';
import { prepareNews } from './briefings.js';
import { openDoors } from './doors.js';
import type { Engine } from './engine.js';
import { atEndOfTurn, briefing, onLosses, onRead } from './notes.js';
import { dropTheDead } from './upkeep.js';

export interface EventOrigin {
  /** When it happened, which for an event that waited for the daemon is in the past. */
  at: number;
  /** Finds the agent's process. Called only when needed, and before `receive` first yields. */
  findAgent(): ProcessId | undefined;
  /** Called once the event has taken effect, which may be long before it is answered. */
  entered?(): void;
}

/** Hands an answer to the hook that waits for it, and resolves to whether it arrived. */
export type Deliver = (answer: Answer) => Promise<boolean>;

/** Looking for the agent's process costs a little, so it is done only where it can matter. */
function needsProcess(sessions: Sessions, event: AgentEvent): boolean {
  const [first, second] = sessionsWithId(sessions, event.agent, event.session);
  return event.type === 'start' || !first?.process || second?.process !== undefined;
}

export class Hooks {
  private readonly queues = new Map<string, LimitFunction>();

  constructor(private readonly engine: Engine) {}

  /**
   * Events of one session take effect in the order of the calls. Each waits until it is known
   * whether the answer before it arrived, so that it can tell what that one could not.
   */
  async receive(event: AgentEvent, origin: EventOrigin, deliver: Deliver): Promise<void> {
    const { state, problems } = this.engine;
    const process = needsProcess(state.model.sessions, event) ? origin.findAgent() : undefined;
    const key = `${event.agent} ${event.session}`;
    const queue = ensure(this.queues, key, () => pLimit(1));
    await queue(async () => {
      let session: string | undefined;
      let reply: Reply | undefined;
      try {
        const hook = await this.enter(event, Math.round(origin.at), process);
        origin.entered?.();
        session = hook?.session;
        reply = hook && (await this.answer(hook));
      } catch (error) {
        problems.reportError(error);
      }
      const arrived = await deliver(reply?.answer ?? {}).catch(() => false);
      if (session) state.commit([{ type: 'answer-settled', session, arrived }]);
      if (queue.pendingCount === 0) this.queues.delete(key);
    });
  }

  /** Undefined for an event that concerns no live session and nothing that is tracked. */
  private async enter(
    event: AgentEvent,
    at: number,
    process?: ProcessId,
  ): Promise<Hook | undefined> {
    const { state, trees, preferences } = this.engine;
    const known = await this.sessionOf(event, process);
    const isLive = known !== undefined && known.state !== 'ended';
    if (!isLive && (event.type === 'stop' || event.type === 'end')) return undefined;

    const root = (await this.targetAt(event.cwd, at))?.root;
    const targets: Target[] = [];
    for (const path of 'paths' in event ? event.paths : []) {
      const target = await this.targetAt(path, at);
      if (target?.path) targets.push(target);
    }
    if (!isLive && !root && targets.length === 0) return undefined;

    const tree = trees.get(root ?? '');
    if (event.type === 'prompt') tree?.workspace.uplink?.hurry();
    const sharesPrompts = tree !== undefined && preferences.sharing(sharingKeys(tree)).prompts;
    const startedBy = !isLive && process ? await this.sessionsAbove(process) : undefined;
    const about = { event, at, process, startedBy, root, targets, sharesPrompts };
    const session = (known ?? predecessorOf(state.model.sessions, about))?.id ?? state.unusedId();
    const hook: Hook = { type: 'hook', session, ...about };
    state.commit([hook]);
    return hook;
  }

  /** Undefined for a new one, as when a second process resumes a session that is still running. */
  private async sessionOf(event: AgentEvent, process?: ProcessId): Promise<Session | undefined> {
    const all = sessionsWithId(this.engine.sessions, event.agent, event.session);
    const own = all.find((session) => isSameProcess(session.process, process));
    const isResuming = event.type === 'start' && event.source === 'resume';
    if (own || !isResuming || !process) return own ?? all[0];
    const dead = await this.engine.world.processes.findDead(
      all.flatMap((one) => one.process ?? []),
    );
    return all.find((session) => !session.process || dead.includes(session.process));
  }

  private async sessionsAbove({ pid }: ProcessId): Promise<string[] | undefined> {
    if (!liveSessions(this.engine.sessions).some(({ process }) => process)) return undefined;
    const ancestors = await this.engine.world.processes.ancestorsOf(pid);
    const parent = sessionAbove(this.engine.view(), ancestors.slice(1));
    return parent && [parent.id, ...(parent.startedBy ?? [])].slice(0, LIMITS.sessionsAbove);
  }

  private async targetAt(path: string, at: number): Promise<Target | undefined> {
    // An agent's directory is usually the root of a watched worktree, which needs no search.
    const checkout = this.engine.trees.get(path)?.worktree.checkout;
    const located = checkout ? { checkout, path: '' } : locate(path);
    const tree = located && (await this.engine.trees.enter(located.checkout, at));
    return tree && { root: tree.root, path: located.path };
  }

  private async answer(hook: Hook): Promise<Reply | undefined> {
    const { session, event } = hook;
    if (event.type === 'edit-start') return this.guardEdit({ ...hook, event });
    const { engine } = this;
    const due = dueAfter(engine.view(), hook);
    if (due) engine.commit({ type: 'fell-due', session, due });
    if (event.type === 'stop') return this.send(session, await atEndOfTurn(engine, hook));
    if (!event.hears) return undefined;
    const compose = await prepareNews(engine, hook);
    const beside = await Promise.all([onRead(engine, hook), briefing(engine, hook)]);
    // Nothing below waits, so two sessions that prompt at once cannot both take one message.
    let reply = [onLosses(engine, hook), ...beside].reduce(withNote, compose?.());
    const { unheard } = toldTo(engine.state.model.told, session);
    if (event.type === 'edit-end' && unheard.length > 0) {
      const context = unheard.concat(reply?.answer.context ?? []).join('\n');
      reply = { answer: { ...reply?.answer, context }, heard: { ...reply?.heard, unheard: true } };
    }
    return this.send(session, reply);
  }

  private send(session: string, reply: Reply | undefined): Reply | undefined {
    const heard = reply?.heard;
    if (heard) this.engine.state.commit([{ type: 'answered', session, heard }]);
    return reply;
  }

  private async guardEdit(attempt: Attempt): Promise<Reply | undefined> {
    const { engine } = this;
    let hits = findHits(engine.view(), attempt);
    if (hits.some(({ tree, claim }) => tree.workspace.isHere(claim.machine))) {
      await dropTheDead(engine);
      hits = findHits(engine.view(), attempt);
    }
    if (hits.length === 0) return undefined;
    const names = hits.flatMap(({ tree, path, claim }) => targetsIn(tree, path, claim.pattern));
    const doors = await openDoors(engine.view(), names);
    const { answer, effects } = guard(engine.view(), attempt, hits, doors);
    engine.commit(effects);
    return { answer };
  }
}
