import { expect, test } from 'vitest';
import { readFrame } from '../../shared/read-frame.js';
import { TIMING } from '../../shared/timing.js';
import { changed, draft, full, holder } from '../../test/support/relay/frames.js';
import { Replica } from './replica.js';

function rig() {
  const replica = new Replica('self');
  replica.setMembers([
    { name: 'bo', admin: false, machines: [{ id: 'm', name: 'laptop', lastSeenAt: 0 }] },
  ]);
  const hear = (frame) => replica.apply(readFrame(JSON.stringify(frame)), 0, 0);
  const present = (update) => hear({ type: 'presence', machine: 'm', online: true, update });
  const paths = () => [...replica.roster.pathsIn('api')].sort();
  return { replica, hear, present, paths };
}

test('a holder that cannot be read is skipped, and its absence is no news until a whole word', () => {
  const { replica, present, paths } = rig();
  present(full(holder('s', ['a']), holder('t', ['b'])));
  const changes = present(full(holder('s', ['a'], { state: 'novel' }), holder('t', ['b', 'c'])));
  expect(paths()).toEqual(['b', 'c']);
  expect(changes.filter(({ left }) => left)).toEqual([]);
  present(changed(holder('t', ['d'])));
  expect(replica.isInSight('m')).toBe(false);
  expect(replica.problems).toMatchObject([{ message: expect.stringContaining('all that bo') }]);

  present(full(holder('t', ['b'])));
  expect(replica.isInSight('m')).toBe(true);
  expect(replica.problems).toEqual([]);
});

test('a file with details that cannot be read is still held, and a new reason claims nothing', () => {
  const { present, paths } = rig();
  present(full(holder('s', ['old'])));
  const patch = { ...holder('s', ['a', '../b']), released: [{ path: 'old', reason: 'novel' }] };
  patch.files[0].change = { kind: 'novel' };
  expect(present(changed(patch))[0]).toMatchObject({ file: { path: 'old' }, left: 'withdrawn' });
  expect(paths()).toEqual(['a']);
});

test('a claim that cannot be read leaves the others, and a problem', () => {
  const { replica, hear } = rig();
  const added = ['src', 7].map((pattern) => ({
    ...draft(`c-${pattern}`, pattern),
    machine: 'm',
    member: 'bo',
  }));
  hear({ type: 'claims', full: true, added, removed: [] });
  hear({ type: 'claims', full: false, added: [], removed: [] });
  expect([...replica.claims.keys()]).toEqual(['c-src']);
  expect(replica.problems).toHaveLength(1);
});

test("what a failed relay lost stands as last seen, and expires as an absent machine's work does", () => {
  const { replica, hear, present, paths } = rig();
  present(full(holder('s', ['live'], { lastActiveAt: 9, prompt: 'words' }), holder('idle', [])));
  replica.loseSight(0);
  hear({ type: 'welcome', now: 0 });
  const stored = full(
    holder('s', ['outdated'], { state: 'unmerged', lastActiveAt: 1 }),
    holder('u', ['left'], { state: 'unmerged', lastActiveAt: 1 }),
  );
  hear({ type: 'presence', machine: 'm', online: false, incomplete: true, update: stored });
  hear({ type: 'synced' });
  expect(paths()).toEqual(['left', 'live']);
  expect(replica.roster.ofMachine('m').map(({ info }) => [info.state, info.prompt])).toEqual([
    ['unmerged', undefined],
    ['unmerged', undefined],
  ]);
  replica.expire(TIMING.unmergedKept + 10);
  expect(paths()).toEqual([]);
});

test('what was last seen goes when the relay knows that nothing is left', () => {
  const { replica, hear, present, paths } = rig();
  present(full(holder('s', ['live'])));
  replica.loseSight(0);
  expect(paths()).toEqual(['live']);
  hear({ type: 'welcome', now: 0 });
  hear({ type: 'synced' });
  expect(paths()).toEqual([]);
});
