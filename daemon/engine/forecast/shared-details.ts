/** What teammates need, beyond a worktree's own changes, to compare theirs with it exactly. */
import type { Finding } from '../../../shared/finding.js';
import { LIMITS } from '../../../shared/limits.js';
import type { SharedBase, SharedDetails } from '../../../shared/presence.js';
import { isContainedIn, PENDING, type Piece, sharedCommits } from '../../model/findings/piece.js';
import type { CloneReader } from './clone-reader.js';

function sharedBasesOf(
  clone: CloneReader,
  piece: Piece,
  others: Piece[],
): SharedBase[] | typeof PENDING {
  const diverged = others.filter(
    (other) => !other.isCopy && !isContainedIn(piece, other) && !isContainedIn(other, piece),
  );
  const commits = new Set(diverged.flatMap((other) => sharedCommits(piece, other).slice(0, 1)));
  const bases: SharedBase[] = [];
  for (const commit of [...commits].slice(0, LIMITS.sharedBases)) {
    const since = clone.since(piece, commit);
    if (since === PENDING) return PENDING;
    if (!since || since.work.files.size > LIMITS.filesPerSharedBase) continue;
    const files = [...since.work.files.values()].flatMap(({ path, change }) =>
      change ? [{ path, change }] : [],
    );
    bases.push({ commit, depth: since.depth, hasBase: since.hasBase, files });
  }
  return bases;
}

/** For teammates who have not fetched this piece's base: what happened to the files that both hold. */
function bridgesOf(
  clone: CloneReader,
  piece: Piece,
  others: Piece[],
  findings: Finding[],
): SharedDetails['bridges'] {
  const { base } = piece.work;
  const isBehind = ({ lineage }: Piece): boolean =>
    base !== undefined &&
    lineage?.fetched !== undefined &&
    !clone.branches.refs?.graph.isAncestor(base, lineage.fetched);
  const worktrees = others.filter(({ origin }) => origin === 'worktree');
  if (!worktrees.some(isBehind)) return [];
  // Whoever is behind compares every pair, and not only their own.
  const byKey = new Map(worktrees.map((other) => [other.key, other]));
  const bridges = new Map<string, NonNullable<SharedDetails['bridges']>[number]>();
  for (const { sides } of findings) {
    const [mine, theirs] = sides[0].work === piece.key ? sides : [sides[1], sides[0]];
    const other = mine.work === piece.key ? byKey.get(theirs.work) : undefined;
    const [from, to] = [theirs.file.change?.baseBlob, mine.file.change?.baseBlob];
    if (!other || !from || !to || from === to || mine.path !== theirs.path) continue;
    const bridge = clone.bridge(
      { work: other.work, file: theirs.file },
      { work: piece.work, file: mine.file },
    );
    if (bridge !== PENDING && bridge?.older === 0)
      bridges.set(from + to, { from, to, hunks: bridge.hunks });
  }
  return [...bridges.values()].slice(0, LIMITS.bridges);
}

function fits(details: SharedDetails): boolean {
  return JSON.stringify(details).length <= LIMITS.sharedDetailsLength;
}

export function sharedDetailsOf(
  clone: CloneReader,
  piece: Piece,
  pieces: Piece[],
  findings: Finding[],
): SharedDetails | typeof PENDING {
  const others = pieces.filter((other) => other !== piece);
  const sharedBases = sharedBasesOf(clone, piece, others);
  if (sharedBases === PENDING) return PENDING;
  const bridges = bridgesOf(clone, piece, others, findings);
  const details = {
    ...(sharedBases.length > 0 && { sharedBases }),
    ...(bridges?.length && { bridges }),
  };
  const withoutNames = (): SharedDetails =>
    JSON.parse(JSON.stringify(details, (key, value) => (key === 'names' ? undefined : value)));
  return fits(details) ? details : ([withoutNames()].find(fits) ?? {});
}
