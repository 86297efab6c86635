/** Work that its holder has let go of may be on the remote, which only a later fetch shows. */

import { type Finding, spoilsMerge } from '../../../shared/finding.js';
import { type Gap, UNFETCHED } from '../../../shared/gaps.js';
import { quoted } from '../../../shared/text.js';
import type { Forecast } from '../../model/findings/find.js';
import { nameOfPiece } from '../../model/findings/piece.js';
import type { RecordedSide } from '../../model/history/records.js';
import type { Tree } from '../../model/tree.js';
import type { CloneReader } from './clone-reader.js';
import { FETCH_HERE } from './gaps.js';
import { isOwn } from './own-piece.js';

/** Whether this is the same collision, with work that has come to be known in another way. */
function isSuccessor(finding: Finding, own: RecordedSide, other: RecordedSide): boolean {
  const mine = finding.sides.find(({ work, path }) => work === own.work && path === own.path);
  const theirs = mine && finding.sides.find((side) => side !== mine);
  if (!theirs || !spoilsMerge(finding)) return false;
  const isOfSameMachine = theirs.holdings[0]?.entry.machine === other.machine;
  return isOfSameMachine || theirs.source === 'integration' || theirs.branch === other.branch;
}

function mayBeUnfetched(clone: CloneReader, tree: Tree, other: RecordedSide): boolean {
  const { machine, branch, gone } = other;
  if (machine === undefined) return false;
  const isHere = tree.workspace.isHere(machine);
  // It went without a word, as while this daemon was stopped.
  if (!gone) return !isHere && tree.workspace.uplink?.connected === true;
  // What a worktree of this clone pushes needs no fetch.
  if (isHere && clone.branches?.pushed.some(({ name }) => name === branch)) return false;
  return gone.mayBePushed && clone.engine.fetcher.lastFetchIn([tree]) <= gone.lastFetch;
}

export function departedGaps(
  clone: CloneReader,
  { pieces, findings }: Pick<Forecast, 'pieces' | 'findings'>,
): Gap[] {
  const byKey = new Map(pieces.map((piece) => [piece.key, piece]));
  const isListed = ({ work, path }: RecordedSide): boolean =>
    byKey.get(work)?.work.files.has(path) === true;
  const gapsOf = (own: RecordedSide, other: RecordedSide): Gap[] => {
    const piece = byKey.get(own.work);
    if (!piece || !isOwn(piece) || !piece.read.tree || !isListed(own) || isListed(other)) return [];
    if (!mayBeUnfetched(clone, piece.read.tree, other)) return [];
    if (findings.some((finding) => isSuccessor(finding, own, other))) return [];
    const message = `${other.member} no longer holds work that collided with ${quoted(nameOfPiece(piece))}, and may have pushed it.`;
    const hides = { of: UNFETCHED, with: new Set([own.work]), paths: [own.path] };
    return [{ message, fix: FETCH_HERE, ...hides }];
  };
  return clone.engine.history
    .openIn(clone.tree.repository.id)
    .filter(({ left }) => left !== 'withdrawn')
    .flatMap(({ sides: [a, b] }) => (a && b ? [...gapsOf(a, b), ...gapsOf(b, a)] : []));
}
