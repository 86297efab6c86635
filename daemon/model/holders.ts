/** Turns a worktree's unlanded work, and who made it, into the holders that a roster lists. */

import { LIMITS } from '../../shared/limits.js';
import { shortHash } from '../../shared/node/ids.js';
import { isRepositoryPath } from '../../shared/paths.js';
import type {
  Change,
  HeldFile,
  Holder,
  HolderInfo,
  SharedDetails,
  Sharing,
} from '../../shared/presence.js';
import { inert } from '../../shared/text.js';
import { SECOND, TIMING } from '../../shared/timing.js';
import type { BranchWork, UnlandedFile } from '../work/work.js';
import { changeWithNames, type NamesByPath } from './findings/names.js';
import { type Hold, holdsAt, type PlaceHolds } from './holds/holds.js';
import type { View } from './model.js';
import { type Place, placeAt, type Session } from './sessions/session.js';
import type { Tree } from './tree.js';

/** A sign of life alone is not worth a frame more often than this. */
const ACTIVITY_STEP = 5 * SECOND;

/** The machine's limit can cut a holder too, and takes its files in their order. */
const MAY_BE_CUT = 500;

export interface SessionInTree extends PlaceHolds {
  session: Session;
  place: Place;
  prompt: string | undefined;
}

export interface TreeView {
  tree: Tree;
  work: BranchWork;
  sharing: Sharing;
  details: SharedDetails | undefined;
  names: NamesByPath;
  /** As last built. What has not changed keeps its object, and so is not sent or graded again. */
  before: ReadonlyMap<string, Holder>;
}

interface Held {
  path: string;
  hold: Hold;
  unlanded: UnlandedFile;
}

interface Files {
  files: Holder['files'];
  truncated: number | undefined;
}

type OwnInfo = Pick<HolderInfo, 'id' | 'session' | 'agent' | 'state' | 'lastActiveAt' | 'prompt'>;

function stands(file: HeldFile, hold: Hold, change: Change): boolean {
  const sameTimes = file.since === hold.since && file.editedAt === hold.editedAt;
  return sameTimes && file.change === change && file.uncertain === hold.uncertain;
}

/** A flood of new files is usually a command's output, which nobody else is changing. */
function likeliestToOverlapFirst(tree: Tree): (a: Held, b: Held) => number {
  const { id, workspace, repository } = tree;
  const rank = ({ path, hold, unlanded }: Held): number => {
    const holders = workspace.roster.holdersOf(repository.id, path);
    if (holders.length > 1 || holders.some(({ info }) => info.checkout !== id)) return 0;
    if (hold.named) return 1;
    return unlanded.change.kind === 'added' ? 3 : 2;
  };
  return (a, b) => rank(a) - rank(b) || b.hold.editedAt - a.hold.editedAt;
}

function filesOf(view: TreeView, id: string, held: Held[]): Files {
  const old = view.before.get(id)?.files;
  const nameable = held.filter(({ path }) => old?.has(path) || isRepositoryPath(path));
  if (nameable.length > MAY_BE_CUT) nameable.sort(likeliestToOverlapFirst(view.tree));
  const files = new Map<string, HeldFile>();
  let kept = 0;
  for (const { path, hold, unlanded } of nameable.slice(0, LIMITS.filesPerHolder)) {
    const change = changeWithNames(unlanded.change, view.names.get(path));
    const { since, editedAt, uncertain } = hold;
    const oldFile = old?.get(path);
    const isKept = oldFile !== undefined && stands(oldFile, hold, change);
    const file = isKept
      ? oldFile
      : { path, since, editedAt, ...(uncertain && { uncertain }), change };
    files.set(path, file);
    if (isKept) kept++;
  }
  const unchanged = old?.size === kept && files.size === kept;
  return { files: unchanged ? old : files, truncated: held.length - files.size || undefined };
}

