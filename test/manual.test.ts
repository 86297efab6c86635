/** Each page's commands, in their order. Only the example's host, link and session are replaced, by real ones. */
import { once } from 'node:events';
import { mkdirSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { expect, it } from 'vitest';
import { commandsIn, INSTALL } from './support/manual.js';
import { makeCertificate } from './support/relay/certificate.js';
import { CLI, run } from './support/run.js';
import { useWorld } from './support/use-world.js';
import { freePort } from './support/world.js';

const FILES = {
  'README.md': '# api\n',
  'src/auth.ts': 'export {};\n',
  'package.json': '{ "scripts": { "test": "test -f README.md" } }\n',
};

const isInstall = ({ line }) => Object.values(INSTALL).includes(line);
/** `agents.md` shows what setup writes, and `adding-…` are for work on Runi itself. */
const PAGES = ['README.md', ...readdirSync('docs').map((name) => `docs/${name}`)]
  .filter((page) => page.endsWith('.md') && !/^docs\/(agents|adding-)/.test(page))
  .filter((page) => !commandsIn(page).every(isInstall));

/** Ana is on a branch that main has moved past. On the pages that begin before a team, she is in none. */
async function sceneFor(page: string) {
  const world = useWorld();
  const origin = world.origin(FILES);
  const relay = await world.relay();
  const machine = world.machine('ana');
  const repo = machine.clone(origin);
  const link = relay.invite('ana');
  let session = '';
  await machine.call('track', { cwd: repo.root });
  if (/claims|privacy/.test(page)) {
    await machine.call('join', { link });
    await machine.call('track', { cwd: repo.root });
    const bo = await world.member('bo', relay.invite('bo'), origin);
    await (await bo.machine.session(bo.repo)).edit('src/auth.ts', 'export const token = 1;\n');
    await expect.poll(async () => (await machine.status(repo)).sessions).toHaveLength(1);
    session = (await machine.status(repo)).sessions[0].id;
  }
  if (!page.includes('getting-started')) {
    repo.git('branch', 'billing');
    repo.git('branch', 'mine');
    repo.write('landed.txt', 'landed\n');
    repo.commit();
    repo.git('push', '-q');
    repo.git('switch', '-q', 'billing');
    repo.write('billing.txt', 'billing\n');
    repo.commit();
    repo.git('switch', '-q', 'mine');
  }
  if (page.includes('sync')) {
    const other = repo.worktree('other');
    await (await machine.session(other)).edit('src/auth.ts', 'export const token = 1;\n');
    await expect.poll(async () => (await machine.status(repo)).sessions).toHaveLength(1);
    session = (await machine.status(repo)).sessions[0].id;
  }
  if (page.includes('relay')) {
    const { cert, key } = makeCertificate(world.root);
    renameSync(cert, repo.path('chain.pem'));
    renameSync(key, repo.path('key.pem'));
  }
  const bin = join(world.root, 'bin');
  mkdirSync(bin);
  writeFileSync(join(bin, 'runi'), `#!/bin/sh\nexec node '${CLI}' "$@"\n`, { mode: 0o755 });
  const env = {
    ...machine.env,
    PATH: bin + delimiter + machine.env.PATH,
    RUNI_RELAY_PORT: String(await freePort()),
    RUNI_INVITE: relay.invite('ci'),
  };
  return { world, root: repo.root, env, link, session };
}

it.each(PAGES)('runs the commands of %s', { timeout: 120_000 }, async (page) => {
  const { world, root, env, link, session } = await sceneFor(page);
  let cwd = root;
  for (const { line, code } of commandsIn(page).filter((one) => !isInstall(one))) {
    const typed = line
      .replace(/LINK|'wss:\/\/relay.example.com#CODE'/, `'${link}'`)
      .replace(/relay\.example\.com|0\.0\.0\.0/, '127.0.0.1')
      .replace('k3f9q2', session);
    if (typed.startsWith('cd ')) cwd = resolve(cwd, typed.slice(3));
    else if (/^runi (relay serve|demo --app)/.test(typed)) {
      let printed = '';
      const child = world.spawn('sh', ['-c', `cd '${cwd}' && exec ${typed}`], env);
      child.stdout.on('data', (chunk) => (printed += chunk));
      await expect.poll(() => printed, { timeout: 60_000 }).toMatch(/"listening"|http:\/\//);
      child.kill('SIGINT');
      await once(child, 'exit');
    } else {
      const here = line.includes('$RUNI_INVITE') ? world.machine('container').env : {};
      const outcome = await run('sh', ['-c', typed], {
        cwd,
        env: { ...env, ...here, PATH: env.PATH },
      });
      expect(outcome.code, `${line}\n${outcome.stdout}${outcome.stderr}`).toBe(code);
    }
  }
});
