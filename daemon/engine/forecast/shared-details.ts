/** What teammates need, beyond a worktree's own changes, to compare theirs with it exactly. */

import { LIMITS } from '../../../shared/limits.js';
import type { SharedBase, SharedDetails } from '../../../shared/presence.js';
import type { Forecast } from '../../model/findings/find.js';
import { trialsToShare } from '../../model/findings/kept-trials.js';
import {
  type Asked,
  isContainedIn,
  PENDING,
  type Piece,
  sharedCommits,
} from '../../model/findings/piece.js';
import { withoutHiddenNames } from '../../work/renames.js';
import type { CloneReader } from './clone-reader.js';
import { sharesNames } from './name-reader.js';

type BaseDiffs = NonNullable<SharedDetails['baseDiffs']>;

function sharedBasesOf(clone: CloneReader, piece: Piece, others: Piece[]): Asked<SharedBase[]> {
  const diverged = others.filter(
    (other) => !other.isCopy && !isContainedIn(piece, other) && !isContainedIn(other, piece),
  );
  const commits = new Set(diverged.flatMap((other) => sharedCommits(piece, other).slice(0, 1)));
  const bases: SharedBase[] = [];
  for (const commit of [...commits].slice(0, LIMITS.sharedBases)) {
    const since = clone.since(piece, commit);
    if (since === PENDING) return PENDING;
    if (!since || since.work.files.size > LIMITS.filesPerSharedBase) continue;
    const all = [...since.work.files.values()];
    const hidden = new Set(all.flatMap((file) => (file.hidden ? file.path : [])));
    // A commit that only this machine's worktrees have may be on no remote.
    const sharers = diverged.filter((other) => sharedCommits(piece, other).includes(commit));
    const hasUnpushedBase = !sharers.some((other) => other.teammate || other.origin === 'pushed');
    const files = all.flatMap(({ path, change }) => {
      if (!change || hidden.has(path)) return [];
      const visible = withoutHiddenNames(change, hidden);
      return [{ path, change: hasUnpushedBase ? { ...visible, hasUnpushedBase } : visible }];
    });
    bases.push({ commit, depth: since.depth, hasBase: since.hasBase, files });
  }
  return bases;
}

/** For teammates who have not fetched this piece's base: what happened to the files that both hold. */
function baseDiffsOf(clone: CloneReader, piece: Piece, { pieces, findings }: Forecast): BaseDiffs {
  const { base } = piece.work;
  const isBehind = ({ lineage }: Piece): boolean =>
    base !== undefined &&
    lineage?.fetched !== undefined &&
    !clone.isAncestor(base, lineage.fetched);
  const worktrees = pieces.filter((other) => other !== piece && other.origin === 'worktree');
  if (!worktrees.some(isBehind)) return [];
  // Whoever is behind compares every pair, and not only their own.
  const byKey = new Map(worktrees.map((other) => [other.key, other]));
  const baseDiffs = new Map<string, BaseDiffs[number]>();
  for (const { sides } of findings) {
    const [mine, theirs] = sides[0].work === piece.key ? sides : [sides[1], sides[0]];
    const other = mine.work === piece.key ? byKey.get(theirs.work) : undefined;
    const [from, to] = [theirs.file.change?.baseBlob, mine.file.change?.baseBlob];
    if (!other || !from || !to || from === to || mine.path !== theirs.path) continue;
    if (mine.file.hidden || theirs.file.hidden || mine.file.change?.hasUnpushedBase) continue;
    const old = { work: other.work, file: theirs.file };
    const baseDiff = clone.baseDiff(old, { work: piece.work, file: mine.file });
    if (baseDiff !== PENDING && baseDiff?.older === 0)
      baseDiffs.set(from + to, { from, to, hunks: baseDiff.hunks });
  }
  return [...baseDiffs.values()].slice(0, LIMITS.baseDiffs);
}

function fits(details: SharedDetails): boolean {
  return JSON.stringify(details).length <= LIMITS.sharedDetailsLength;
}

export function sharedDetailsOf(
  clone: CloneReader,
  piece: Piece,
  forecast: Forecast,
): SharedDetails | typeof PENDING {
  const others = forecast.pieces.filter((other) => other !== piece);
  const sharedBases = sharedBasesOf(clone, piece, others);
  if (sharedBases === PENDING) return PENDING;
  const baseDiffs = baseDiffsOf(clone, piece, forecast);
  const past = clone.past(piece);
  if (past === PENDING) return PENDING;
  const trials = trialsToShare(forecast.tried);
  const { key = '', branch = null } = piece.borrowed ?? {};
  const lender = forecast.pieces.find((other) => other.key === key && other.origin !== 'local');
  const details = {
    ...(trials.length > 0 && { trials }),
    ...(lender && { borrowed: { key, branch } }),
    ...(past?.forced?.dropped && { dropped: past.forced.dropped }),
    ...(sharedBases?.length && { sharedBases }),
    ...(baseDiffs?.length && { baseDiffs }),
  };
  const withoutNames = (): SharedDetails =>
    JSON.parse(JSON.stringify(details, (key, value) => (key === 'names' ? undefined : value)));
  if (fits(details) && sharesNames(clone.tree)) return details;
  return [withoutNames()].find(fits) ?? {};
}
