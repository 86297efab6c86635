import { expect, test } from 'vitest';
import { HOUR, MINUTE, SECOND } from '../../shared/timing.js';
import { apply } from './apply.js';
import { holdsAt } from './holds/holds.js';
import { expiries } from './sessions/expiry.js';
import { toldTo } from './told/told.js';

const ROOT = '/work/api';
const EMPTY = { sessions: new Map(), holds: new Map(), told: new Map() };
const PROCESS = { pid: 7, started: 'then' };

const hook = (session, at, event, paths = []) => ({
  type: 'hook',
  session,
  at,
  root: ROOT,
  process: PROCESS,
  targets: paths.map((path) => ({ root: ROOT, path })),
  sharesPrompts: false,
  event: { agent: 'claude', session, cwd: ROOT, hears: true, ...event },
});

const editedAt = (at, path) => ({
  type: 'scanned',
  root: ROOT,
  manual: 'person',
  work: { files: new Map() },
  lastWork: { files: new Map(), snapshots: [] },
  otherBranches: [],
  siblings: [],
  scan: {
    from: at,
    to: at,
    edits: [{ path, from: at, to: at, uncertain: false }],
    departed: new Map(),
    vanished: new Map(),
    droppedStashes: [],
    committedElsewhere: [],
  },
});

const after = (...effects) => apply(EMPTY, effects).state;
const heldBy = ({ holds }, session) => [...holdsAt(holds, session, ROOT).held.keys()];
const ending = (model, now, { dead = [], claiming = [] } = {}) =>
  expiries(model, { dead, claiming: new Set(claiming) }, now).map(({ session }) => session);

test("an edit is the doing of whoever's command was running, and else a person's", () => {
  const model = after(
    hook('a', 1_000, { type: 'shell-start' }),
    hook('a', 2_000, { type: 'shell-end' }),
    editedAt(1_500, 'during.ts'),
    editedAt(3_000, 'later.ts'),
  );
  expect([heldBy(model, 'a'), heldBy(model, 'person')]).toEqual([['during.ts'], ['later.ts']]);
  expect(model.sessions.get('person')).toMatchObject({ agent: 'manual', lastActiveAt: 3_000 });
});

test('a late hook takes its edit back from the person, whose session then ends', () => {
  const model = after(editedAt(9_000, 'a.ts'), hook('a', 10_000, { type: 'edit-end' }, ['a.ts']));
  expect([heldBy(model, 'a'), heldBy(model, 'person')]).toEqual([['a.ts'], []]);
  expect(ending(model, 30 * MINUTE + 1)).toEqual(['person']);
});

test('an event leaves the model that it was applied to as it was', () => {
  const before = after(hook('a', 1_000, { type: 'edit-end' }, ['a.ts']));
  const copy = structuredClone(before);
  const { state } = apply(before, [hook('a', 2_000, { type: 'edit-end' }, ['b.ts'])]);
  expect(before).toEqual(copy);
  expect(heldBy(state, 'a')).toEqual(['a.ts', 'b.ts']);
});

test('idleness ends a person, a cleared session and an agent, each in its time', () => {
  const model = after(
    editedAt(0, 'a.ts'),
    hook('agent', 0, { type: 'prompt' }),
    hook('cleared', 0, { type: 'end', cleared: true }),
  );
  expect(ending(model, 2 * SECOND)).toEqual([]);
  expect(ending(model, 29 * MINUTE)).toEqual(['cleared']);
  expect(ending(model, 31 * MINUTE)).toEqual(['person', 'cleared']);
  expect(ending(model, 9 * HOUR, { claiming: ['person'] })).toEqual(['agent', 'cleared']);
  expect(ending(model, 0, { dead: [PROCESS] })).toEqual(['agent', 'cleared']);
  expect(ending(model, 0, { dead: [{ ...PROCESS, started: 'later' }] })).toEqual([]);
});

test("a session's end releases its claims and keeps its holds for a resume", () => {
  const live = after(hook('a', 1_000, { type: 'edit-end' }, ['a.ts']));
  const { state, effects } = apply(live, [hook('a', 2_000, { type: 'end', cleared: false })]);
  expect(effects).toContainEqual({ type: 'release-claims', holders: ['a'] });
  expect([state.sessions.get('a').state, heldBy(state, 'a')]).toEqual(['ended', ['a.ts']]);
});

test('a path that is withdrawn while its warning is on its way is never named again', () => {
  const overlaps = new Map([['key', { root: ROOT, path: 'secret.ts', kind: 'conflict' }]]);
  const told = (...between) =>
    after(
      hook('a', 0, { type: 'prompt' }),
      { type: 'answered', session: 'a', heard: { overlaps } },
      ...between,
      {
        type: 'answer-settled',
        session: 'a',
        arrived: true,
      },
    ).told;
  expect(toldTo(told(), 'a').overlaps.size).toBe(1);
  const withdrawn = { type: 'other-side-changed', session: 'a', key: 'key' };
  expect(toldTo(told(withdrawn), 'a').overlaps.size).toBe(0);
});
