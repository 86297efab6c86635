/** The findings of this machine's own sessions. */

import { areSame, ensure } from '../../../shared/collections.js';
import {
  type Finding,
  isLoss,
  isMinor,
  isTheirsToFix,
  spoilsMerge,
  turned,
} from '../../../shared/finding.js';
import { compareKinds } from '../../../shared/overlap-kinds.js';
import { MANUAL } from '../../../shared/overlaps.js';
import type { Holding, RosterEntry } from '../../../shared/roster.js';
import type { View } from '../model.js';
import type { Session } from '../sessions/session.js';
import { toldKey } from '../told/told.js';
import type { Tree } from '../tree.js';
import type { Forecast } from './find.js';
import { liveHoldings } from './present.js';

export interface OwnOverlap {
  tree: Tree;
  /** The session's side is the first. */
  finding: Finding;
  /** Absent for a file of the worktree that the session does not hold. */
  mine: Holding | undefined;
  /** Absent for a ref. */
  theirs: Holding | undefined;
  /** The session is to hear of it. Otherwise it is only listed. */
  isTold: boolean;
}

export interface OwnOverlaps {
  /** By the key under which each is remembered as told. */
  overlaps: Map<string, OwnOverlap>;
  /** By root. */
  forecasts: Map<string, Forecast>;
}

interface Place {
  tree: Tree;
  entry: RosterEntry;
}

/** A session is told once for each holder and pair of files. The plainest case has the shortest key. */
function keyOf({ finding, theirs }: OwnOverlap): string {
  const [mine, other] = finding.sides;
  const key = toldKey(theirs?.entry ?? { key: other.work }, other.path);
  if (finding.detector === 'lines' && mine.path === other.path) return key;
  return `${key}\0${finding.detector}\0${mine.path}`;
}

function isToBeTold(view: View, { tree, entry }: Place, finding: Finding, mine?: Holding): boolean {
  const [own, other] = finding.sides;
  // In the middle of a merge, git has said so itself.
  if (finding.reason === 'unresolved') return !tree.worktree.work?.isMidOperation;
  if (isTheirsToFix(finding) || isMinor(finding)) return false;
  if ((other.source === 'session' && mine) || finding.reason === 'trial') return true;
  if (!spoilsMerge(finding)) return false;
  const isOfBranch =
    other.source === 'integration' || other.work === own.upstream || finding.reason === 'restack';
  if (mine) return isOfBranch || view.settings.unmerged === 'warn';
  // What is wrong with the branch itself is for whoever works on it, if no agent holds the file.
  const isHeld = liveHoldings(own).some((holding) => holding.entry.info.agent !== MANUAL);
  const isAtWork = entry.files.size > 0 || isLoss(finding) || finding.reason === 'already-landed';
  return isOfBranch && !isHeld && isAtWork;
}

function overlapsOf(view: View, place: Place, found: Finding): OwnOverlap[] {
  const { tree, entry } = place;
  const isOwn = (holding: Holding): boolean => holding.entry === entry;
  const finding = found.sides[1].holdings.some(isOwn) ? turned(found) : found;
  // To this session the other's change has landed, and that is how it is told.
  if (finding.reason === 'already-landed' && finding.actor === 1) return [];
  const [own, other] = finding.sides;
  const mine = own.holdings.find(isOwn);
  const isTold = isToBeTold(view, place, finding, mine);
  const holdings = other.holdings.length > 0 ? other.holdings : [undefined];
  return holdings.flatMap((theirs) => {
    // Two worktrees of one session overlap too, which is one thing to say and not two.
    const isMirror =
      theirs?.entry.machine === entry.machine && theirs.entry.info.session === entry.info.session;
    if (isMirror && theirs.entry.key < entry.key) return [];
    return { tree, finding, mine, theirs, isTold };
  });
}

function collectOverlaps(
  view: View,
  places: (Partial<Place> & { tree: Tree; forecast: Forecast })[],
): OwnOverlaps {
  const own: OwnOverlaps = { overlaps: new Map(), forecasts: new Map() };
  for (const { tree, entry, forecast } of places) {
    own.forecasts.set(tree.root, forecast);
    if (!entry) continue;
    const overlaps = forecast.findings.flatMap((found) => overlapsOf(view, { tree, entry }, found));
    for (const overlap of overlaps) {
      const { finding, mine, isTold } = overlap;
      // What is between two other sessions in this checkout, or theirs alone, is not this one's.
      const [{ holdings }, other] = finding.sides;
      if (!mine && !isTold && holdings.length > 0 && other.source === 'session') continue;
      const rival = own.overlaps.get(keyOf(overlap));
      if (rival?.isTold && (!isTold || compareKinds(finding.kind, rival.finding.kind) >= 0))
        continue;
      own.overlaps.set(keyOf(overlap), overlap);
    }
  }
  return own;
}

/** By the forecast of a session's first worktree, and then by the session's id. */
const kept = new WeakMap<Forecast, Map<string, { inputs: unknown[]; own: OwnOverlaps }>>();

/** The very same object for as long as the forecasts are. */
export function overlapsOfSession(view: View, session: Session): OwnOverlaps {
  const places = session.places.flatMap(({ id, root }) => {
    const tree = view.treeAt(root);
    if (!tree) return [];
    return { tree, entry: tree.workspace.ownEntry(id), forecast: view.findingsIn(tree) };
  });
  const [first] = places;
  if (!first) return collectOverlaps(view, places);
  const inputs = [view.settings.unmerged, ...places.flatMap(Object.values)];
  const bySession = ensure(kept, first.forecast, () => new Map());
  const known = bySession.get(session.id);
  if (known && areSame(known.inputs, inputs)) return known.own;
  const own = collectOverlaps(view, places);
  bySession.set(session.id, { inputs, own });
  return own;
}
