import { describe, expect, it } from 'vitest';
import { LIMITS } from '../shared/limits.js';
import { useLocalPair, useLocalWorktrees } from './support/in-process.js';
import { claim, claimsSeen, release, usePair, useTwoWorktrees } from './support/pair.js';

describe('on one machine', () => {
  it('refuses with the witness, takes all patterns or none, and grants after a release', async () => {
    const { machine, first, second } = await useLocalWorktrees();
    expect(await claim(first, 'src/*/foo.ts')).toMatchObject({ granted: true, decidedBy: 'local' });

    const args = ['claim', 'docs', 'src/bar/*.ts', '--session', second.session.id];
    const refused = await machine.runi([...args, '--json'], second.repo.root);
    expect(refused.code).toBe(1);
    expect(JSON.parse(refused.stdout)).toMatchObject({
      granted: false,
      conflicts: [{ pattern: 'src/bar/*.ts', against: 'src/*/foo.ts', witness: 'src/bar/foo.ts' }],
    });
    expect((await machine.runi(args, second.repo.root)).stdout).toContain('src/bar/foo.ts');
    expect(await claimsSeen(second)).toEqual(['src/*/foo.ts']);

    await machine.runi(['release', '--session', first.session.id], first.repo.root);
    expect((await machine.runi(args, second.repo.root)).code).toBe(0);
    expect(await claimsSeen(first)).toEqual(['docs', 'src/bar/*.ts']);
  });

  it('never refuses a session over its own claims, and releases one of them alone', async () => {
    const { first } = await useLocalWorktrees();
    for (const pattern of ['src', 'src/*.ts', './src/']) {
      expect((await claim(first, pattern)).granted).toBe(true);
    }
    expect(await claimsSeen(first)).toEqual(['src', 'src/*.ts']);
    expect((await release(first, './src/')).released).toEqual(['src']);
    expect(await claimsSeen(first)).toEqual(['src/*.ts']);
  });

  it('keeps the note of a claim that is renewed without one', async () => {
    const { machine, first, second } = await useLocalWorktrees();
    const asked = {
      cwd: first.repo.root,
      patterns: ['src'],
      caller: { session: first.session.id },
    };
    await machine.call('claim', { ...asked, note: 'login' });
    await machine.call('claim', asked);
    expect((await claim(second, 'src')).conflicts).toMatchObject([{ note: 'login' }]);
  });

  it('takes patterns as people type them', async () => {
    const { machine, first, second } = await useLocalWorktrees();
    const typed = ['./api/', '../docs/*.md', first.repo.path('app/[id]'), 'cafe\u0301'];
    const { code } = await machine.runi(['claim', ...typed], first.repo.path('src'));
    expect(code).toBe(0);
    expect(await claimsSeen(first)).toEqual(['app/[id]', 'docs/*.md', 'src/api', 'src/caf\u00e9']);
    expect((await claim(second, 'src/caf\u00e9/menu.ts')).granted).toBe(false);
    expect((await claim(second, 'app/i')).granted).toBe(true);
  });

  it('names what is wrong with a bad pattern, and claims none of the others', async () => {
    const { machine, first } = await useLocalWorktrees();
    const many = Array.from({ length: LIMITS.patternsPerClaim }, (_, index) => `dir${index}`);
    for (const [patterns, cause] of [
      [[''], /empty/],
      [['../elsewhere'], /leaves the repository/],
      [['/etc/hosts'], /leaves the repository/],
      [['a'.repeat(LIMITS.patternLength + 1)], String(LIMITS.patternLength)],
      [many, String(LIMITS.patternsPerClaim)],
    ]) {
      const { code, stderr } = await machine.runi(['claim', 'src', ...patterns], first.repo.root);
      expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringMatching(cause) });
    }
    expect(await claimsSeen(first)).toEqual([]);
  });

  it('keeps claims when the daemon is killed', async () => {
    const { machine, first, second } = await useTwoWorktrees();
    await claim(first, 'src');
    await machine.killDaemon();
    expect((await claim(second, 'src/db.ts')).granted).toBe(false);
  });
});

describe('in a team', () => {
  it('has exactly one winner in each of 200 races', async () => {
    const { ana, bo } = await usePair();
    const wins = [0, 0];
    for (let race = 0; race < 200; race++) {
      const runners = [
        () => claim(ana, `race${race}/*/foo.ts`),
        () => claim(bo, `race${race}/bar/*.ts`),
      ];
      const [head, tail] = race % 2 === 0 ? runners : runners.toReversed();
      const answers = await Promise.all([head(), tail()]);
      const winners = answers.filter(({ granted }) => granted);
      expect(winners).toMatchObject([{ decidedBy: 'relay' }]);
      expect(answers.flatMap(({ conflicts }) => conflicts)).toMatchObject([
        { witness: `race${race}/bar/foo.ts` },
      ]);
      wins[winners[0].patterns[0].endsWith('foo.ts') ? 0 : 1]++;
    }
    expect(Math.min(...wins)).toBeGreaterThan(0);
    await expect.poll(() => claimsSeen(ana)).toHaveLength(200);
    await expect.poll(() => claimsSeen(bo)).toEqual(await claimsSeen(ana));
  });

  it('reports the files under a granted claim that others hold', async () => {
    const { ana, bo } = await useLocalPair();
    await ana.session.edit('src/auth.ts', 'changed\n');
    await ana.session.edit('README.md', 'changed\n');
    await bo.session.edit('src/db.ts', 'changed\n');
    await expect
      .poll(() => claim(bo, 'src'))
      .toMatchObject({ granted: true, held: [{ path: 'src/auth.ts', member: 'ana' }] });
  });

  it('lets a refusal stand without naming what the reader ignores', async () => {
    const { ana, bo } = await useLocalPair();
    bo.repo.write('.runi-ignore', 'payroll/\n');
    await claim(ana, 'src/payroll/rates.ts');
    const answer = await claim(bo, 'src');
    expect(answer).toMatchObject({ granted: false, conflicts: [{ witness: null, member: 'ana' }] });
    const seen = [answer, await bo.machine.status(bo.repo), await bo.machine.call('log', {})];
    expect(JSON.stringify(seen)).not.toContain('payroll');
  });
});
