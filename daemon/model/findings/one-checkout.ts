/** What the holders of one worktree can do to each other, with no merge between them. */

import { type Judgement, WITHOUT_GIT } from '../../../shared/detectors/detector.js';
import { meetings } from '../../../shared/detectors/keys.js';
import { numbers } from '../../../shared/detectors/numbers.js';
import type { Finding } from '../../../shared/finding.js';
import { MANUAL } from '../../../shared/overlaps.js';
import { isLive, type RosterEntry } from '../../../shared/roster.js';
import type { Work } from '../../../shared/work.js';
import type { Piece } from './piece.js';
import { findingOf } from './sides.js';

function sharedFiles(a: RosterEntry, b: RosterEntry): Judgement[] {
  if (![a, b].every((entry) => isLive(entry) && entry.info.agent !== MANUAL)) return [];
  return [...a.files.values()].flatMap((mine): Judgement[] => {
    const theirs = b.files.get(mine.path);
    if (!theirs || mine.uncertain || theirs.uncertain) return [];
    return [{ detector: 'lines', files: [mine, theirs], grade: { kind: 'same-checkout' } }];
  });
}

function sharedNumbers(a: RosterEntry, b: RosterEntry): Judgement[] {
  const mine: Work = { base: undefined, files: a.files };
  const theirs: Work = { base: undefined, files: b.files };
  return meetings(mine, theirs, numbers).flatMap((files) => {
    const [own, other] = files;
    const grade = numbers.judge(
      { work: mine, file: own },
      { work: theirs, file: other },
      WITHOUT_GIT,
    );
    return grade ? [{ detector: numbers.name, files, grade }] : [];
  });
}

export function findingsWithin(piece: Piece): Finding[] {
  return piece.entries.flatMap((a, index) =>
    piece.entries.slice(index + 1).flatMap((b) => {
      const alone = (entry: RosterEntry): Piece => ({ ...piece, entries: [entry] });
      const judgements = [...sharedFiles(a, b), ...sharedNumbers(a, b)];
      return judgements.map((judgement) =>
        findingOf([alone(a), alone(b)], judgement, [a.key, b.key]),
      );
    }),
  );
}
