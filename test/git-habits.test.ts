/** Ordinary habits of people who run agents side by side, and what each session must then hear. */
import { chmodSync, existsSync, linkSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { inspect } from '../daemon/inspect.js';
import { LIMITS } from '../shared/limits.js';
import { homeOf } from '../shared/node/home.js';
import { MINUTE } from '../shared/timing.js';
import { syncIn } from './support/actions.js';
import { Checkout } from './support/checkout.js';
import { outsider, push } from './support/forecast.js';
import {
  LocalSession,
  type LocalWorker,
  settle,
  useLocalPair,
  useLocalWorktrees,
  useLocalWorld,
} from './support/in-process.js';
import { runSync } from './support/run-sync.js';
import { numberedLines } from './support/world.js';

const AUTH = 'src/auth.ts';
const DB = 'src/db.ts';
const lines = (changed: Record<number, string>) => numberedLines(100, changed);

async function heldBy(
  { machine, repo }: Pick<LocalWorker, 'machine' | 'repo'>,
  session: LocalSession,
) {
  const { sessions } = await machine.call('status', {
    cwd: repo.root,
    caller: { pid: session.process.pid },
  });
  return sessions
    .filter(({ self }) => self)
    .flatMap(({ files }) => files.map(({ path }) => path))
    .sort();
}

/** ana and bo have each been told of their conflict. */
async function inConflict<Workers extends LocalWorker[]>(...workers: Workers) {
  for (const [index, { session }] of workers.entries())
    await session.edit(AUTH, lines({ 40: `side ${index}` }));
  await settle(...workers);
  for (const { session } of workers) expect(await session.prompt()).toContain('CONFLICT');
}

describe('a commit hook that parks unstaged changes', () => {
  /** As pre-commit does. It waits with the changes out of the tree until the test lets it go on. */
  function installHook(repo: Checkout) {
    repo.write(
      '.git/hooks/pre-commit',
      `#!/bin/sh
      git diff --binary > ../parked.patch && git checkout -q -- . && touch ../parked
      for _ in $(seq 600); do [ -e ../go ] && break; sleep 0.05; done
      git apply ../parked.patch`,
    );
    chmodSync(repo.path('.git/hooks/pre-commit'), 0o755);
    return {
      parked: () => expect.poll(() => existsSync(repo.path('../parked'))).toBe(true),
      goOn: () => repo.write('../go', ''),
    };
  }

  it('moves no hold, and nobody hears a word', async () => {
    const { ana, bo } = await useLocalPair();
    await inConflict(ana, bo);
    const other = await ana.machine.session(ana.repo);
    await other.edit(DB, lines({ 1: 'other' }));
    const hook = installHook(ana.repo);
    const commit = other.shell(`git add ${DB} && git commit -qm Other`);
    await hook.parked();
    await settle(ana, bo);
    expect([await ana.session.prompt(), await bo.session.prompt()]).toEqual(['', '']);
    hook.goOn();
    expect((await commit).code).toBe(0);
    await settle(ana, bo);
    expect([await heldBy(ana, ana.session), await heldBy(ana, other)]).toEqual([[AUTH], [DB]]);
    expect([await ana.session.prompt(), await bo.session.prompt()]).toEqual(['', '']);
  });

  it('that takes minutes is told, and taken back when the edit returns', async () => {
    const ana = await useLocalWorld().worker('ana');
    await ana.session.edit(AUTH, lines({ 40: 'mine' }));
    const other = await ana.machine.session(ana.repo);
    const hook = installHook(ana.repo);
    const commit = other.shell('git commit -q --allow-empty -m Other');
    await hook.parked();
    await settle(ana);
    await ana.machine.clock.skip(3 * MINUTE);
    await settle(ana);
    expect(await ana.session.prompt()).toContain(`VANISHED "${AUTH}"`);
    hook.goOn();
    await commit;
    expect([await heldBy(ana, ana.session), await heldBy(ana, other)]).toEqual([[AUTH], []]);
    expect(await ana.session.prompt()).toContain(`RETURNED "${AUTH}"`);
  });

  it('run by a person leaves nothing to hear afterwards', async () => {
    const ana = await useLocalWorld().worker('ana');
    await ana.session.edit(AUTH, lines({ 40: 'mine' }));
    await settle(ana);
    ana.repo.git('checkout', '--', '.');
    expect(await heldBy(ana, ana.session)).toEqual([]);
    ana.repo.write(AUTH, lines({ 40: 'mine' }));
    expect(await heldBy(ana, ana.session)).toEqual([AUTH]);
    expect(await ana.session.prompt()).toBe('');
  });
});

it.each([
  ['stashed and popped', 'git stash', 'git merge origin/main && git stash pop'],
  [
    'popped and formatted',
    'git stash',
    `git merge origin/main && git stash pop && sed -i.old s/mine/Mine/ ${AUTH} && rm ${AUTH}.old`,
  ],
  [
    'left and rebased',
    'git commit -am Mine && git switch main',
    'git switch task && git rebase origin/main',
  ],
  [
    'cherry-picked',
    'git commit -am Mine && git switch -c next origin/main',
    'git cherry-pick task',
  ],
])('gives a session its change back on a newer file: %s', async (_, away, back) => {
  const { world, origin, worker } = useLocalWorld();
  const ana = await worker('ana');
  const byHand = (script) =>
    runSync('sh', ['-c', script], { cwd: ana.repo.root, env: ana.repo.env });
  await ana.session.shell('git switch -qc task');
  await ana.session.edit(AUTH, lines({ 40: 'mine' }));
  push(outsider(world, origin), 'main', { [AUTH]: lines({ 80: 'main' }) });
  ana.repo.git('fetch', '-q');
  await settle(ana);
  expect(byHand(away)).toMatchObject({ code: 0 });
  expect(await heldBy(ana, ana.session)).toEqual([]);
  expect(byHand(back)).toMatchObject({ code: 0 });
  expect(await heldBy(ana, ana.session)).toEqual([AUTH]);
});

describe('a linked worktree', () => {
  async function useLinked() {
    const { ana: main, bo } = await useLocalPair();
    const repo = main.repo.worktree('task');
    const ana = { machine: main.machine, repo, session: await main.machine.session(repo) };
    await inConflict(ana, bo);
    return { main, ana, bo };
  }

  it.each(['while watched', 'while the daemon is down'])(
    'that is moved %s keeps its holds',
    async (when) => {
      const { main, ana, bo } = await useLinked();
      const moved = new Checkout(`${ana.repo.root}-moved`, ana.repo.env);
      const move = () => main.repo.git('worktree', 'move', ana.repo.root, moved.root);
      if (when === 'while watched') move();
      else await ana.machine.restart({ meanwhile: move });
      await settle({ ...ana, repo: moved }, bo);
      expect(await heldBy({ ...ana, repo: moved }, ana.session)).toEqual([AUTH]);
      expect([await ana.session.prompt(), await bo.session.prompt()]).toEqual(['', '']);
      moved.git('checkout', '.');
      await settle({ ...ana, repo: moved }, bo);
      expect(await bo.session.prompt()).toContain('ana reverted the change');
    },
  );

  it('that another session removes and adds again is told to both sides as it was', async () => {
    const { main, ana, bo } = await useLinked();
    await ana.session.edit(DB, lines({ 1: 'committed' }));
    await ana.session.shell(`git commit -qm Kept ${DB}`);
    await settle(ana);
    await ana.machine.clock.skip(MINUTE / 10);
    await main.session.shell(
      `git worktree remove --force ${ana.repo.root} && git worktree add -q ${ana.repo.root} task`,
    );
    await settle(main, ana, bo);
    expect(await ana.session.prompt()).toContain(
      `VANISHED "${AUTH}": someone else removed the worktree`,
    );
    bo.repo.git('fetch', '-q');
    await settle(bo);
    expect(await bo.session.prompt()).toContain(
      `CLEARED "${AUTH}": the worktree of ana was removed.`,
    );
    expect(await heldBy(ana, ana.session)).toEqual([DB]);
  });
});

it.each(['merge -q --ff-only second', 'merge -q --no-ff second', 'cherry-pick -x second'])(
  'a hold that landed by %s returns when main is reset',
  async (landing) => {
    const { first, second } = await useLocalWorktrees();
    await second.session.edit(AUTH, lines({ 40: 'mine' }));
    await second.session.shell('git commit -qam Mine');
    expect(await heldBy(second, second.session)).toEqual([AUTH]);
    await first.session.shell(`git ${landing}`);
    expect(await heldBy(second, second.session)).toEqual([]);
    await first.session.shell('git reset -q --hard origin/main');
    expect(await heldBy(second, second.session)).toEqual([AUTH]);
  },
);

it('a flood of files cuts none that an edit tool wrote or that is in a finding, and is told', async () => {
  const { ana, bo } = await useLocalPair();
  await ana.session.edit('src/new.ts', 'ana\n');
  await ana.session.edit('src/alone.ts', 'ana\n');
  await ana.session.shell('echo ana > src/shell.ts');
  await bo.session.shell('echo bo | tee src/new.ts > src/shell.ts');
  await settle(ana, bo);
  for (const { session } of [ana, bo]) expect(await session.prompt()).toContain('2 overlaps');
  await ana.session.shell(`mkdir out; cd out; seq ${LIMITS.filesPerHolder + 100} | xargs touch`);
  await expect
    .poll(async () => (await heldBy(ana, ana.session)).length, { interval: 1_000 })
    .toBe(LIMITS.filesPerHolder);
  await settle(ana, bo);
  expect((await heldBy(ana, ana.session)).slice(-3)).toEqual([
    'src/alone.ts',
    'src/new.ts',
    'src/shell.ts',
  ]);
  for (const { session } of [ana, bo]) {
    const heard = await session.prompt();
    expect(heard).toContain('hold more files than Runi lists');
    expect(heard).not.toContain('CLEARED');
  }
});

it('of too many sessions, those with files are shared, and status says so', async () => {
  const { ana, bo } = await useLocalPair();
  const idle = Array.from(
    { length: LIMITS.holdersPerMachine },
    () => new LocalSession(ana.machine, ana.repo),
  );
  await Promise.all(idle.map((session) => session.hook('SessionStart', { source: 'startup' })));
  await (await ana.machine.session(ana.repo)).edit(AUTH, lines({ 40: 'last' }));
  await bo.session.edit(AUTH, lines({ 40: 'bo' }));
  await settle(ana, bo);
  expect(await bo.session.prompt()).toContain('CONFLICT');
  expect((await ana.machine.status(ana.repo)).problems).toMatchObject([
    { message: expect.stringContaining('teammates see only 500') },
  ]);
});

it.each(['true', 'git add -A', 'git add -A && git commit -qm Link'])(
  'the files of a directory that a link replaces are held as deleted, after %s',
  async (then) => {
    const { first, second } = await useLocalWorktrees();
    await first.session.edit(AUTH, lines({ 40: 'edited' }));
    await second.session.shell(`mv src ../shared && ln -s ../shared src && ${then}`);
    await expect
      .poll(() => heldBy(second, second.session))
      .toEqual(expect.arrayContaining(['src', AUTH, DB]));
    expect(await first.session.prompt()).toMatch(/CONFLICT "src\/auth.ts".*deleted/);
  },
);

describe('two subagents of one session', () => {
  async function write(
    { session }: LocalWorker,
    agent_id: string,
    repo: Checkout,
    content: string,
  ) {
    const call = { agent_id, tool_name: 'Write', tool_input: { file_path: repo.path(AUTH) } };
    await session.hook('PreToolUse', call);
    repo.write(AUTH, content);
    await session.hook('PostToolUse', call);
  }

  it('that write one line in two worktrees are both named', async () => {
    const ana = await useLocalWorld().worker('ana');
    for (const name of ['one', 'two'])
      await write(ana, name, ana.repo.worktree(name), lines({ 40: name }));
    await settle(ana);
    const heard = await ana.session.prompt();
    for (const name of ['CONFLICT', '"api-one"', '"api-two"']) expect(heard).toContain(name);
  });

  it('that write one line in one checkout are named to their parent', async () => {
    const ana = await useLocalWorld().worker('ana');
    await write(ana, 'one', ana.repo, lines({ 40: 'one' }));
    await settle(ana);
    await write(ana, 'two', ana.repo, lines({ 40: 'one', 41: 'two', 90: 'two' }));
    await settle(ana);
    expect(await ana.session.prompt()).toBe('');
    await write(ana, 'one', ana.repo, lines({ 40: 'one', 41: 'two', 90: 'one' }));
    await settle(ana);
    expect(await ana.session.prompt()).toContain(
      `SUBAGENTS "${AUTH}": your subagent "one" overwrote lines that your subagent "two" wrote`,
    );
  });
});

describe('on a volume that folds names', () => {
  it('a file that a tool spells otherwise is held under git’s name', async () => {
    const ana = await useLocalWorld().worker('ana');
    ana.repo.git('config', 'core.ignorecase', 'true');
    // Where the disk does not fold, a hard link stands in for the second spelling.
    if (!existsSync(ana.repo.path('src/AUTH.ts')))
      linkSync(ana.repo.path(AUTH), ana.repo.path('src/AUTH.ts'));
    await settle(ana);
    await ana.session.edit('src/AUTH.ts', lines({ 40: 'mine' }));
    expect(await heldBy(ana, ana.session)).toEqual([AUTH]);
  });

  it.each([
    ['true', 'docs/Setup.md', 'docs/setup.md', /SAME-FILE.*one file on a disk that ignores case/],
    ['false', 'docs/Setup.md', 'docs/setup.md', /^$/],
    ['true', 'caf\u00e9.md', 'cafe\u0301.md', /SAME-FILE "cafe\u0301.md"/],
  ])('with ignorecase %s, %s and %s', async (ignoreCase, one, other, heard) => {
    const { first, second } = await useLocalWorktrees();
    first.repo.git('config', 'core.ignorecase', ignoreCase);
    await first.session.edit(one, 'first\n');
    await second.session.edit(other, 'second\n');
    await settle(first);
    expect(await second.session.prompt()).toMatch(heard);
  });
});

describe('in a shared checkout', () => {
  it.each([
    ['a whole-file write from an old copy', { 90: 'other' }, true],
    ['other text on the same line', { 40: 'other' }, true],
    ['an edit beside it', { 40: 'mine', 41: 'other' }, false],
  ])('%s erases an edit: %j, %s', async (_, theirs, isErased) => {
    const ana = await useLocalWorld().worker('ana');
    await ana.session.edit(AUTH, lines({ 40: 'mine' }));
    await settle(ana);
    const other = await ana.machine.session(ana.repo);
    await other.edit(AUTH, lines(theirs));
    await settle(ana);
    const heard = await ana.session.prompt();
    expect(heard).toContain('SAME-CHECKOUT');
    expect(heard.includes(`VANISHED "${AUTH}": someone else overwrote your edit`)).toBe(isErased);
    expect(await other.prompt()).not.toContain('VANISHED');
  });

  it.each([
    ['git switch -qf other', 'reverted your edit'],
    ['git stash -q && git switch -q other', 'stashed your edit'],
    ['git switch -qc side && git commit -qam Side && git switch -q -', 'committed your edit on'],
  ])('an edit is not lost in silence by: %s', async (command, told) => {
    const ana = await useLocalWorld().worker('ana');
    ana.repo.git('branch', 'other');
    await ana.session.edit(AUTH, lines({ 40: 'mine' }));
    await settle(ana);
    const other = await ana.machine.session(ana.repo);
    await other.shell(command);
    await settle(ana);
    expect(await ana.session.prompt()).toContain(`VANISHED "${AUTH}": someone else ${told}`);
    expect(await other.prompt()).toBe('');
  });

  it('a formatter that rewrites the line erases nothing', async () => {
    const ana = await useLocalWorld().worker('ana');
    await ana.session.edit(AUTH, lines({ 40: 'mine' }));
    await settle(ana);
    ana.repo.write(AUTH, lines({ 40: 'mine;' }));
    await settle(ana);
    expect(await ana.session.prompt()).not.toContain('VANISHED');
  });
});

it('two live processes that resume one id are two holders, and one that follows a dead one is not', async () => {
  const { first, second, machine } = await useLocalWorktrees();
  const resume = async (repo: Checkout) => {
    const session = new LocalSession(machine, repo, first.session.id);
    await session.hook('SessionStart', { source: 'resume' });
    return session;
  };
  const twin = await resume(first.repo);
  await first.session.edit(AUTH, lines({ 40: 'first' }));
  await twin.edit(DB, lines({ 40: 'twin' }));
  expect([await heldBy(second, first.session), await heldBy(second, twin)]).toEqual([[AUTH], [DB]]);
  twin.kill();
  const third = await resume(first.repo);
  expect([await heldBy(second, first.session), await heldBy(second, third)]).toEqual([
    [AUTH],
    [DB],
  ]);
});

it('status and doctor name a changed submodule until it is tracked, and then it is covered', async () => {
  const { world, worker } = useLocalWorld();
  const { machine, repo, session } = await worker('ana');
  const library = world.origin(undefined, 'lib');
  repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library, 'lib');
  const problems = async () => [
    ...(await machine.status(repo)).problems,
    ...(await inspect(homeOf(machine.home), repo.root)).problems,
  ];
  expect(await problems()).toEqual([]);
  await session.edit(`lib/${AUTH}`, lines({ 1: 'first' }));
  const unseen = { message: expect.stringContaining('submodule "lib"') };
  expect(await problems()).toMatchObject([unseen, unseen]);
  await machine.call('track', { cwd: repo.path('lib') });
  expect(await problems()).toEqual([]);
  await session.edit(`lib/${DB}`, lines({ 1: 'first' }));
  await (await machine.session(repo)).edit(`lib/${DB}`, lines({ 1: 'first', 9: 'second' }));
  expect(await session.prompt()).toContain(`SAME-CHECKOUT "${DB}"`);
});

