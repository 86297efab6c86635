/** Which waiting messages a session's prompt takes, and who gets to see them. */
import { groupBy } from '../../../shared/collections.js';
import type { Message } from '../../../shared/protocol.js';
import { MINUTE } from '../../../shared/timing.js';
import type { Core } from '../../core.js';
import { treesOf } from '../../notices/gather.js';
import type { Outcome } from '../../team/mailbox.js';
import type { Workspace } from '../../team/workspace.js';
import { isManual, placeAt, type Session } from '../sessions/session.js';
import type { MessageItem } from './items.js';

export interface Delivery {
  workspace: Workspace;
  item: MessageItem;
  audience: 'model' | 'person' | 'nobody';
}

/** A message waits for a better placed agent only if that one was at work this recently. */
const LIKELY_TO_PROMPT = 30 * MINUTE;

/** How near a session is to what a message is about. Higher is nearer, and 0 is out of reach. */
const NEARNESS = { none: 0, workspace: 1, repository: 2, worktree: 3 };

function nearness(core: Core, session: Session, workspace: Workspace, message: Message): number {
  const isSender = workspace.isHere(message.from.machine) && message.fromSession === session.id;
  const trees = treesOf(core, session).filter((tree) => tree.workspace === workspace);
  if (isSender || isManual(session) || trees.length === 0) return NEARNESS.none;
  const addressed = core.sessions.get(message.to.session ?? '');
  if (addressed && trees.some(({ root }) => placeAt(addressed, root))) return NEARNESS.worktree;
  if (trees.some(({ repository }) => repository.id === message.repository)) {
    return NEARNESS.repository;
  }
  // What was written for one session means nothing to an agent in another repository.
  return message.to.session && message.repository ? NEARNESS.none : NEARNESS.workspace;
}

function isFor(core: Core, session: Session, workspace: Workspace, message: Message): boolean {
  if (message.to.session === session.id) return true;
  const addressed = core.sessions.get(message.to.session ?? '');
  if (addressed && addressed.state !== 'ended' && !isManual(addressed)) return false;
  const own = nearness(core, session, workspace, message);
  const isBetterPlaced = (other: Session): boolean =>
    session.lastActiveAt - other.lastActiveAt < LIKELY_TO_PROMPT &&
    nearness(core, other, workspace, message) > own;
  return own > NEARNESS.none && !core.sessions.live.some(isBetterPlaced);
}

function itemOf(core: Core, session: Session, workspace: Workspace, message: Message): MessageItem {
  const { id, from, to, fromSession, repository, text } = message;
  const isElsewhere = nearness(core, session, workspace, message) === NEARNESS.workspace;
  return {
    id,
    member: from.member,
    session: fromSession,
    meantFor: to.session === session.id ? undefined : to.session,
    about: isElsewhere ? core.registry.byId(repository ?? '')?.repository.name : undefined,
    text,
  };
}

export function deliveriesFor(core: Core, session: Session): Delivery[] {
  const { inbox } = core.preferences.settings;
  return core.workspaces.all.flatMap((workspace) =>
    workspace.mailbox.waiting
      .filter((message) => isFor(core, session, workspace, message))
      .map((message): Delivery => {
        const item = itemOf(core, session, workspace, message);
        if (inbox === 'off') return { workspace, item, audience: 'nobody' };
        const isOwn = item.member === workspace.identity.member;
        return { workspace, item, audience: isOwn || inbox === 'team' ? 'model' : 'person' };
      }),
  );
}

function outcomeOf({ item, audience }: Delivery): { id: string; outcome: Outcome } {
  return { id: item.id, outcome: audience === 'nobody' ? 'declined' : 'delivered' };
}

/** Takes them out of their mailboxes, all or none, and returns a function that puts them back. */
export function takeDeliveries(deliveries: Delivery[]): () => void {
  const undos: (() => void)[] = [];
  const putBack = (): void => {
    for (const undo of undos) undo();
  };
  try {
    for (const [{ mailbox }, taken] of groupBy(deliveries, ({ workspace }) => workspace)) {
      undos.push(mailbox.take(taken.map(outcomeOf)));
    }
  } catch (error) {
    putBack();
    throw error;
  }
  return putBack;
}
