/** Findings on files that a rule hides. They are counted, and never named. */

import {
  type Finding,
  failsCheck,
  isLoss,
  type Side,
  spoilsMerge,
} from '../../../shared/finding.js';
import type { Problem } from '../../../shared/status.js';
import { counted } from '../../../shared/text.js';
import type { Door } from '../../privacy/reader-door.js';
import type { Tree } from '../tree.js';
import { type Accepted, asJudged, isAccepted } from './accepted.js';

/** Those of a worktree's own findings that would stop a merge, or may. */
export function hiddenFindings(all: Finding[], tree: Tree, door?: Door): Finding[] {
  const isHidden = ({ path, file }: Side): boolean =>
    file.hidden || door?.verdict(path) === 'hidden';
  return all.filter(
    (one) => one.sides[0].checkout === tree.id && one.sides.some(isHidden) && failsCheck(one),
  );
}

export function unaccepted(findings: Finding[], accepted: Accepted): Finding[] {
  return findings.filter((finding) => !isAccepted(accepted, asJudged(finding)));
}

export function countFiles(findings: Finding[]): number {
  return new Set(findings.map(({ sides }) => sides[0].path)).size;
}

/** Those that are accepted fail no check, and still keep it from reading as clear. */
export function problemsOfHidden(hidden: Finding[], accepted: Accepted): Problem[] {
  const open = unaccepted(hidden, accepted);
  const known = hidden.filter((one) => !open.includes(one));
  const message = `Accepted findings stand on ${counted(countFiles(known), 'ignored file')}.`;
  const fix = 'See them with runi doctor. To take it back: runi accept --undo PATH';
  return [...problemOfHidden(open), ...(known.length > 0 ? [{ message, fix }] : [])];
}

function wordsFor(findings: Finding[]): [what: string, todo: string] {
  // git merges a loss without a word.
  if (findings.some(isLoss))
    return ['would lose work', "read their diff against the integration branch's copy"];
  const what = findings.some(spoilsMerge) ? 'would not merge' : 'cannot be compared';
  return [`${what} with other work`, 'try the merge with git'];
}

export function problemOfHidden(findings: Finding[]): Problem[] {
  if (findings.length === 0) return [];
  const [what, todo] = wordsFor(findings);
  const message = `Changes to ${counted(countFiles(findings), 'ignored file')} ${what}. Runi does not name such files.`;
  const fix = `See them with runi doctor, and ${todo}. To go ahead knowingly: runi accept PATH`;
  return [{ message, fix }];
}
