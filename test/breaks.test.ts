import { expect, onTestFinished, test } from 'vitest';
import { TIMING } from '../shared/timing.js';
import { syncIn } from './support/actions.js';
import { type LocalWorker, settle, useLocalPair } from './support/in-process.js';
import { Tap } from './support/tap.js';
import { useWorld } from './support/use-world.js';

const PARSE = 'export function parseToken(text: string) {\n  return text.trim();\n}\n';
const SIGN = 'export function signToken(text: string) {\n  return text;\n}\n';
const AUTH = `${PARSE}\n${SIGN}`;
const RENAMED = AUTH.replace('parseToken', 'readToken');
const CALLER = "import { parseToken } from './auth.js';\n\nexport const user = parseToken('a');\n";
const FILES = { 'src/auth.ts': AUTH, 'README.md': '# api\n' };

const status = ({ machine, repo }: LocalWorker) => machine.status(repo);
const check = ({ machine, repo }: LocalWorker) => machine.call('check', { cwd: repo.root });

async function useBrokenPair(files: Record<string, string> = FILES, auth = RENAMED) {
  const pair = await useLocalPair(files);
  await pair.ana.session.shell('git switch -qc fix-login');
  await pair.bo.session.shell('git switch -qc api');
  await pair.bo.session.edit('src/api.ts', CALLER);
  await pair.ana.session.prompt();
  await pair.ana.session.edit('src/auth.ts', auth);
  await settle(pair.ana, pair.bo);
  return pair;
}

test('both sides hear of a rename against a new call, and a third learns no name', async () => {
  const { ana, bo, worker, relay } = await useBrokenPair();
  const found = { kind: 'breaks', reason: 'removed', path: 'src/auth.ts', otherPath: 'src/api.ts' };
  for (const side of [ana, bo]) {
    expect((await status(side)).overlaps).toMatchObject([{ ...found, symbol: 'parseToken' }]);
    expect(await check(side)).toMatchObject({ ok: false, findings: [{ kind: 'breaks' }] });
  }
  expect(await bo.session.prompt()).toContain(
    'BREAKS "src/api.ts" line 3 calls parseToken, which ana (claude, "fix-login") removed from "src/auth.ts".',
  );
  expect(await ana.session.prompt()).toContain(
    'BREAKS "src/auth.ts": in the work of bo (claude, "api"), "src/api.ts" line 3 calls parseToken, which you replaced with readToken in "src/auth.ts".',
  );

  const why = await bo.machine.call('why', { cwd: bo.repo.root, path: 'src/api.ts' });
  expect(why.others).toMatchObject([{ member: 'ana', kind: 'breaks', symbol: 'parseToken' }]);
  const report = await bo.machine.call('report', { cwd: bo.repo.root });
  expect(report.rows).toMatchObject([{ kind: 'breaks' }]);
  expect(await bo.machine.call('plan', { cwd: bo.repo.root })).toMatchObject({
    order: [{ clean: true }, { clean: false }],
  });

  const cy = await worker('cy', await relay.invite('cy'));
  await settle(ana, bo, cy);
  expect((await status(cy)).overlaps).toMatchObject([found]);
  expect(JSON.stringify(await status(cy))).not.toContain('parseToken');
});

test('a syntax error, a restart or the lines switch clears nothing, and an alias does', async () => {
  const { ana, bo } = await useBrokenPair();
  expect(await bo.session.prompt()).toContain('BREAKS');
  const after = async (change: Promise<unknown>) => {
    await change;
    await settle(ana, bo);
    return bo.session.prompt();
  };
  expect(await after(ana.session.edit('src/auth.ts', `${RENAMED}function (`))).toBe('');
  expect((await status(bo)).overlaps).toMatchObject([{ kind: 'breaks' }]);
  await ana.machine.restart();
  expect(await after(ana.machine.call('health', {}))).toBe('');
  await after(ana.session.edit('src/auth.ts', RENAMED));
  expect(await after(ana.machine.call('share', { cwd: ana.repo.root, lines: false }))).toBe('');
  expect((await status(bo)).overlaps).toEqual([]);
  await ana.machine.call('share', { cwd: ana.repo.root, lines: true });
  const aliased = `${RENAMED}export { readToken as parseToken };\n`;
  expect(await after(ana.session.edit('src/auth.ts', aliased))).toContain('CLEARED "src/api.ts"');
});

test('a definition on its way to another file is never told', async () => {
  const { ana, bo } = await useBrokenPair({ ...FILES, 'src/old.ts': CALLER }, SIGN);
  bo.machine.clock.skip(2 * TIMING.removalSettles);
  expect(await bo.session.prompt()).toBe('');
  for (const [path, text] of [
    ['src/token.ts', PARSE],
    ['src/auth.ts', `export { parseToken } from './token.js';\n${SIGN}`],
  ]) {
    await ana.session.edit(path, text);
    await settle(ana, bo);
    expect(await bo.session.prompt()).toBe('');
  }
  await ana.session.hook('Stop');
  await settle(ana, bo);
  expect(await bo.session.prompt()).toBe('');
  expect(await ana.session.prompt()).toBe('');
});

