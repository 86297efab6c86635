import { expect, test } from 'vitest';
import { readFrame } from '../../shared/read-frame.js';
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
