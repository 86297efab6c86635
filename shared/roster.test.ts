import fc from 'fast-check';
import { expect, test } from 'vitest';
import { holder } from '../test/support/holders.js';
import { applyUpdate, fullUpdate, type Reasons, updateBetween } from './holders.js';
import type { Holder } from './presence.js';
import { Roster } from './roster.js';

const PATHS = ['a', 'b', 'c', 'hidden'];
const reasons: Reasons = {
  gone: () => 'ended',
  released: (_holder, path) => (path === 'hidden' ? 'hidden' : 'reverted'),
};
const byId = (...holders: Holder[]) => new Map(holders.map((one) => [one.info.id, one]));

test('a chain of updates leaves a relay and a roster with the last state, and a true index', () => {
  const state = fc
    .dictionary(fc.constantFrom('s1', 's2', 's3'), fc.subarray(PATHS))
    .map((held) => byId(...Object.entries(held).map(([id, paths]) => holder(id, paths))));
  fc.assert(
    fc.property(fc.array(state, { minLength: 1 }), (states) => {
      const relay = new Map<string, Holder>();
      const roster = new Roster();
      let before = byId();
      for (const after of states) {
        const update = updateBetween(before, after, reasons);
        if (update) applyUpdate(relay, update);
        if (update) roster.apply('laptop', update);
        before = after;
      }
      expect(relay).toEqual(before);
      for (const path of PATHS) {
        const indexed = roster.holdersOf('api', path).map(({ info }) => info.id);
        const truth = [...before].filter(([, { files }]) => files.has(path)).map(([id]) => id);
        expect(indexed.sort()).toEqual(truth.sort());
      }
    }),
    { seed: 1 },
  );
});

test('a hidden path leaves unnamed, and the files beside it never leave', () => {
  const before = byId(holder('s1', ['a', 'hidden']));
  const update = updateBetween(before, byId(holder('s1', ['a'])), reasons);
  expect(JSON.stringify(update)).not.toContain('hidden');
  const roster = new Roster();
  roster.apply('laptop', fullUpdate(before.values()));
  const left = roster.apply('laptop', update).filter((change) => change.left);
  expect(left).toMatchObject([{ file: { path: 'hidden' }, left: 'withdrawn' }]);
});

test("the revision rises with all that can change a finding, and not with a session's activity", () => {
  const roster = new Roster();
  const rises = (update) => {
    const before = roster.revision;
    roster.apply('laptop', { full: false, holders: [], gone: [], ...update });
    return roster.revision > before;
  };
  const patch = (info, files = []) => ({
    holders: [{ info: holder('s', [], info).info, files, released: [] }],
  });
  expect(rises(patch({}))).toBe(true);
  expect(rises(patch({ state: 'idle', lastActiveAt: 9, prompt: 'go' }))).toBe(false);
  expect(rises(patch({}, [{ path: 'a', since: 1, editedAt: 1 }]))).toBe(true);
  expect(rises(patch({ state: 'unmerged' }))).toBe(true);
  expect(rises(patch({ state: 'unmerged', branch: 'other' }))).toBe(true);
  expect(rises({ gone: [{ id: 's', reason: 'ended' }] })).toBe(true);
});
