/** The package as users get it. It builds in a copy, so that `dist/` stays put under other tests. */
import { execFile, execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { publint } from 'publint';
import { afterAll, expect, test } from 'vitest';
import { DIST, VERSION } from '../shared/node/install.js';
import { MINUTE } from '../shared/timing.js';
import { Checkout } from './support/checkout.js';
import { copyInstall } from './support/hooks.js';
import { INSTALL } from './support/manual.js';
import { run, scratchEnvironment } from './support/run.js';
import { World } from './support/world.js';

const TIMEOUT = 10 * MINUTE;
/** How npm reaches the caller's registry. */
const INHERITED =
  /^(npm_config_(registry|userconfig|cafile)|(https?|no)_proxy|NODE_EXTRA_CA_CERTS)$/i;

const world = new World();
afterAll(() => world.close());
const origin = world.origin();

const npmSetting = (name) =>
  execFileSync('npm', ['config', 'get', name], { encoding: 'utf8' }).trim();

/** Shares the caller's downloads, but keeps what npx installs apart. */
const cache = join(world.root, 'cache');
const downloads = join(npmSetting('cache'), '_cacache');
mkdirSync(cache);
if (existsSync(downloads)) symlinkSync(downloads, join(cache, '_cacache'), 'junction');

const NPM_ENV = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
  npm_config_userconfig: npmSetting('userconfig'),
  npm_config_cache: cache,
  npm_config_audit: 'false',
  npm_config_fund: 'false',
  npm_config_prefer_offline: 'true',
  npm_config_update_notifier: 'false',
};

async function runLong(command: string, args: string[], cwd: string, env) {
  const options = { cwd, env: { ...env, ...NPM_ENV }, timeout: TIMEOUT };
  return (await promisify(execFile)(command, args, options)).stdout;
}

function copySource(name: string): Checkout {
  const source = new Checkout(join(world.root, name), scratchEnvironment(world.root));
  const project = new Checkout(dirname(DIST), source.env);
  const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  for (const path of project.git('-c', 'safe.directory=*', ...listing).split('\0')) {
    const isSource = path !== '' && path !== 'node_modules' && existsSync(project.path(path));
    if (isSource) cpSync(project.path(path), source.path(path));
  }
  return source;
}

/** It warns, syncs and tries. */
async function expectToWork(runi: string, { env }, { root: cwd }) {
  expect((await run(runi, ['--version'], { cwd, env })).stdout.trim()).toBe(VERSION);
  const demo = await run(runi, ['demo'], { cwd, env });
  expect(demo, demo.stderr).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/CONFLICT.*Synced with.*CLEARED/s),
  });
  await run(runi, ['track'], { cwd, env });
  const trial = await run(runi, ['try', '--json', '--run', 'test -f README.md'], { cwd, env });
  expect(JSON.parse(trial.stdout), trial.stderr).toMatchObject({ result: 'passes', cached: false });
}

test('from a git URL, one command builds it and sets a machine up for good', {
  timeout: TIMEOUT,
}, async () => {
  const source = copySource('source');
  source.git('init', '-q', '-b', 'main');
  source.commit();
  const machine = world.machine('ana', { SHELL: '/bin/bash' });
  const repo = machine.clone(origin);
  const line = INSTALL.byNpx.replace('URL', pathToFileURL(source.root).href);
  const args = ['-c', `${line} --yes --agent claude`];

  const printed = await runLong('sh', args, repo.root, { ...machine.env, npm_config_yes: 'true' });

  rmSync(join(cache, '_npx'), { recursive: true });
  const lineForPath = printed.trim().split('\n').at(-1);
  const script = `${lineForPath} && . ~/.bash* && runi daemon restart >&2 && runi doctor`;
  const doctor = await run('bash', ['-c', script], { cwd: repo.root, env: machine.env });
  expect(doctor.stdout, doctor.stderr).toMatch(/is tracked.*Claude Code: the hook works/s);
  await expectToWork(join(machine.home, '.runi/bin/runi'), machine, repo);

  const imports = `import { analyzePathOverlap } from 'runi';
    console.log(analyzePathOverlap('src/*/foo.ts', 'src/bar/*.ts').witness);`;
  const options = { cwd: join(machine.home, '.runi/install'), env: machine.env };
  const imported = await run(process.execPath, ['--input-type=module', '-e', imports], options);
  expect(imported.stdout).toBe('src/bar/foo.ts\n');
});

test('from a clone, one command builds it and sets a repository up', {
  timeout: TIMEOUT,
}, async () => {
  const source = copySource('clone');
  const machine = world.machine('cloned');
  const repo = machine.clone(origin, 'src/api');

  await runLong(
    'sh',
    ['-c', `${INSTALL.fromClone} --yes --agent claude`],
    source.root,
    machine.env,
  );

  const doctor = await run(join(machine.home, '.runi/bin/runi'), ['doctor'], {
    cwd: repo.root,
    env: machine.env,
  });
  expect(doctor.stdout, doctor.stderr).toMatch(/is tracked.*Claude Code: the hook works/s);
});

test('from npm pack, it passes publint and runs as a global command', {
  timeout: TIMEOUT,
}, async () => {
  const source = copySource('built');
  cpSync(DIST, source.path('dist'), { recursive: true });
  // The test above has shown that it builds, which takes long.
  await runLong('npm', ['pkg', 'delete', 'scripts.prepare'], source.root, source.env);
  await runLong('npm', ['pack', '--pack-destination', world.root], source.root, source.env);
  const tarball = join(world.root, `runi-${VERSION}.tgz`);
  const pack = { tarball: new Uint8Array(readFileSync(tarball)).buffer };
  expect((await publint({ pack, level: 'warning' })).messages).toEqual([]);

  const prefix = join(world.root, 'global');
  await runLong(
    'npm',
    ['install', '--global', '--prefix', prefix, tarball],
    world.root,
    source.env,
  );

  const machine = world.machine('packed');
  await expectToWork(join(prefix, 'bin', 'runi'), machine, machine.clone(origin));
});

test('setup from a later build of the same version replaces the daemon, once', async () => {
  const machine = world.machine('upgraded');
  const pidOfDaemon = async () => (await machine.call('health', {})).pid;
  const before = await pidOfDaemon();
  const cli = copyInstall(world, VERSION);
  const options = { cwd: machine.home, env: machine.env };
  const setup = () => run(process.execPath, [cli, 'setup', '--yes'], options);

  await setup();
  const after = await pidOfDaemon();
  await setup();

  expect(after).not.toBe(before);
  expect(await pidOfDaemon()).toBe(after);
  expect(readFileSync(join(machine.home, '.runi/bin/runi'), 'utf8')).toContain(dirname(cli));
});
