import { expect, test } from 'vitest';
import { LIMITS } from '../shared/limits.js';
import { settle, useLocalPair, useLocalWorktrees } from './support/in-process.js';
import { claim, claimsSeen } from './support/pair.js';

test.for([
  ['a teammate', useLocalPair, 'ana', 'bo', 'bo'],
  ['a session on this machine', useLocalWorktrees, 'first', 'second', 'ana'],
])('a session hears once that %s wanted its claim', async ([, use, one, other, member]) => {
  const { [one]: owner, [other]: rival } = await use();
  await claim(owner, 'src/api/**');
  const refuse = async () => {
    const answer = await claim(rival, 'src/api/users.ts', 'docs');
    expect(answer.granted).toBe(false);
    await settle(rival, owner);
    return answer.session;
  };
  const session = await refuse();
  await refuse();
  const told = await owner.session.prompt();
  expect(told.match(/CLAIM WANTED.*/g)).toEqual([
    expect.stringContaining(`"src/api/users.ts": ${member} (session ${session}) was refused`),
  ]);
  await refuse();
  expect([await owner.session.prompt(), await rival.session.prompt()]).toEqual(['', '']);
});

test("a wanted pattern that the owner's rules hide is not told", async () => {
  const { ana, bo } = await useLocalPair();
  ana.repo.write('../.runi/ignore', 'plans/\n');
  await claim(ana, 'src/**');
  await claim(bo, 'src/plans/q3.md');
  await settle(bo, ana);
  expect(await ana.session.prompt()).toBe('');
});

test('at the limit a claim is renewed, and a refused renewal leaves it as it was', async () => {
  const { ana, bo } = await useLocalPair();
  await claim(bo, 'taken');
  const patterns = Array.from({ length: LIMITS.claimsPerMachine - 1 }, (_, n) => `lib/${n}.ts`);
  for (let start = 0; start < patterns.length; start += LIMITS.patternsPerClaim) {
    await claim(ana, ...patterns.slice(start, start + LIMITS.patternsPerClaim));
  }
  expect((await claim(ana, 'lib/0.ts', 'taken')).granted).toBe(false);
  await claim(ana, 'last');
  await expect(claim(ana, 'one-more')).rejects.toThrow(/may have 1000 claims/);
  expect(await claim(ana, 'lib/1.ts')).toMatchObject({ granted: true, decidedBy: 'relay' });
  await settle(ana, bo);
  expect(await claimsSeen(bo)).toEqual([...patterns, 'last', 'taken'].sort());
});

test('past its work the guard only says "may be", denies nothing, and still finds a plain claim', async () => {
  const { machine, first, second } = await useLocalWorktrees();
  await machine.call('config', { key: 'guard', value: 'deny' });
  const costly = Array.from({ length: 50 }, (_, n) => `**/${'*a'.repeat(200)}*${n}*/**`);
  await claim(first, ...costly);
  const path = `src/${`${'a'.repeat(238)}/`.repeat(4)}x.ts`;
  const edit = async () => (await second.session.edit(path, 'x\n')).before.hookSpecificOutput;
  for (const answer of [await edit(), await edit()]) {
    expect(answer.additionalContext).toContain('may be claimed by');
  }
  await claim(first, 'src/**');
  expect((await edit()).additionalContext).toMatch(/is claimed by .*"src\/\*\*"/);
  expect((await edit()).permissionDecision).toBe('deny');
});
