/** Which waiting messages a session's prompt takes, and who gets to see them. */

import type { Message } from '../../../shared/protocol.js';
import { MINUTE } from '../../../shared/timing.js';
import type { Workspace } from '../../team/workspace.js';
import type { Action } from '../effects.js';
import { treesOf, type View } from '../model.js';
import { isManual, liveSessions, placeAt, type Session } from '../sessions/session.js';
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

function nearness(view: View, session: Session, workspace: Workspace, message: Message): number {
  const isSender = workspace.isHere(message.from.machine) && message.fromSession === session.id;
  const trees = treesOf(view, session).filter((tree) => tree.workspace === workspace);
  if (isSender || isManual(session) || trees.length === 0) return NEARNESS.none;
  const addressed = view.sessions.get(message.to.session ?? '');
  if (addressed && trees.some(({ root }) => placeAt(addressed, root))) return NEARNESS.worktree;
  if (trees.some((tree) => tree.repository.id === message.repository)) return NEARNESS.repository;
  // What was written for one session means nothing to an agent in another repository.
  return message.to.session && message.repository ? NEARNESS.none : NEARNESS.workspace;
}

/** A machine whose inbox is off leaves the message to another. */
function isOnBranch(view: View, session: Session, workspace: Workspace, message: Message): boolean {
  if (view.settings.inbox === 'off') return false;
  if (nearness(view, session, workspace, message) === NEARNESS.none) return false;
  return treesOf(view, session).some(
    ({ repository, worktree }) =>
      repository.id === message.repository && worktree.work?.branch === message.to.branch,
  );
}

function isFor(view: View, session: Session, workspace: Workspace, message: Message): boolean {
  if (message.to.branch !== undefined) return isOnBranch(view, session, workspace, message);
  if (message.to.session === session.id) return true;
  const addressed = view.sessions.get(message.to.session ?? '');
  if (addressed && addressed.state !== 'ended' && !isManual(addressed)) return false;
  const own = nearness(view, session, workspace, message);
  const isBetterPlaced = (other: Session): boolean =>
    session.lastActiveAt - other.lastActiveAt < LIKELY_TO_PROMPT &&
    nearness(view, other, workspace, message) > own;
  return own > NEARNESS.none && !liveSessions(view.sessions).some(isBetterPlaced);
}

/** `workspaces` are all of the machine's, and `nameOf` names a repository by its id. */
export function deliveriesFor(
  view: View,
  session: Session,
  workspaces: Workspace[],
  nameOf: (repository: string) => string | undefined,
): Delivery[] {
  const { inbox } = view.settings;
  const deliveryOf = (workspace: Workspace, message: Message): Delivery => {
    const { id, from, to, fromSession, repository = '', text } = message;
    const isElsewhere = nearness(view, session, workspace, message) === NEARNESS.workspace;
    const item: MessageItem = {
      id,
      member: from.member,
      session: fromSession,
      meantFor: to.session === session.id ? undefined : to.session,
      branch: to.branch,
      about: isElsewhere ? nameOf(repository) : undefined,
      text,
    };
    if (inbox === 'off') return { workspace, item, audience: 'nobody' };
    const isOwn = item.member === workspace.identity.member;
    return { workspace, item, audience: isOwn || inbox === 'team' ? 'model' : 'person' };
  };
  return workspaces.flatMap((workspace) =>
    workspace.mailbox.waiting
      .filter((message) => isFor(view, session, workspace, message) && !isOnItsWay(view, message))
      .map((message) => deliveryOf(workspace, message)),
  );
}

/** So that two sessions that prompt at once do not both take it. */
function isOnItsWay({ told }: View, { id }: Message): boolean {
  return [...told.values()].some(({ sending }) =>
    sending?.onReceipt?.some((action) => action.type === 'mark-read' && action.id === id),
  );
}

export function markRead({ workspace, item, audience }: Delivery): Action {
  const outcome = audience === 'nobody' ? 'declined' : 'delivered';
  return { type: 'mark-read', workspace, id: item.id, outcome };
}
