/** What a pair's judgements mean together, and under the repository's policy. */

import type { Judgement } from '../../../shared/detectors/detector.js';
import { lines } from '../../../shared/detectors/lines.js';
import { numbers } from '../../../shared/detectors/numbers.js';
import { editsOf } from '../../../shared/lines/hunks.js';
import { compareKinds, type LineSpan } from '../../../shared/overlap-kinds.js';
import { isRoutine, type Policy } from '../../../shared/policy.js';
import type { WorkFile } from '../../../shared/work.js';

/** Whether the lines of a file that a grade is about are all new ones. Without `spans`, that is all of them. */
export function onlyAdds({ change }: WorkFile, spans?: LineSpan[]): boolean {
  if (!change?.hunks) return false;
  const starts = new Set(spans?.map(([first]) => first));
  const edits = editsOf(change.hunks).filter((edit) => !spans || starts.has(edit.lines[0]));
  return edits.length >= starts.size && edits.every(({ start, end }) => start === end);
}

/** A git server ignores `merge=union`, so such a file needs a sync like any other. */
function isRoutineClash(policy: Policy, { detector, files, grade }: Judgement): boolean {
  const isUnion = files.some(({ change }) => change?.merge === 'union');
  const mayStop =
    grade.kind === 'conflict' || grade.kind === 'same-file' || (isUnion && grade.kind === 'apart');
  if (
    detector !== lines.name ||
    !mayStop ||
    !files.every((file, side) => onlyAdds(file, grade.lines?.[side]))
  )
    return false;
  return files.every(({ path }) => isRoutine(policy, path));
}

export function weighed(policy: Policy, judgements: Judgement[]): Judgement[] {
  const breaks = judgements.some(({ grade }) => grade.kind === 'breaks');
  const sameParents = judgements.filter(({ grade }) => grade.reason === 'same-parent');
  // Django's migrations after one parent usually have one number too, which is one thing to mend.
  const isRepeat = ({ detector, files }: Judgement): boolean =>
    detector === numbers.name &&
    sameParents.some((other) => other.files.every(({ path }, side) => path === files[side]?.path));
  const isLandedEntry = (one: Judgement): boolean =>
    one.grade.reason === 'already-landed' && isRoutineClash(policy, one);
  return judgements
    .filter((one) => !isRepeat(one) && !isLandedEntry(one))
    .map((one) => {
      if (isRoutineClash(policy, one)) return { ...one, grade: { ...one.grade, routine: true } };
      const isHarmless = compareKinds(one.grade.kind, 'apart') >= 0;
      return breaks && isHarmless ? { ...one, grade: { ...one.grade, besideBreak: true } } : one;
    });
}