test.each(['the turn ends', 'time passes'])('a plain removal is told once %s', async (how) => {
  const { ana, bo } = await useBrokenPair(FILES, SIGN);
  expect((await check(bo)).ok).toBe(false);
  if (how === 'the turn ends') await ana.session.hook('Stop');
  else bo.machine.clock.skip(TIMING.removalSettles + 1_000);
  await settle(ana, bo);
  expect(await bo.session.prompt()).toContain('BREAKS');
});

test('it follows the work to a pushed branch and on to main', async () => {
  const { ana, bo } = await useBrokenPair();
  expect(await bo.session.prompt()).toContain('BREAKS');
  const sources = async () => {
    await settle(ana, bo);
    const { forecast } = await status(bo);
    return forecast.map(({ kind, symbol, sides }) => `${kind} ${symbol} ${sides[0].source}`);
  };
  ana.repo.commit();
  await ana.session.end();
  expect(await sources()).toEqual(['breaks parseToken unmerged']);

  ana.repo.git('push', '-q', 'origin', 'fix-login');
  await ana.machine.call('pause', { paused: true });
  bo.repo.git('fetch', '-q');
  await expect.poll(sources).toEqual(['breaks parseToken pushed']);

  ana.repo.git('push', '-q', 'origin', 'fix-login:main');
  bo.repo.git('fetch', '-q');
  await expect.poll(sources).toEqual(['breaks parseToken integration']);
  const told = await bo.session.prompt();
  expect(told).toContain('which the integration branch ("main") replaced with readToken in');
  expect(told).not.toContain('CLEARED');

  await bo.session.shell('git merge -q origin/main');
  expect(await sources()).toEqual(['breaks parseToken integration']);
  expect(await bo.session.prompt()).toBe('');
  bo.repo.commit();
  await bo.machine.restart();
  expect((await check(bo)).findings).toMatchObject([{ kind: 'breaks', symbol: 'parseToken' }]);
  await bo.session.edit('src/api.ts', CALLER.replaceAll('parseToken', 'readToken'));
  await settle(bo);
  expect(await bo.session.prompt()).toContain('CLEARED "src/api.ts"');
});

test.each(['git merge -q origin/main', 'git commit -qam rename; git rebase -q origin/main'])(
  'a rename stands against the use that came with: %s',
  async (command) => {
    const { ana, bo } = await useBrokenPair();
    await bo.session.shell('git add .; git commit -qm api; git push -q origin api:main');
    await ana.session.shell('git fetch -q');
    await settle(ana, bo);
    expect(await ana.session.prompt()).toContain('BREAKS');

    await ana.session.shell(command);
    await settle(ana, bo);
    expect(await ana.session.prompt()).toBe('');
    await ana.machine.restart();
    const advice = expect.stringContaining('That use is in your branch now');
    expect((await check(ana)).findings).toMatchObject([
      { kind: 'breaks', symbol: 'parseToken', advice },
    ]);
    await ana.session.edit('src/api.ts', CALLER.replaceAll('parseToken', 'readToken'));
    expect(await check(ana)).toMatchObject({ ok: true, findings: [] });
  },
);

test('a rename that has yet to reach an older use is no finding, also after a merge', async () => {
  const { ana, bo } = await useLocalPair({ ...FILES, 'src/api.ts': CALLER });
  await bo.session.edit('src/api.ts', `// The API\n${CALLER}`);
  await bo.session.shell('git commit -qam comment; git push -q origin main');
  await ana.session.shell('git pull -q');
  await ana.session.edit('src/auth.ts', RENAMED);
  expect(await check(ana)).toMatchObject({ ok: true, findings: [] });
});

test.each([
  ['bo', 'git merge -q --no-edit origin/fix-login'],
  ['ana', 'git rebase -q origin/api'],
  ['bo', 'a sync'],
])('a break stands once %s builds on the other side by %s', async (name, command) => {
  const pair = await useBrokenPair();
  const { ana, bo } = pair;
  const upper = pair[name];
  for (const { session } of [ana, bo])
    await session.shell('git add .; git commit -qm work; git push -q origin HEAD');
  await upper.session.shell('git fetch -q');
  await settle(ana, bo);
  expect(await upper.session.prompt()).toContain('BREAKS');

  if (command === 'a sync') await syncIn(upper, { onto: 'fix-login' });
  else await upper.session.shell(command);
  await settle(ana, bo);
  const advice = expect.stringContaining('is in your branch now');
  expect((await check(upper)).findings).toMatchObject([{ kind: 'breaks', advice }]);
  expect(await upper.session.prompt()).not.toContain('CLEARED');
  await upper.session.edit('src/api.ts', CALLER.replaceAll('parseToken', 'readToken'));
  await settle(ana, bo);
  expect(await check(upper)).toMatchObject({ ok: true });
});

