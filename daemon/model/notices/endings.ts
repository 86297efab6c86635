/** What became of a finding that a session was told of. It has cleared only if git would not stop. */

import { spoilsMerge } from '../../../shared/finding.js';
import {
  type Complete,
  completeBetween,
  type Gap,
  INTEGRATION,
  UNFETCHED,
} from '../../../shared/gaps.js';
import { compareKinds, type OverlapKind } from '../../../shared/overlap-kinds.js';
import { isLive, type LeftReason } from '../../../shared/roster.js';
import type { Forecast } from '../findings/find.js';
import type { OwnOverlap } from '../findings/own.js';
import { checkedOutIn } from '../findings/piece.js';
import { type AllHolds, holdsAt } from '../holds/holds.js';
import { placeAt, type Session } from '../sessions/session.js';
import type { Told, ToldOverlap } from '../told/told.js';
import type { Tree } from '../tree.js';
import type { ClearedReason } from './items.js';

export type Keyed = [key: string, overlap: OwnOverlap];

export interface Ending {
  reason?: ClearedReason | undefined;
  /** What is left of it, where that is not harmless. */
  stands?: OverlapKind | undefined;
  /** The finding that it has become, which then counts as told. */
  successor?: Keyed | undefined;
}

interface Present {
  holds: AllHolds;
  session: Session;
  tree: Tree;
  forecast: Forecast;
  /** The session's findings on the same file. */
  onFile: Keyed[];
  known: Told['overlaps'];
}

/** A change that was merged on a server lands without its author's daemon seeing it. */
const MAY_HAVE_LANDED: ClearedReason[] = [
  'set-aside',
  'left-unmerged',
  'ended-unmerged',
  'ended',
  'let-go',
  'worktree-removed',
  'removed-unmerged',
  'branch-gone',
];

const LEFT_UNMERGED: Partial<Record<LeftReason, ClearedReason>> = {
  ended: 'ended-unmerged',
  'set-aside': 'left-unmerged',
  'worktree-removed': 'removed-unmerged',
};

function isListed({ work }: ToldOverlap, { pieces }: Forecast): boolean {
  return pieces.some(({ key }) => key === work);
}

/** The same change, now held by another session, by none, or known only as a pushed branch. */
function isSuccessor(
  told: ToldOverlap,
  [key, { finding, theirs }]: Keyed,
  { forecast, known }: Present,
): boolean {
  const [, other] = finding.sides;
  if (other.path !== (told.otherPath ?? told.path) || other.source === 'integration') return false;
  if (!spoilsMerge(finding) && finding.kind !== 'same-file') return false;
  if (told.work === undefined) return theirs?.entry.machine === told.machine;
  if (other.work === told.work) return true;
  // Work that was told of by itself has not taken this one's place.
  if (known.has(key)) return false;
  if (told.leftDigest && told.leftDigest === other.file.change?.digest) return true;
  // A branch that is renamed, merged into another or left by a removed worktree is listed as other work.
  const isMoved =
    other.branch === told.branch || told.left !== undefined || !isListed(told, forecast);
  if (isMoved && theirs?.entry.machine === told.machine) return true;
  return other.branch === told.branch && (other.source === 'pushed' || told.source === 'pushed');
}

function handedOver(told: ToldOverlap, successor: Keyed): Ending {
  const { finding, theirs } = successor[1];
  const isNoWorse = compareKinds(finding.kind, told.kind) >= 0;
  const isSameHolder = theirs?.entry.info.id === told.holder;
  // Another session is news in its own right.
  if (finding.sides[1].source === 'session') return isSameHolder && isNoWorse ? { successor } : {};
  if ((told.source ?? 'session') !== 'session') return isNoWorse ? { successor } : {};
  const reason = (told.left && LEFT_UNMERGED[told.left]) ?? 'let-go';
  return { reason, stands: finding.kind, successor };
}

function whyRefCleared(told: ToldOverlap, { tree, forecast }: Present): ClearedReason {
  if (!tree.worktree.work?.files.has(told.path)) return 'no-longer-yours';
  const isThere = told.source === 'integration' || isListed(told, forecast);
  return isThere ? 'resolved' : 'branch-gone';
}

/** Undefined while the other side is out of sight: going offline clears nothing. */
function whyCleared(told: ToldOverlap, present: Present, _proof: Complete): Ending['reason'] {
  const { session, tree, forecast } = present;
  const { workspace } = tree;
  const theirPath = told.otherPath ?? told.path;
  if (forecast.hasLanded(told.work, theirPath)) return 'landed';
  if (!told.holder) return whyRefCleared(told, present);
  const stillMine = workspace.ownEntry(placeAt(session, told.root)?.id ?? '')?.files.has(told.path);
  if (told.left === 'landed') return 'landed';
  // In one checkout a change leaves for both at once, and not by the other's doing.
  if (told.kind === 'same-checkout' && !stillMine) return 'no-longer-yours';
  if (told.left === 'reverted') return told.otherPath ? 'resolved' : 'reverted';
  const isUnmerged = workspace.roster
    .holdersOf(tree.repository.id, theirPath)
    .some((entry) => entry.machine === told.machine && !isLive(entry));
  if (told.left === 'set-aside') return isUnmerged ? 'left-unmerged' : 'set-aside';
  if (told.left === 'worktree-removed') return isUnmerged ? 'removed-unmerged' : 'worktree-removed';
  if (!stillMine && !tree.worktree.work?.files.has(told.path)) return 'no-longer-yours';
  if (!told.left && workspace.isOutOfSight(told.machine)) return undefined;
  if (workspace.roster.get(told.machine, told.holder)?.files.has(theirPath)) return 'resolved';
  if (isUnmerged) return 'ended-unmerged';
  return told.left === 'ended' && told.source !== 'unmerged' ? 'ended' : 'let-go';
}

