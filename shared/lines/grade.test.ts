import { describe, expect, it } from 'vitest';
import { mirrored } from '../overlap-kinds.js';
import { gradeChanges, needsBaseDiff } from './grade.js';

/** Hunks are [start, end, added, hash]; the hash defaults to one that no other hunk has. */
let serial = 0;
const hashed = (hunks) =>
  hunks.map(([start, end, added, hash]) => [start, end, added, hash ?? `h${serial++}`]);
const file = (kind, fields = {}) => ({ kind, baseBlob: 'old', digest: `d${serial++}`, ...fields });
const edit = (hunks, fields = {}) => file('modified', { hunks: hashed(hunks), ...fields });
const added = (fields = {}) => file('added', { baseBlob: undefined, ...fields });
const deleted = (fields = {}) => file('deleted', { digest: undefined, ...fields });

/** Grades in both orders, and checks that they mirror each other. */
function grade(a, b, moved) {
  const hunks = moved && hashed(moved);
  const forward = gradeChanges(a, b, hunks && { older: 0, hunks });
  const backward = gradeChanges(b, a, hunks && { older: 1, hunks });
  expect(mirrored(backward)).toEqual(forward);
  return forward;
}

describe('on one base', () => {
  it.each([
    ['overlapping ranges', [[9, 12, 1]], [[11, 14, 1]], 'conflict'],
    ['neighbouring lines', [[9, 10, 1]], [[10, 11, 1]], 'conflict'],
    ['one unchanged line between', [[9, 10, 1]], [[11, 12, 1]], 'apart'],
    ['two insertions at one place', [[9, 9, 1]], [[9, 9, 1]], 'conflict'],
    ['an insertion beside an edit', [[10, 10, 1]], [[9, 10, 1]], 'conflict'],
    ['insertions a line apart', [[9, 9, 5]], [[10, 10, 5]], 'apart'],
    ['the same hunk', [[9, 10, 1, 'x']], [[9, 10, 1, 'x']], 'identical'],
    ['the same text over other lines', [[9, 10, 1, 'x']], [[9, 11, 1, 'x']], 'conflict'],
    [
      'the same hunk, and one more',
      [
        [9, 10, 1, 'x'],
        [20, 21, 1],
      ],
      [[9, 10, 1, 'x']],
      'apart',
    ],
    ['a change of mode alone', [], [[9, 10, 1]], 'apart'],
  ])('%s', (_, ours, theirs, kind) => {
    expect(grade(edit(ours), edit(theirs)).kind).toBe(kind);
  });

  it('numbers the lines in conflict as each side has them, and all ranges as the base does', () => {
    const ours = edit([
      [0, 0, 10],
      [39, 42, 2],
    ]);
    const theirs = edit([
      [4, 9, 0],
      [40, 41, 1],
      [42, 42, 3],
    ]);
    expect(grade(ours, theirs)).toEqual({
      kind: 'conflict',
      lines: [
        [[50, 51]],
        [
          [36, 36],
          [38, 40],
        ],
      ],
      ranges: [
        [
          [1, 1],
          [40, 42],
        ],
        [
          [5, 9],
          [41, 41],
          [42, 42],
        ],
      ],
    });
  });
});

