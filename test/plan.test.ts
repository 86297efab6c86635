import { expect, it } from 'vitest';
import { tryPlan } from '../actions/trial/try-plan.js';
import { renderPlan } from '../cli/render/plan.js';
import { Chance } from './simulation/chance.js';
import { contextOf, syncIn, tryIn } from './support/actions.js';
import { AUTH, changed, outsider, push } from './support/forecast.js';
import { settle, useLocalPair, useLocalWorktrees, useLocalWorld } from './support/in-process.js';

const TOKEN = 'export function parseToken() {}\nexport function other() {}\n';
const USE = "import { parseToken } from './token.js';\nparseToken();\n";

async function planOf({ machine, repo }) {
  const plan = await machine.call('plan', { cwd: repo.root });
  return { ...plan, text: renderPlan(plan).join('\n') };
}

/** The commit that merges `branch` into `onto`, or undefined where git stops. */
function merged(repo, onto, branch) {
  const { code, stdout } = repo.tryGit('merge-tree', '--write-tree', onto, branch);
  return code === 0
    ? repo.git('commit-tree', stdout.trim(), '-m', 'Merge', '-p', onto, '-p', branch)
    : undefined;
}

/** By git's verdict on each pair, which bounds what any order of merges can reach. */
function mostThatMerge(repo, branches) {
  const free = branches.filter((branch) => merged(repo, 'main', branch));
  const clashes = free.map((a, i) =>
    free.reduce((bits, b, j) => (j < i && !merged(repo, a, b) ? bits | (1 << j) : bits), 0),
  );
  const sets = Array.from({ length: 2 ** free.length }, (_, bits) => ({
    bits,
    members: clashes.filter((_, i) => bits & (1 << i)),
  }));
  return Math.max(
    ...sets
      .filter(({ bits, members }) => members.every((clash) => !(clash & bits)))
      .map(({ members }) => members.length),
  );
}

it.each([
  [1, 12],
  [2, 12],
  [3, 9],
  [4, 5],
])(
  'gives as many clean steps as git can merge, for seed %i and %i branches',
  async (seed, count) => {
    const { world, origin, worker } = useLocalWorld();
    const cy = outsider(world, origin);
    const chance = new Chance(seed);
    const edit = (name) => {
      for (const path of [chance.pick([AUTH, 'src/db.ts']), chance.pick([AUTH, 'src/db.ts'])]) {
        cy.write(path, cy.read(path).split('\n').toSpliced(chance.below(14), 1, name).join('\n'));
      }
      cy.commit();
    };
    const branches = Array.from({ length: count }, (_, index) => `t${index}`);
    for (const [index, branch] of branches.entries()) {
      const isStacked = index > 0 && chance.happens(0.2);
      cy.git('switch', '-q', '-c', branch, isStacked ? branches[index - 1] : 'main');
      edit(branch);
    }
    cy.git('switch', '-q', 'main');
    edit('main');
    cy.git('push', '-q', '--all');
    const { machine, repo } = await worker('ana');

    const { order, exact } = await machine.call('plan', { cwd: repo.root });
    const clean = order.filter((step) => step.clean);
    expect(order.map(({ branch }) => branch).sort()).toEqual(branches.toSorted());
    expect(order.slice(0, clean.length)).toEqual(clean);
    expect(
      clean.reduce((onto, { branch }) => onto && merged(cy, onto, branch), 'main'),
    ).toBeDefined();
    expect([clean.length, exact]).toEqual([mostThatMerge(cy, branches), true]);
    for (const { branch, conflicts } of order.slice(clean.length)) {
      expect(conflicts.length).toBeGreaterThan(0);
      for (const other of conflicts) expect(merged(cy, other.branch, branch)).toBeUndefined();
    }
  },
);

