/** What has changed between a failed trial and a later pass, and whether that change is still there. */

import type { Mend, Trial } from '../../../shared/trials.js';
import { type CloneFacts, knownAgainst, type Piece, versionOf } from './piece.js';

const MOST_DIGESTS = 200;

/** For each side of a trial, unless it has landed or gone. */
type Pieces = (Piece | undefined)[];

/** What a piece makes of a file, whatever its base. The change is a commit's where the disk has undone it. */
function digestIn({ work, snapshots }: Piece, path: string): string | undefined {
  const change = work.files.get(path)?.change;
  const onDisk = snapshots?.[0]?.files.get(path);
  if (change && onDisk) return onDisk.after?.blob ?? 'deleted';
  return change && (change.digest ?? change.kind);
}

export function digestsOf(piece: Piece, blamed: string): Record<string, string> {
  const paths = [...new Set([blamed, ...piece.work.files.keys()])].slice(0, MOST_DIGESTS);
  return Object.fromEntries(paths.map((path) => [path, digestIn(piece, path) ?? '']));
}

/** Whether the file that a trial blamed on its side at `place` is in `piece` as it was then. */
export function hasBlamedFile(piece: Piece, { paths, files }: Trial, place: number): boolean {
  const path = paths[place] ?? '';
  return files !== undefined && digestIn(piece, path) === files[place]?.[path];
}

export function mendOf({ sides, files }: Trial, pieces: Pieces): Mend {
  return pieces.map((piece, place) => {
    if (!piece) return 'gone';
    if (versionOf(piece) === sides[place]?.version) return 'same';
    const then = Object.entries(files?.[place] ?? {});
    return then.filter(([path, digest]) => digestIn(piece, path) !== digest).map(([path]) => path);
  });
}

/** Whether some of a failure's mend is as it failed again, in its work or as it has landed. */
export function hasLostMend(clone: CloneFacts, trial: Trial, pieces: Pieces): boolean {
  const landed = pieces.map((piece) => piece && knownAgainst(clone, piece)?.landed.diff.entries);
  return (trial.mend ?? []).some((mend, place) => {
    const piece = pieces[place];
    if (mend === 'same') return false;
    // A side that was stashed looks like one that has landed or was given up.
    if (mend === 'gone') return piece?.work.files.has(trial.paths[place] ?? '');
    if (piece && versionOf(piece) === trial.sides[place]?.version) return true;
    return mend.some((path) => {
      const failed = trial.files?.[place]?.[path];
      const hasLanded = landed.some((entries) => entries?.get(path)?.after?.blob === failed);
      return hasLanded || (piece && digestIn(piece, path) === failed);
    });
  });
}