it("a tracked submodule's copy in another worktree is compared too", async () => {
  const { world, worker } = useLocalWorld();
  const { machine, repo } = await worker('ana');
  const submodule = ['-c', 'protocol.file.allow=always', 'submodule', '-q'];
  repo.git(...submodule, 'add', world.origin(undefined, 'lib'), 'lib');
  repo.commit();
  const other = repo.worktree('other');
  other.git(...submodule, 'update', '--init');
  for (const one of [repo, other]) one.write(`lib/${AUTH}`, lines({ 1: one.root }));
  await machine.call('track', { cwd: repo.path('lib') });
  await machine.status(repo);
  const { findings } = await machine.call('check', { cwd: repo.path('lib') });
  expect(findings).toMatchObject([{ kind: 'conflict', path: AUTH }]);
});

it.each(['with a remote', 'without one'])(
  'a clone of a checkout %s is the same repository',
  async (kind) => {
    const { origin, machine: make } = useLocalWorld();
    const machine = make('ana');
    const repo = machine.clone(origin);
    if (kind === 'without one') repo.git('remote', 'remove', 'origin');
    await machine.call('track', { cwd: repo.root });
    const workerIn = async (repo: Checkout) => ({
      machine,
      repo,
      session: await machine.session(repo),
    });
    await inConflict(await workerIn(repo), await workerIn(machine.clone('./api', 'task1')));
  },
);