it("orders teammates' work without their source, and local branches that no worktree has", async () => {
  const { world, origin, ana, bo } = await useLocalPair();
  ana.repo.git(
    'branch',
    'shelf',
    ana.repo.git('commit-tree', 'HEAD^{tree}', '-p', 'HEAD', '-m', 'Empty'),
  );
  const cy = outsider(world, origin);
  push(cy, 'side', { [AUTH]: changed({ 90: 'cy' }) });
  ana.repo.git('fetch', '-q', '--refmap=', 'origin', 'side:side');
  ana.repo.git('switch', '-q', '-c', 'login');
  bo.repo.git('switch', '-q', '-c', 'wide');
  await ana.session.edit(AUTH, changed({ 10: 'ana' }));
  await bo.session.edit(AUTH, changed({ 10: 'bo', 90: 'bo' }));
  await bo.machine.status(bo.repo);

  const { stdout } = await ana.machine.runi(['plan', '--json'], ana.repo.root);
  const conflicts = ['login', 'side'].map((branch) => ({ branch, paths: [AUTH] }));
  expect(JSON.parse(stdout).order).toMatchObject([
    { member: 'ana', branch: 'login', clean: true, conflicts: [] },
    { member: 'ana', branch: 'side', clean: true, conflicts: [] },
    { member: 'bo', branch: 'wide', clean: false, conflicts },
  ]);
  expect((await ana.machine.runi(['plan'], ana.repo.root)).stdout).toMatch(
    /3\. +wide +bo.*\n +rebase over login: src\/auth\.ts/,
  );
});

it.each(['is live', 'has ended'])(
  'counts a conflict for a branch and for its pushed copy, whose session %s',
  async (state) => {
    const { machine, first, second } = await useLocalWorktrees();
    await second.session.edit(AUTH, changed({ 10: 'second' }));
    second.repo.commit();
    second.repo.git('push', '-qu', 'origin', 'second');
    const theirs = second.repo.git('commit-tree', '-p', 'HEAD', '-m', 'By another', 'HEAD^{tree}');
    second.repo.git('push', '-q', 'origin', `${theirs}:second`);
    if (state === 'has ended') await second.session.end();
    first.repo.git('switch', '-qc', 'first');
    await first.session.edit(AUTH, changed({ 10: 'first' }));

    for (const { repo } of [first, second]) {
      const { order } = await machine.call('plan', { cwd: repo.root });
      expect(order).toHaveLength(3);
      expect(new Set(order.filter(({ clean }) => clean).map(({ branch }) => branch)).size).toBe(1);
    }
    const { overlaps, forecast } = await machine.status(second.repo);
    const isHere = ({ sides }) => sides.some(({ here }) => here);
    expect([...overlaps, ...forecast.filter(isHere)]).toMatchObject([{ kind: 'conflict' }]);
  },
);

it('says with which later steps a step has passed, until it fails alone', async () => {
  const { first, second } = await useLocalWorktrees();
  first.repo.git('switch', '-qc', 'first');
  await first.session.edit('uses', 'uses\n');
  await second.session.edit('provides', 'provides\n');
  const run = 'if [ -e uses -a ! -e provides ]; then echo not provided; exit 1; fi';
  await tryPlan(contextOf(first), { run });
  expect((await planOf(first)).text).toMatch(
    /first .*passed together with second\n.*second .*built and passed$/,
  );

  await tryIn(first, { run });
  const { order, text } = await planOf(first);
  expect(order[1]).toMatchObject({ branch: 'first', clean: false, tried: 'fails-alone' });
  expect(text).toMatch(/fails alone\n +│ not provided/);
});

it('names a teammate who shares only paths, whose step is not clean', async () => {
  const { ana, bo } = await useLocalPair({ 'token.ts': TOKEN });
  await bo.machine.call('share', { lines: false });
  await bo.session.edit('bo.ts', 'export const bo = 1;\n');
  await ana.session.edit('use.ts', USE);
  await settle(bo, ana);
  const { order, problems } = await planOf(ana);
  expect(order).toMatchObject([
    { member: 'ana', clean: true, restsOn: 'names' },
    { member: 'bo', clean: false, unknown: true, restsOn: 'paths' },
  ]);
  expect(problems.map(({ message }) => message).join()).toMatch(
    /names in bo's changes.*bo shares no lines/,
  );
});