function landedOf({ landed }: BranchWork): HolderInfo['landed'] {
  const first = [...landed].slice(0, LIMITS.filesPerSharedBase);
  return first.map(([path, change]) => ({ path, change }));
}

function holderOf(view: TreeView, own: OwnInfo, { files, truncated }: Files): Holder {
  const { tree, work, sharing, details } = view;
  // Whoever holds one given file speaks for the worktree.
  const [first] = work.files.keys();
  const info: HolderInfo = {
    ...own,
    repository: tree.repository.id,
    checkout: tree.id,
    worktree: tree.label,
    branch: work.branch === null ? null : inert(work.branch),
    sharing,
    target: work.target && inert(work.target),
    baseCommit: work.baseCommit,
    lineage: work.lineage,
    ...((first === undefined || files.has(first)) && details),
    ...(files.has(first ?? '') && work.landed.size > 0 && { landed: landedOf(work) }),
    truncated,
    ...(tree.worktree.problem !== undefined && { unread: true }),
  };
  const old = view.before.get(own.id);
  if (old?.files !== files) return { info, files };
  const { lastActiveAt } = old.info;
  const isSame =
    Math.abs(info.lastActiveAt - lastActiveAt) < ACTIVITY_STEP &&
    JSON.stringify({ ...info, lastActiveAt }) === JSON.stringify(old.info);
  return isSame ? old : { info, files };
}

function infoOf({ sharing }: TreeView, { session, place, prompt }: SessionInTree): OwnInfo {
  const { id, agent, lastActiveAt } = session;
  const state = session.state === 'working' ? 'working' : 'idle';
  const shared = sharing.prompts ? prompt : undefined;
  return { id: place.id, session: id, agent, state, lastActiveAt, prompt: shared };
}

export function sessionInTree(view: View, session: Session, tree: Tree): SessionInTree | undefined {
  const place = placeAt(session, tree.root);
  if (!place) return undefined;
  // A prompt is shared only under the rules of the repository where it was typed.
  const typedIn = view.treeAt(session.prompt?.root ?? '');
  const isOurs =
    typedIn?.repository.id === tree.repository.id && typedIn.workspace === tree.workspace;
  const holds = holdsAt(view.holds, session.id, tree.root);
  return { session, place, ...holds, prompt: isOurs ? session.prompt?.text : undefined };
}

export function sessionHolder(view: TreeView, placed: SessionInTree): Holder {
  const held: Held[] = [];
  for (const [path, hold] of placed.held) {
    const unlanded = placed.setAside.get(path)?.undecided?.file ?? view.work.files.get(path);
    if (unlanded) held.push({ path, hold, unlanded });
  }
  return holderOf(view, infoOf(view, placed), filesOf(view, placed.place.id, held));
}

/** For when only the session's own fields can have changed. */
export function renewedHolder(view: TreeView, placed: SessionInTree, old: Holder): Holder {
  return holderOf(view, infoOf(view, placed), { files: old.files, truncated: old.info.truncated });
}

/** The work that none of `sessions` holds, unless there is none or it is a week old. */
export function unmergedHolder(
  view: TreeView,
  sessions: SessionInTree[],
  now: number,
): Holder | undefined {
  const heldLive = new Set(sessions.flatMap(({ held }) => [...held.keys()]));
  const held: Held[] = [];
  let lastActiveAt = 0;
  for (const [path, unlanded] of view.work.files) {
    if (heldLive.has(path)) continue;
    const editedAt = Math.max(0, Math.round(unlanded.modifiedAt));
    held.push({ path, hold: { since: editedAt, editedAt }, unlanded });
    lastActiveAt = Math.max(lastActiveAt, editedAt);
  }
  if (now - lastActiveAt > TIMING.unmergedKept) return undefined;
  const id = `unmerged-${shortHash(`${view.tree.id}:${view.work.branch}`, 10)}`;
  const own: OwnInfo = { id, session: id, agent: 'none', state: 'unmerged', lastActiveAt };
  return holderOf(view, own, filesOf(view, id, held));
}