it('a bare clone with worktrees beside it has a gap until its fetch brings branches', async () => {
  const { origin, machine: make } = useLocalWorld();
  const machine = make('ana');
  const at = (path: string) => new Checkout(`${machine.home}/${path}`, machine.env);
  at('.').git('clone', '-q', '--bare', origin, 'project/.git');
  for (const name of ['one', 'two']) at('project').git('worktree', 'add', '-q', name);
  await machine.call('track', { cwd: at('project/one').root });
  const workerIn = async (repo: Checkout) => ({
    machine,
    repo,
    session: await machine.session(repo),
  });
  const worker = await workerIn(at('project/one'));
  await inConflict(worker, await workerIn(at('project/two')));
  const [gap, ...others] = (await machine.status(at('project/one'))).problems;
  expect([gap.message, ...others]).toEqual([expect.stringContaining('updates no branch')]);
  const { notes } = await syncIn(worker, { fetch: true });
  expect(notes).toEqual([`${gap.message} ${gap.fix}`]);
  await worker.session.shell(gap.fix);
  expect((await machine.status(at('project/one'))).problems).toEqual([]);
});

it.for([
  ['redone it is not told', { 40: 'mine' }, ''],
  ['made another is told', { 60: 'other' }, expect.stringContaining('VANISHED')],
])('a session whose edit was reverted, and that has %s', async ([, next, told]) => {
  const ana = await useLocalWorld().worker('ana');
  await ana.session.edit(AUTH, lines({ 40: 'mine' }));
  await settle(ana);
  await (await ana.machine.session(ana.repo)).shell(`git restore ${AUTH}`);
  await settle(ana);
  await ana.session.edit(AUTH, lines(next));
  await settle(ana);
  expect(await ana.session.prompt()).toEqual(told);
});