it('takes a local main that has diverged for the target, and not for a step', async () => {
  const { world, origin, first, second } = await useLocalWorktrees();
  first.repo.git('switch', '-qc', 'done');
  first.repo.write('added.txt', 'done\n');
  first.repo.commit();
  first.repo.git('switch', '-q', 'main');
  first.repo.git('merge', '-q', '--no-ff', '-m', 'Merge', 'done');
  await second.session.edit(AUTH, changed({ 10: 'second' }));
  await second.session.edit('added.txt', 'second\n');
  push(outsider(world, origin), 'main', { [AUTH]: changed({ 10: 'landed' }) });
  first.repo.git('fetch', '-q');
  const { order, text } = await planOf(first);
  expect(order).toMatchObject([{ branch: 'second', clean: false }]);
  expect(order[0].conflicts.map(({ branch, step, paths }) => [branch, step, paths])).toEqual([
    ['main', undefined, [AUTH]],
    ['main', undefined, ['added.txt']],
  ]);
  expect(text).toContain('have diverged');
});

it('keeps a stack together, and tells apart detached heads in folders of one name', async () => {
  const { world, origin, worker } = useLocalWorld();
  const cy = outsider(world, origin);
  push(cy, 'b-between', { between: 'b\n' });
  push(cy, 'a-lower', { lower: 'a\n' });
  cy.git('switch', '-qc', 'c-upper');
  cy.write('upper', 'c\n');
  cy.commit();
  cy.git('push', '-q', 'origin', 'c-upper');
  const ana = await worker('ana');
  for (const parent of ['d1', 'd2']) {
    ana.repo.git('worktree', 'add', '-q', '--detach', `../${parent}/wt`);
    ana.repo.write(`../${parent}/wt/${AUTH}`, changed({ 10: parent }));
  }
  const { order, text } = await planOf(ana);
  const lower = order.findIndex(({ branch }) => branch === 'a-lower');
  expect(order[lower + 1]).toMatchObject({ branch: 'c-upper', stackedOnStep: lower });
  expect(text).toMatch(/\(detached\) in (d\d)\/wt .*\n +rebase over \(detached\) in (?!\1)d\d\/wt/);
});

it('asks for an edit, and no rebase or sync, where a step that has its target breaks with it', async () => {
  const { world, origin, second } = await useLocalWorktrees({ 'token.ts': TOKEN });
  const advice = async () => (await second.machine.status(second.repo)).forecast[0]?.advice;
  await second.session.edit('use.ts', USE);
  second.repo.commit();
  push(outsider(world, origin), 'main', { 'token.ts': TOKEN.replace(/.*\n/, '') });
  second.repo.git('fetch', '-q');
  expect((await planOf(second)).text).toContain('rebase over main');
  expect(await advice()).toContain('runi sync');

  await syncIn(second);
  expect((await planOf(second)).text).toMatch(
    /To mend first.*\n.*\n +edit to fit main: use\.ts\n.*line \d+ \w+ parseToken/,
  );
  expect(await advice()).toContain('change your use');
});

it('gives the sync to copy for a teammate’s work that it cannot preview', async () => {
  const { ana, bo } = await useLocalPair();
  await bo.machine.call('share', { diffs: true });
  await bo.session.edit(AUTH, changed({ 10: 'bo' }));
  await settle(bo, ana);
  await ana.session.shell('git switch -qc mine');
  await ana.session.edit(AUTH, changed({ 10: 'ana' }));
  const { others } = await ana.machine.call('why', { cwd: ana.repo.root, path: AUTH });
  expect(others[0].command).toBe(`runi sync --onto ${others[0].session}`);
});

it('asks for another number, and no rebase, where two steps add files with the same one', async () => {
  const { first, second } = await useLocalWorktrees();
  await first.session.edit('db/0002_users.sql', 'users\n');
  await second.session.edit('db/0002_plans.sql', 'plans\n');
  const { text } = await planOf(second);
  expect(text).toMatch(
    /To mend first.*\n.*\n +edit to fit \w+: db\/0002_.*\n.*has the number of db\/0002_/,
  );
  expect(text).not.toContain('rebase');
});

it('puts first the side that started first, which the prompt tells to go on', async () => {
  const { first, second } = await useLocalWorktrees();
  first.repo.git('switch', '-qc', 'first');
  await second.session.edit('new.txt', 'second\n');
  await first.session.edit('new.txt', 'first\n');
  expect((await planOf(first)).text).toMatch(/2\. +first .*\n +rebase over second/);
});
