/** A repository's findings as a status lists them, each from the side that is nearer the reader. */

import type { Pair } from '../../../shared/collections.js';
import { type Finding, isRef, type Side, spoilsMerge, turned } from '../../../shared/finding.js';
import { LIMITS } from '../../../shared/limits.js';
import { startedFirst } from '../../../shared/overlaps.js';
import type { ShownPath } from '../../../shared/paths.js';
import { type Holding, isLive, type RosterEntry } from '../../../shared/roster.js';
import type {
  FindingStatus,
  ForecastSide,
  ForecastStatus,
  OverlapStatus,
  Problem,
  Status,
} from '../../../shared/status.js';
import { inert } from '../../../shared/text.js';
import type { Door } from '../../privacy/reader-door.js';
import type { View } from '../model.js';
import type { Scope, Tree } from '../tree.js';
import { type Between, liveHoldings, present, readerIn, worstFirst } from './present.js';

/** Pairs grow with the square of a file's holders, so past this others' harmless ones are not listed. */
const CROWD = 8;

export interface Viewpoint extends Scope, Pick<View, 'mutesAt' | 'acceptedAt'> {
  door: Door;
  /** The held files that the status is about. */
  held: ReadonlySet<ShownPath>;
  /** Runi's id of the calling session. */
  self: string | undefined;
}

type InTree = Viewpoint & { tree: Tree };
type Listed = Required<Pick<Status, 'overlaps' | 'forecast' | 'uncompared'>>;

const FAR = { machine: 2, member: 3, others: 4, pushed: 5, integration: 6 };

/** Lower is nearer: the caller, its worktree, its machine, its user, anyone else. */
function distance({ workspace, tree, self }: Viewpoint, { machine, info }: RosterEntry): number {
  const isOwn = workspace.whereabouts(machine).member === workspace.identity.member;
  if (!workspace.isHere(machine)) return isOwn ? FAR.member : FAR.others;
  if (info.session === self) return 0;
  return info.checkout === tree?.id ? 1 : FAR.machine;
}

function isNearer(view: Viewpoint, a: RosterEntry, b: RosterEntry): boolean {
  return (distance(view, a) - distance(view, b) || (a.key < b.key ? -1 : 1)) < 0;
}

function distanceOfSide(view: InTree, { source, checkout, holdings: [holding] }: Side): number {
  if (source === 'pushed' || source === 'integration') return FAR[source];
  if (checkout === view.tree.id) return -1;
  return holding ? distance(view, holding.entry) : FAR.others;
}

function liveHolders({ workspace, repository }: Viewpoint, path: string): RosterEntry[] {
  return workspace.roster.holdersOf(repository.id, path).filter(isLive);
}

/**
 * `finding` has the nearer side first, and is listed so, except that `breaks` starts with the
 * definition. The advice is for the nearer side, and only if that is the reader's worktree.
 */
function inListedOrder(
  view: InTree,
  finding: Finding,
  between: Between,
): FindingStatus | undefined {
  const { mine, theirs } = between;
  const reader = readerIn(view, view.tree, view.door);
  const near = present(finding, reader, between);
  const far = { mine: theirs, theirs: mine };
  const listed = isTurned(finding) ? present(turned(finding), reader, far) : near;
  const isCallers = mine && distance(view, mine.entry) === 0;
  const advice = isCallers || finding.sides[0].checkout === view.tree.id ? near?.advice : undefined;
  return near && listed && { ...listed, muted: near.muted, advice };
}

function isTurned({ kind, actor }: Finding): boolean {
  return kind === 'breaks' && actor === 1;
}

function overlapOf(view: InTree, finding: Finding, [mine, theirs]: Pair<Holding>): OverlapStatus[] {
  if (isNearer(view, theirs.entry, mine.entry))
    return overlapOf(view, turned(finding), [theirs, mine]);
  const isOfOthers = distance(view, mine.entry) > FAR.machine;
  if (
    isOfOthers &&
    (!spoilsMerge(finding) || finding.routine) &&
    liveHolders(view, mine.file.path).length > CROWD
  )
    return [];
  const shown = inListedOrder(view, finding, { mine, theirs });
  const sessions = [mine.entry.info.id, theirs.entry.info.id];
  const first = sessions[startedFirst(mine, theirs) ? 0 : 1];
  if (isTurned(finding)) sessions.reverse();
  return shown ? [{ ...shown, sessions, first }] : [];
}

function crowdAt(view: Viewpoint, path: ShownPath): OverlapStatus[] {
  const holders = liveHolders(view, path).sort((a, b) => (isNearer(view, a, b) ? -1 : 1));
  if (holders.length <= CROWD) return [];
  return [{ path, kind: 'same-file', sessions: holders.map(({ info }) => info.id) }];
}

function describeSide(view: InTree, side: Side): ForecastSide {
  const { source, member, branch, checkout, holdings } = side;
  const entries = holdings.map(({ entry }) => entry);
  const [nearest] = entries.sort((a, b) => (isNearer(view, a, b) ? -1 : 1));

  return {
    source,
    member,
    branch,
    own: (isRef(side) ? side.isOwn : member === view.workspace.identity.member) || undefined,
    here: checkout === view.tree.id || undefined,
    session: source === 'session' ? nearest?.info.id : undefined,
    worktree: nearest && inert(nearest.info.worktree),
    checkout,
  };
}

function forecastOf(view: InTree, found: Finding): ForecastStatus[] {
  const [a, b] = found.sides;
  const isFarther = distanceOfSide(view, a) > distanceOfSide(view, b);
  const finding = isFarther ? turned(found) : found;
  const shown = inListedOrder(view, finding, {});
  const [first, second] = isTurned(finding) ? turned(finding).sides : finding.sides;
  return shown
    ? [{ ...shown, sides: [describeSide(view, first), describeSide(view, second)] }]
    : [];
}

function isBetweenSessions({ sides }: Finding): boolean {
  return sides.every(({ source }) => source === 'session');
}

export function tooManyToList({ forecast, uncompared }: Listed): Problem[] {
  if (Math.max(forecast.length, uncompared.length) < LIMITS.forecastListed) return [];
  const message = `Only ${LIMITS.forecastListed} findings of the forecast are listed, this worktree's first.`;
  return [{ message, fix: 'Ask about some paths, or see them by branch: runi plan' }];
}

export function findingsInStatus(view: InTree, findings: Finding[]): Listed {
  const overlaps = findings.filter(isBetweenSessions).flatMap((finding) => {
    const [ours, theirs] = finding.sides;
    return liveHoldings(ours).flatMap((a) =>
      liveHoldings(theirs).flatMap((b) => overlapOf(view, finding, [a, b])),
    );
  });
  const isHere = ({ sides }: Finding): boolean =>
    sides.some(({ checkout }) => checkout === view.tree.id);
  const listed = (matters: (finding: Finding) => boolean): ForecastStatus[] =>
    findings
      .filter((finding) => !isBetweenSessions(finding) && matters(finding))
      .sort((a, b) => Number(isHere(b)) - Number(isHere(a)))
      .slice(0, LIMITS.forecastListed)
      .flatMap((finding) => forecastOf(view, finding))
      .sort(worstFirst);
  const crowds = [...view.held].flatMap((path) => crowdAt(view, path));
  return {
    overlaps: [...overlaps, ...crowds].sort(worstFirst),
    forecast: listed((one) => spoilsMerge(one) || one.routine === true),
    uncompared: listed(({ kind, routine }) => kind === 'same-file' && !routine),
  };
}
