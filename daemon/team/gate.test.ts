import { expect, test } from 'vitest';
import { fullUpdate } from '../../shared/holders.js';
import { LIMITS } from '../../shared/limits.js';
import { type Hunk, presenceUpdateSchema } from '../../shared/presence.js';
import { heldFile, holder } from '../../test/support/holders.js';
import { ContentKey } from './content-key.js';
import { passGate } from './gate.js';

const edited = (path: string, hunks: Hunk[] = [[1, 2, 1, 'abcdef12']]) =>
  heldFile(path, { change: { kind: 'modified', baseBlob: 'b'.repeat(40), hunks } });
const key = new ContentKey();
const pass = (holders) => passGate(holders, key);
const details = { prompt: 'the prompt', baseCommit: 'c'.repeat(40) };
const paths = (count: number) => Array.from({ length: count }, (_, index) => `f${index}`);

test('with both switches off only the path passes', () => {
  const sharing = { prompts: false, lines: false };
  const passed = pass([holder('s', [edited('a.ts')], { ...details, sharing })]).get('s');
  expect(passed).toEqual(holder('s', ['a.ts'], { sharing }));
});

test('with both on everything passes, but for the hashes of content that no remote has', () => {
  const sharing = { prompts: true, lines: true };
  const plain = edited('a.ts');
  const pushed = { ...plain, change: { ...plain.change, isPushed: true as const } };
  const passed = (file) => pass([holder('s', [file], { ...details, sharing })]).get('s');
  expect(passed(pushed)).toEqual(holder('s', [plain], { ...details, sharing }));
  const masked = edited('a.ts', [[1, 2, 1, key.tokenOf('abcdef12')]]);
  expect(passed(plain)).toEqual(holder('s', [masked], { ...details, sharing }));
});

test('what did not change keeps its object, and so is not sent again', () => {
  const own = holder('s', [edited('a.ts')], { sharing: { prompts: false, lines: false } });
  expect(pass([own]).get('s')).toBe(pass([own]).get('s'));
});

test("past the machine's file limit unmerged work is truncated before live sessions", () => {
  const full = paths(LIMITS.filesPerHolder);
  const live = Array.from({ length: 5 }, (_, index) => holder(`s${index}`, full.slice(1)));
  const passed = pass([holder('old', full, { state: 'unmerged' }), ...live]);
  expect(passed.get('s4').info.truncated).toBeUndefined();
  expect(passed.get('old').files.size).toBe(5);
  expect(passed.get('old').info.truncated).toBe(LIMITS.filesPerHolder - 5);
});

test('lines are dropped before a frame grows too large', () => {
  const hunks = Array.from(
    { length: LIMITS.hunksPerFile },
    (_, line): Hunk => [line, line, 1, 'abcdef123456'],
  );
  const passed = pass([
    holder(
      's',
      paths(1000).map((path) => edited(path, hunks)),
    ),
  ]);
  const update = presenceUpdateSchema.parse(fullUpdate(passed.values()));
  expect(JSON.stringify(update).length).toBeLessThan(LIMITS.frameBytes);
  expect(update.holders[0].files).toHaveLength(1000);
});
