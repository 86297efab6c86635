/** What git will make of two changes to one file. In doubt it is `same-file`, never `apart`. */

import {
  type Grade,
  type GradeReason,
  type LineSpan,
  mirrored,
  type OverlapKind,
} from '../overlap-kinds.js';
import type { Change, Hunk } from '../presence.js';
import {
  carried,
  type Edit,
  editsOf,
  type IsSame,
  isSameHash,
  near,
  spanOf,
  touching,
  without,
} from './hunks.js';

/** The diff from the older side's base blob to the newer's. */
export interface BaseDiff {
  older: 0 | 1;
  hunks: Hunk[];
}

/** In lines. Random merges with many repeated lines still slip through a margin of 3. */
const DOUBT_MARGIN = 5;

type Pair<Item> = [Item, Item];

export function gradeChanges(
  a: Change | undefined,
  b: Change | undefined,
  baseDiff?: BaseDiff,
  isSame: IsSame = isSameHash,
): Grade {
  if (!a || !b) return { kind: 'same-file', reason: 'lines-unknown' };
  const sides: Pair<Edit[]> = [editsOf(a.hunks ?? []), editsOf(b.hunks ?? [])];

  const whole = gradeWholeFiles(a, b, isSame);
  if (whole) {
    if (!a.hunks || !b.hunks) return whole;
    const ranges = a.baseBlob === b.baseBlob ? both(sides, rangesOf) : undefined;
    return { ...whole, lines: both(sides, linesOf), ...(ranges && { ranges }) };
  }
  if (a.baseBlob === b.baseBlob) return gradeOnOneBase(sides, isSame);
  if (!baseDiff)
    return { kind: 'same-file', reason: 'different-bases', lines: both(sides, linesOf) };

  const moved = editsOf(baseDiff.hunks);
  if (baseDiff.older === 0) return gradeAcross(moved, sides[0], sides[1], isSame);
  return mirrored(gradeAcross(moved, sides[1], sides[0], isSame));
}

/** Whether the grade depends on the diff between the two bases. */
export function needsBaseDiff(a: Change | undefined, b: Change | undefined): boolean {
  if (!a || !b) return false;
  return a.baseBlob !== b.baseBlob && gradeWholeFiles(a, b, isSameHash) === undefined;
}

/** The grade, where it does not come down to comparing lines. */
function gradeWholeFiles(a: Change, b: Change, isSame: IsSame): Grade | undefined {
  const either = (kind: Change['kind']): boolean => a.kind === kind || b.kind === kind;
  const contentKnown = a.digest !== undefined && b.digest !== undefined;

  // git follows a rename, and the new name is hidden or not known.
  if (a.renamed || b.renamed) return sameFile('renamed');
  if (a.kind === 'deleted' && b.kind === 'deleted') return { kind: 'identical' };
  // A question to a teammate is spent on the digest only where no lines will tell.
  const areEqual = hasLines(a) && hasLines(b) ? isSameHash : isSame;
  const differInMode =
    either('added') && saysMode(a) && saysMode(b) && a.executable !== b.executable;
  const haveOneMode = !differInMode && (a.kind !== b.kind || a.link === b.link);
  if (haveOneMode && a.digest && b.digest && areEqual(a.digest, b.digest))
    return { kind: 'identical' };
  // Stacked branches merge from a commit of their own, which the hunks say nothing about.
  if (a.firstCommit && a.firstCommit === b.firstCommit) return sameFile('stacked');
  // One base has the file and the other does not.
  if (either('added') && a.kind !== b.kind) return sameFile('different-bases');
  if (either('deleted')) return { kind: 'conflict', reason: 'edit-against-delete' };
  if (a.submodule || b.submodule) return { kind: 'conflict', reason: 'submodule' };
  if (!haveOneMode) return { kind: 'conflict', reason: either('added') ? 'both-added' : 'binary' };
  const keeps = a.keeps ?? b.keeps;
  if (keeps) return { kind: 'undoes', reason: `keeps-${keeps}` };
  if (a.merge === 'custom' || b.merge === 'custom') return sameFile('lines-unknown');
  if (a.merge === 'union' && b.merge === 'union') return { kind: 'apart' };
  // With only its name or mode changed on one side, or an empty new file, git mostly takes the other's content.
  const areBothEdited = [a, b].every(({ hunks }) => hunks?.length !== 0);
  if (contentKnown && either('added')) {
    if (areBothEdited) return { kind: 'conflict', reason: 'both-added' };
    // Only a file that is known to be text has its lines counted.
    return a.lineCount || b.lineCount ? { kind: 'apart' } : sameFile('lines-unknown');
  }
  if (contentKnown && areBothEdited && (a.merge === 'binary' || b.merge === 'binary'))
    return { kind: 'conflict', reason: 'binary' };
  return hasLines(a) && hasLines(b) ? undefined : sameFile('lines-unknown');
}