describe('whole files', () => {
  const some = [[0, 1, 1]];
  const stacked = { firstCommit: 'c1' };
  const binary = { merge: 'binary' };
  it.each([
    ['lines off', undefined, edit(some), 'same-file', 'lines-unknown'],
    ['past the limits', file('modified'), edit(some), 'same-file', 'lines-unknown'],
    [
      'equal content',
      edit(some, { digest: 'd' }),
      edit([[1, 2, 1]], { digest: 'd', baseBlob: 'new' }),
      'identical',
    ],
    ['different new files', added(), added(), 'conflict', 'both-added'],
    ['equal new files', added({ digest: 'd' }), added({ digest: 'd' }), 'identical'],
    [
      'new files too large to hash',
      added({ digest: undefined }),
      added({ digest: undefined }),
      'same-file',
      'lines-unknown',
    ],
    ['new on one base only', added(), edit(some), 'same-file', 'different-bases'],
    [
      'new on one base, with another mode on the other',
      added({ digest: 'same' }),
      edit([], { digest: 'same', executable: true }),
      'same-file',
      'different-bases',
    ],
    ['edit against delete', edit(some), deleted(), 'conflict', 'edit-against-delete'],
    ['edit against rename', edit(some), deleted({ renamed: true }), 'same-file', 'renamed'],
    ['delete against rename', deleted(), deleted({ renamed: true }), 'same-file', 'renamed'],
    ['two deletions', deleted(), deleted(), 'identical'],
    ['binary', file('modified', binary), edit(some), 'conflict', 'binary'],
    ['a merge driver', edit(some, { merge: 'custom' }), edit(some), 'same-file', 'lines-unknown'],
    ['stacked edits', edit(some, stacked), edit(some, stacked), 'same-file', 'stacked'],
    ['a stacked new file', added(stacked), added(stacked), 'same-file', 'stacked'],
  ])('%s', (_, a, b, kind, reason = undefined) => {
    const found = grade(a, b);
    expect([found.kind, found.reason]).toEqual([kind, reason]);
    expect(needsBaseDiff(a, b)).toBe(false);
  });
});

describe('on different bases', () => {
  const newer = (hunks) => edit(hunks, { baseBlob: 'new' });
  const tenAtTheTop = [[0, 0, 10]];

  it('never guesses without the baseDiff', () => {
    const [a, b] = [edit([[9, 10, 1]]), newer([[80, 81, 1]])];
    expect(needsBaseDiff(a, b)).toBe(true);
    expect(grade(a, b)).toMatchObject({ kind: 'same-file', reason: 'different-bases' });
  });

  it('compares the lines that are the same, not the numbers', () => {
    expect(grade(edit([[49, 50, 1]]), newer([[49, 50, 1]]), tenAtTheTop).kind).toBe('apart');
    expect(grade(edit([[49, 50, 1]]), newer([[59, 60, 1]]), tenAtTheTop)).toEqual({
      kind: 'conflict',
      lines: [[[50, 50]], [[60, 60]]],
      ranges: [[[60, 60]], [[60, 60]]],
    });
  });

  it('leaves out what has landed since', () => {
    const ours = edit([
      [4, 5, 2, 'x'],
      [49, 50, 1],
    ]);
    expect(grade(ours, newer([[80, 81, 1]]), [[4, 5, 2, 'x']]).kind).toBe('apart');
    expect(grade(ours, newer([[5, 6, 1]]), [[4, 5, 2, 'x']])).toMatchObject({
      kind: 'same-file',
      reason: 'rebase-first',
    });
  });

  it('is in doubt only close to where the newer side reworked what main did', () => {
    const [moved, rework] = [[[49, 50, 1]], newer([[51, 52, 1]])];
    expect(grade(edit([[57, 58, 1]]), rework, moved).kind).toBe('same-file');
    expect(grade(edit([[58, 59, 1]]), rework, moved).kind).toBe('apart');
    expect(grade(edit([[47, 48, 1]]), newer([[80, 81, 1]]), moved).kind).toBe('apart');
  });

  it('says "rebase first" of an edit that meets what main did, and blames no line of the other', () => {
    expect(grade(edit([[49, 50, 1]]), newer([[80, 81, 1]]), [[50, 51, 1]])).toMatchObject({
      kind: 'conflict',
      reason: 'rebase-first',
      lines: [[[50, 50]], []],
    });
  });

  it('is a plain conflict where both sides rewrite what main did', () => {
    const found = grade(edit([[49, 50, 1]]), newer([[53, 54, 1]]), [[49, 50, 5]]);
    expect([found.kind, found.reason]).toEqual(['conflict', undefined]);
  });
});