test('a break between two pushed branches names its symbol and both signatures', async () => {
  const { ana, bo } = await useLocalPair(FILES);
  await ana.machine.call('pause', { paused: true });
  const narrowed = AUTH.replace('(text: string)', '(\n  text: string,\n  key: string\n): string');
  for (const [branch, path, text] of [
    ['narrow', 'src/auth.ts', narrowed],
    ['call', 'src/api.ts', CALLER],
  ]) {
    ana.repo.git('switch', '-qc', branch, 'main');
    ana.repo.write(path, text);
    ana.repo.commit();
    ana.repo.git('push', '-q', 'origin', branch);
  }
  bo.repo.git('fetch', '-q');
  const signatures = ['(text: string)', '(text: string, key: string): string'];
  await expect
    .poll(async () => (await status(bo)).forecast)
    .toMatchObject([{ reason: 'signature', symbol: 'parseToken', signatures }]);
});

test('stacked branches are compared from the commit that they share', async () => {
  const { ana, bo } = await useLocalPair({ 'README.md': '# api\n' });
  ana.repo.git('switch', '-qc', 'lower');
  await ana.session.edit('src/auth.ts', AUTH);
  await ana.session.edit('src/old.ts', CALLER);
  ana.repo.commit();
  bo.repo.git('fetch', '-q', ana.repo.root, 'lower');
  bo.repo.git('switch', '-qc', 'upper', 'FETCH_HEAD');
  await ana.session.edit('src/auth.ts', RENAMED);
  await ana.session.edit('src/old.ts', CALLER.replaceAll('parseToken', 'readToken'));
  await bo.session.edit('src/api.ts', CALLER);
  const breaks = async () => {
    await settle(ana, bo);
    return (await check(bo)).findings.filter(({ kind }) => kind === 'breaks');
  };
  await expect.poll(breaks).toMatchObject([{ path: 'src/api.ts', symbol: 'parseToken' }]);
});

test('no hash points at a module that its user ignores', async () => {
  const { ana, bo } = await useBrokenPair();
  await bo.session.edit('.runi-ignore', 'src/auth.ts\n');
  await settle(ana, bo);
  await expect.poll(async () => (await status(ana)).overlaps).toEqual([]);
});

test('a conflict names the function in the reader’s own copy', async () => {
  const { ana, bo } = await useLocalPair(FILES);
  await ana.session.edit('src/auth.ts', AUTH.replace('trim', 'trimEnd'));
  await bo.session.edit('src/auth.ts', AUTH.replace('trim', 'trimStart'));
  await settle(ana, bo);
  expect(await bo.session.prompt()).toContain(
    'CONFLICT "src/auth.ts", your lines 2 in parseToken:',
  );
});

test('a wire tap finds no identifier', async () => {
  const world = useWorld();
  const source = (keyword: string) => `def quaggaCount(${keyword}=1):\n    pass\n`;
  const origin = world.origin({ ...FILES, 'zoo.py': source('okapiRate'), 'main.rs': '' });
  const relay = await world.relay();
  const tap = await Tap.open(relay.url);
  onTestFinished(() => tap.close());
  const join = async (name: string) => {
    const { machine, repo } = await world.member(
      name,
      relay.invite(name, { url: tap.url }),
      origin,
    );
    return { machine, repo, session: await machine.session(repo) };
  };
  const [ana, bo] = [await join('ana'), await join('bo')];

  await ana.session.edit('src/auth.ts', RENAMED);
  await ana.session.edit('zoo.py', source('tapirRate'));
  await bo.session.edit('src/api.ts', CALLER);
  await bo.session.edit('use.py', 'from zoo import quaggaCount\nquaggaCount(okapiRate=2)\n');
  const symbols = async () =>
    (await bo.machine.status(bo.repo)).overlaps.flatMap((one) => one.symbol ?? []);
  await expect.poll(symbols).toEqual(['parseToken', 'quaggaCount']);
  expect(tap.recording).toContain('"narrowed"');
  expect(tap.recording).not.toMatch(/parseToken|readToken|signToken|quagga|okapi|tapir/);

  const { stdout } = await ana.machine.runi(['doctor'], ana.repo.root);
  expect(stdout).toContain('Covered for breaks: Python, TypeScript.');
  expect(stdout).toContain('Compared by lines only: Rust.');
});
