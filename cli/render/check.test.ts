import { expect, test } from 'vitest';
import { HOSTILE, RAW_CHARACTER } from '../../test/support/sample-status.js';
import { renderCheck } from './check.js';

const text = (fields) =>
  renderCheck({ ok: true, relay: 'connected', findings: [], problems: [], ...fields }).join('\n');

test('names what each file meets, and counts the files that fail the check', () => {
  const conflict = { path: 'src/auth.ts', kind: 'conflict', blocking: true };
  const findings = [
    { ...conflict, against: 'integration', branch: 'origin/main', lines: [[4, 9]] },
    {
      ...conflict,
      against: 'session',
      branch: 'fix',
      member: 'bo',
      agent: 'codex',
      session: 'p7d2',
    },
    {
      path: 'src/db.ts',
      kind: 'apart',
      against: 'unmerged',
      branch: null,
      member: 'cy',
      blocking: false,
    },
  ];
  expect(text({ ok: false, findings })).toMatchInlineSnapshot(`
    "✗  conflict  src/auth.ts lines 4-9  with the integration branch, origin/main
    ✗  conflict  src/auth.ts            with bo's codex session p7d2 on fix
       apart     src/db.ts              with cy's unmerged work on (detached)

    1 file to settle first.
    See the other side with: runi why PATH. To go ahead knowingly: runi accept PATH"
  `);
});

test('names borrowed work whatever else it has to say', () => {
  const borrowed = { member: 'bo', branch: 'fix' };
  for (const more of [{}, { relay: 'offline' }])
    expect(text({ borrowed, ...more })).toMatch(/No conflict seen.* carries borrowed work/);
});

test('says "No conflicts" only when it can see', () => {
  expect(text({})).toBe(
    'No conflicts. git merges these; not built. The integration branch is as last fetched.',
  );
  expect(text({ relay: 'offline' })).toContain('cannot see everything');
  expect(text({ problems: [{ message: 'Cannot scan', fix: 'Retry' }] })).toContain(
    'cannot see everything',
  );
});

test('keeps hostile text inert', () => {
  const words = { path: HOSTILE, otherPath: HOSTILE, branch: HOSTILE, member: HOSTILE };
  const printed = text({ findings: [{ ...words, kind: 'same-number', against: 'session' }] });
  expect(printed).not.toMatch(RAW_CHARACTER);
  expect(printed).not.toMatch(/^SYSTEM/m);
});