export function changesOnlyMode({ kind, hunks }: Change): boolean {
  return kind === 'modified' && hunks?.length === 0;
}

/** Whether its `executable` means anything. */
export function saysMode(change: Change): boolean {
  return change.kind === 'added' || changesOnlyMode(change);
}

function hasLines({ kind, merge, hunks, baseBlob }: Change): boolean {
  return kind === 'modified' && !merge && hunks !== undefined && baseBlob !== undefined;
}

function gradeOnOneBase(sides: Pair<Edit[]>, isSame: IsSame): Grade {
  const onlyA = without(sides[0], sides[1], isSame);
  const onlyB = without(sides[1], sides[0], isSame);
  const clashing: Pair<Edit[]> = [touching(onlyA, onlyB), touching(onlyB, onlyA)];
  const ranges = both(sides, rangesOf);
  if (clashing[0].length > 0) return { kind: 'conflict', lines: both(clashing, linesOf), ranges };

  const kind: OverlapKind = onlyA.length + onlyB.length === 0 ? 'identical' : 'apart';
  return { kind, lines: both(sides, linesOf), ranges };
}

/** Compares on the newer base. `moved` is what the integration branch did between the two. */
function gradeAcross(moved: Edit[], older: Edit[], newer: Edit[], isSame: IsSame): Grade {
  const unlanded = without(older, moved, isSame);
  const grade = gradeOnOneBase([carried(unlanded, moved), newer], isSame);
  if (grade.kind === 'conflict') return grade;

  // The newer side carries the integration branch's changes, so git stops on those lines too.
  const stale = touching(unlanded, moved);
  if (stale.length > 0) {
    return {
      ...grade,
      kind: 'conflict',
      reason: 'rebase-first',
      actor: 0,
      lines: [linesOf(stale), []],
    };
  }

  const inDoubt = meetsRework(carried(older, moved), carried(moved, moved), newer);
  return inDoubt ? { ...grade, ...sameFile('rebase-first') } : grade;
}

/**
 * Where the newer side edits close to what the integration branch did, git diffs the two as one
 * change and may align it otherwise. Ranges cannot tell whether it then reaches an edit nearby.
 */
function meetsRework(older: Edit[], moved: Edit[], newer: Edit[]): boolean {
  const reworked = [near(newer, moved, DOUBT_MARGIN), near(moved, newer, DOUBT_MARGIN)];
  return reworked.some((edits) => near(older, edits, DOUBT_MARGIN).length > 0);
}

function sameFile(reason: GradeReason): Grade {
  return { kind: 'same-file', reason };
}

function both(sides: Pair<Edit[]>, spansOf: (edits: Edit[]) => LineSpan[]): Pair<LineSpan[]> {
  return [spansOf(sides[0]), spansOf(sides[1])];
}

function linesOf(edits: Edit[]): LineSpan[] {
  return edits.map((edit) => edit.lines);
}

function rangesOf(edits: Edit[]): LineSpan[] {
  return edits.map((edit) => spanOf(edit.start, edit.end));
}