/** A landing is no relief if the conflict is then with the integration branch, fetched or not. */
function withIntegration(
  told: ToldOverlap,
  reason: ClearedReason,
  present: Present,
): Ending | undefined {
  const { tree, onFile } = present;
  const fetched = onFile
    .map(([, { finding }]) => finding)
    .find((finding) => finding.sides[1].source === 'integration' && spoilsMerge(finding))?.kind;
  const mine = tree.worktree.work?.files.get(told.path)?.change;
  const isOnOldBase = mine !== undefined && told.conflictedOn === (mine.baseBlob ?? '');
  const isNumber = told.kind === 'same-number' && told.otherPath !== undefined;
  const mayBreak =
    told.kind === 'breaks' && present.forecast.gaps.some(({ of }) => of === UNFETCHED);
  const isUnfetched = told.left === 'landed' && mine && (isNumber || isOnOldBase || mayBreak);
  if (reason === 'landed' && (fetched || isUnfetched)) {
    if (isNumber) return { reason: 'number-landed', stands: 'same-number' };
    const stands = fetched ?? (told.kind === 'breaks' ? 'breaks' : 'conflict');
    return { reason: fetched ? 'landed-in-conflict' : 'landed-unfetched', stands };
  }
  const mayHaveLanded = MAY_HAVE_LANDED.includes(reason);
  if (fetched && mayHaveLanded) return { reason: 'gone-in-conflict', stands: fetched };
  // A gap without paths is of a newer integration branch, and one with them of work that has gone.
  const mayStand = present.forecast.gaps.some(
    ({ of, paths }) => of === UNFETCHED && (paths?.includes(told.path) ?? mayHaveLanded),
  );
  if (!mayStand || !mine || !spoilsMerge(told)) return { reason };
  // This side is still there, so the gap is of other work.
  return reason === 'resolved' ? undefined : { reason: 'gone-pushed', stands: told.kind };
}

/** The session's own change has landed, or it has left that branch, so it has nothing to take back. */
function hasMovedOn({ root, path }: ToldOverlap, { holds, session }: Present): boolean {
  const { setAside, stashed } = holdsAt(holds, session.id, root);
  const entry = setAside.get(path);
  return entry !== undefined && entry.why !== 'taken' && !entry.undecided && !stashed.has(path);
}

/** Whether either side still holds the file, and has too many to list it. */
function isCut(told: ToldOverlap, { holds, session, tree: { workspace } }: Present): boolean {
  if (told.left === 'cut' && workspace.roster.get(told.machine, told.holder)?.info.truncated)
    return true;
  const mine = workspace.ownEntry(placeAt(session, told.root)?.id ?? '');
  const isShown = !mine?.info.truncated || mine.files.has(told.path);
  return !isShown && holdsAt(holds, session.id, told.root).held.has(told.path);
}

/** A side may have landed, so what is between this worktree and the integration branch matters too. */
export function completeFor(
  told: ToldOverlap,
  tree: Tree,
  forecast: Forecast,
): Complete | undefined {
  const { gaps } = forecast;
  const own = checkedOutIn(tree);
  const paths = [told.path, told.otherPath ?? told.path];
  if (!completeBetween(gaps, [own, INTEGRATION], { kind: 'conflict', paths })) return undefined;
  // Work that is no longer listed may go on under another name, and be part of a trial that failed.
  const isInDoubt = ({ of, isOfNames }: Gap): unknown => isOfNames && of === own;
  if (told.kind === 'breaks' && !isListed(told, forecast) && gaps.some(isInDoubt)) return undefined;
  return completeBetween(gaps, [own, told.work ?? ''], { kind: told.kind, paths });
}

/** Undefined while that cannot be known. */
export function whatBecameOf(told: ToldOverlap, present: Present): Ending | undefined {
  const { tree, forecast, onFile } = present;
  const proof = completeFor(told, tree, forecast);
  if (!proof || isCut(told, present)) return undefined;
  // To leave a branch mends nothing on it.
  if (told.lostBy !== undefined && told.lostBy !== checkedOutIn(tree)) return {};
  // The conflict is now in the file itself, which is news in its own right.
  if (onFile.some(([, { finding }]) => finding.reason === 'unresolved')) return {};
  const isOffline = told.holder !== '' && !told.left && tree.workspace.isOutOfSight(told.machine);
  const successor = onFile.find((keyed) => isSuccessor(told, keyed, present));
  if (successor) return isOffline ? undefined : handedOver(told, successor);
  const reason = whyCleared(told, present, proof);
  if (reason && told.hasDriver) return { reason: 'driver', stands: 'undoes' };
  if (reason && told.kind === 'misplaced') return { reason: 'mended' };
  if (reason && hasMovedOn(told, present)) return {};
  return reason && withIntegration(told, reason, present);
}
