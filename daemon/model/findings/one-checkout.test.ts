import { expect, test } from 'vitest';
import { fullUpdate } from '../../../shared/holders.js';
import { startedFirst } from '../../../shared/overlaps.js';
import { Roster } from '../../../shared/roster.js';
import { heldFile, holder } from '../../../test/support/holders.js';
import { findingsWithin } from './one-checkout.js';

function findings(...holders) {
  const roster = new Roster();
  roster.apply('here', fullUpdate(holders));
  return findingsWithin({ key: 'one', origin: 'worktree', entries: roster.ofMachine('here') });
}

const kinds = (...holders) => findings(...holders).map(({ kind }) => kind);
const added = (path) => heldFile(path, { change: { kind: 'added' } });

test('two agents overlap in one checkout, but neither a person nor an uncertain hold does', () => {
  const uncertain = heldFile('f', { uncertain: true });
  expect(kinds(holder('a', ['f']), holder('b', ['f']))).toEqual(['same-checkout']);
  expect(kinds(holder('a', ['f']), holder('b', ['f'], { agent: 'manual' }))).toEqual([]);
  expect(kinds(holder('a', [uncertain]), holder('b', [uncertain]))).toEqual([]);
});

test('two new files with one number clash, and an edit to an old one does not', () => {
  const mine = holder('a', [added('db/0042_users.sql')]);
  expect(kinds(mine, holder('b', [added('db/0042_teams.sql')]))).toEqual(['same-number']);
  expect(kinds(mine, holder('b', ['db/0042_teams.sql']))).toEqual([]);
});

test('of two that began in the same millisecond, exactly one started first', () => {
  const [{ sides }] = findings(holder('a', ['f']), holder('b', ['f']));
  const [a, b] = sides.map(({ holdings }) => holdings[0]);
  expect([startedFirst(a, b), startedFirst(b, a)]).toEqual([true, false]);
});
