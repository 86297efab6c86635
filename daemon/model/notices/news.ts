/** Compares a session's findings with what it has been told. */

import { groupBy } from '../../../shared/collections.js';
import {
  dropsASide,
  type Finding,
  failsCheck,
  isLoss,
  spoilsMerge,
} from '../../../shared/finding.js';
import { compareKinds } from '../../../shared/overlap-kinds.js';
import { isHalfDone } from '../findings/names.js';
import { type OwnOverlap, type OwnOverlaps, overlapsOfSession } from '../findings/own.js';
import { isMuted } from '../findings/present.js';
import type { View } from '../model.js';
import type { Session } from '../sessions/session.js';
import type { Told, ToldOverlap } from '../told/told.js';
import type { Tree } from '../tree.js';
import { completeFor, type Ending, type Keyed, whatBecameOf } from './endings.js';

/** Each by its key among what was told. Its paths have not come through the reader's door. */
export interface News {
  fresh: Map<string, OwnOverlap>;
  /** Without a reason, nothing is said: the finding goes on under another key. */
  cleared: Map<
    string,
    { tree: Tree; told: ToldOverlap; hasOthers?: boolean } & Pick<Ending, 'reason' | 'stands'>
  >;
  /** What counts as told with no word said: it has turned harmless, or has changed hands. */
  eased: Map<string, ToldOverlap>;
}

export function asTold({ tree, finding, theirs }: OwnOverlap): ToldOverlap {
  const [{ path, work }, other] = finding.sides;
  return {
    root: tree.root,
    path,
    otherPath: other.path === path ? undefined : other.path,
    kind: finding.kind,
    hasDriver: dropsASide(finding) || undefined,
    isStale: finding.reason === 'rebase-first' || undefined,
    lostBy: isLoss(finding) ? work : undefined,
    machine: theirs?.entry.machine ?? '',
    holder: theirs?.entry.info.id ?? '',
    member: other.member,
    work: other.work,
    branch: other.branch ?? undefined,
    source: other.source,
  };
}

/** With a live session even a harmless finding stands. With other work it is as good as gone. */
function stands({ finding }: OwnOverlap): boolean {
  const { kind, sides } = finding;
  return sides[1].source === 'session' || spoilsMerge(finding) || kind === 'same-file';
}

function isWorse({ kind, reason }: Finding, told: ToldOverlap): boolean {
  if (kind !== told.kind) return compareKinds(kind, told.kind) < 0;
  return kind === 'conflict' && told.isStale === true && reason !== 'rebase-first';
}

/** The end of what was harmless asks for nothing, and there is no all-clear beside lost work or the same trouble anew. */
function isWorthTelling(
  told: ToldOverlap,
  { reason, stands }: Ending,
  onFile: Keyed[],
  fresh: News['fresh'],
): boolean {
  if (!isLoss(told) && onFile.some(([, { finding }]) => isLoss(finding))) return false;
  const isWithIntegration = ([key, { finding }]: Keyed): boolean =>
    fresh.has(key) && finding.sides[1].source === 'integration';
  // That finding is told with it, and says what to do.
  if (reason?.endsWith('-in-conflict') && onFile.some(isWithIntegration)) return false;
  if (stands !== undefined) return true;
  const isBadNews = ({ tree, finding, theirs }: OwnOverlap): boolean => {
    const [{ path, file }] = finding.sides;
    const isOnFile = path === told.path || file.change?.renamedFrom === told.path;
    const isSame = isOnFile && (theirs?.entry.machine ?? '') === told.machine;
    return tree.root === told.root && (isLoss(finding) || (isSame && spoilsMerge(finding)));
  };
  return compareKinds(told.kind, 'apart') < 0 && ![...fresh.values()].some(isBadNews);
}

type Known = Told['overlaps'];

/** What a session knew when these overlaps were found to be exactly that. */
const allKnown = new WeakMap<OwnOverlaps, Known>();

/** What is new or worse, and what has cleared, for someone who knows `known`. */
export function findNews(view: View, session: Session, known: Known, isPrompt = false): News {
  const own = overlapsOfSession(view, session);
  const news: News = { fresh: new Map(), cleared: new Map(), eased: new Map() };
  if (allKnown.get(own) === known) return news;

  const { overlaps, forecasts } = own;
  const current = new Map([...overlaps].filter(([, overlap]) => stands(overlap)));
  let hasUntold = false;
  for (const [key, overlap] of current) {
    const told = known.get(key);
    const { kind, sides } = overlap.finding;
    const forecast = forecasts.get(overlap.tree.root);
    const hasEased =
      told && compareKinds(kind, 'apart') >= 0 && compareKinds(told.kind, 'apart') < 0;
    if (hasEased && forecast) {
      const { tree } = overlap;
      hasUntold = true;
      if (!completeFor(told, tree, forecast)) continue;
      news.eased.set(key, { ...told, kind: 'apart' });
      if (spoilsMerge(told)) news.cleared.set(key, { tree, told, reason: 'resolved' });
    }
    if (!overlap.isTold || (told && !isWorse(overlap.finding, told))) continue;
    hasUntold = true;
    // It is as it was a moment ago, and the next look may find it gone.
    if (overlap.finding.asOf !== undefined && forecast?.gaps.some(({ isPassing }) => isPassing))
      continue;
    // A prompt shows that the session's own last turn is over.
    const isOwnAndOver = isPrompt && overlap.finding.actor === 0;
    if (!isOwnAndOver && isHalfDone(overlap.finding, view.now)) continue;
    const other = { holding: overlap.theirs, branch: sides[1].branch };
    if (!isMuted(view.mutesAt(overlap.tree.root), sides[0].path, other))
      news.fresh.set(key, overlap);
  }

  // What is untold or has ended rests on more than the overlaps, so then the answer is not kept.
  const hasEndings = [...known.keys()].some((key) => !current.has(key));
  if (!hasUntold && !hasEndings && news.eased.size === 0) allKnown.set(own, known);

  const fileOf = ({ tree, finding }: OwnOverlap): string =>
    `${tree.root}\0${finding.sides[0].path}`;
  const byFile = groupBy(current, ([, overlap]) => fileOf(overlap));
  for (const [key, told] of known) {
    const tree = current.has(key) ? undefined : view.treeAt(told.root);
    const onFile = byFile.get(`${told.root}\0${told.path}`) ?? [];
    const forecast = forecasts.get(told.root);
    if (!tree || !forecast) continue;
    const ending = whatBecameOf(told, {
      holds: view.holds,
      session,
      tree,
      onFile,
      forecast,
      known,
    });
    if (!ending) continue;
    const isNews =
      !isMuted(view.mutesAt(told.root), told.path, told) &&
      isWorthTelling(told, ending, onFile, news.fresh);
    news.cleared.set(key, {
      tree,
      told,
      reason: isNews ? ending.reason : undefined,
      stands: ending.stands,
      hasOthers: onFile.some(([, { finding }]) => failsCheck(finding)),
    });
    if (!ending.successor) continue;
    news.fresh.delete(ending.successor[0]);
    news.eased.set(ending.successor[0], asTold(ending.successor[1]));
  }
  return news;
}
