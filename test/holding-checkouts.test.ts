import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Checkout } from './support/checkout.js';
import { heldBy } from './support/holding.js';
import { useLocalWorld } from './support/in-process.js';
import { scratchEnvironment } from './support/run.js';
import { Tap } from './support/tap.js';
import { useWorld } from './support/use-world.js';

const FILE = 'src/db.ts';

it('works in every kind of checkout, and never contacts the remote', async () => {
  const { origin, ...local } = useLocalWorld();
  const machine = local.machine('ana');
  const at = (name: string) => new Checkout(join(machine.home, name), machine.env);
  const url = `file://${origin}`;
  const clone = (name: string, options: string[], ...command: string[]) => {
    at('.').git('clone', '-q', ...options, url, name);
    if (command.length > 0) at(name).git(...command);
    return at(name);
  };
  new Checkout(origin, machine.env).git('config', 'uploadpack.allowFilter', 'true');
  at('.').git('init', '-q', 'unborn');
  const parent = clone(
    'parent',
    [],
    '-c',
    'protocol.file.allow=always',
    'submodule',
    'add',
    '-q',
    url,
    'lib',
  );
  const checkouts = [
    at('unborn'),
    clone('detached', [], 'checkout', '-q', '--detach'),
    clone('shallow', ['--depth=1']),
    clone('partial', ['--filter=blob:none', '--sparse'], 'sparse-checkout', 'set', 'src'),
    clone('alone', [], 'remote', 'remove', 'origin'),
    clone('headless', [], 'remote', 'set-head', 'origin', '-d'),
    parent,
    at('parent/lib'),
  ];
  const contacted = at('contacted').root;
  // The daemon's git has the world's home.
  new Checkout(local.world.root, scratchEnvironment(local.world.root)).git(
    'config',
    '--global',
    'remote.origin.uploadpack',
    `touch ${contacted}; git-upload-pack`,
  );

  for (const repo of checkouts) {
    await machine.call('track', { cwd: repo.root });
    const session = await machine.session(repo);
    await session.edit(FILE, 'edited\n');
    await session.shell('echo x > made');
    await expect
      .poll(async () => heldBy(await machine.status(repo)), { message: repo.root })
      .toEqual({ claude: [FILE, 'made'].sort() });
    await session.end();
  }
  expect(existsSync(contacted)).toBe(false);
  new Checkout(parent.root, scratchEnvironment(local.world.root)).git('fetch', '-q');
  expect(existsSync(contacted)).toBe(true);
});

it('takes an alias, a URL with a token and a fork for one repository, and keeps no token', async () => {
  const world = useWorld();
  const origin = world.origin();
  const relay = await world.relay();
  const tap = await Tap.open(relay.url);
  const remotes = {
    ana: { origin: 'https://ana:s3cr3t-t0ken@example.com/acme/api' },
    bo: { origin: 'git@work-alias:acme/api.git' },
    cy: { origin: 'git@example.com:cy/api-fork.git', upstream: 'https://example.com/Acme/api.git' },
  };
  const members = [];
  for (const [name, urls] of Object.entries(remotes)) {
    const machine = world.machine(name);
    const repo = machine.clone(origin);
    for (const [remote, url] of Object.entries(urls))
      repo.git('config', `remote.${remote}.url`, url);
    await machine.call('join', { link: relay.invite(name, { url: tap.url }) });
    if (name === 'ana') await machine.call('track', { cwd: repo.root });
    await expect.poll(async () => (await machine.status(repo)).repository.tracked).toBe(true);
    await (await machine.session(repo)).edit(FILE, `${name}\n`);
    members.push({ machine, repo });
  }
  const [{ machine, repo }] = members;
  const holders = async () =>
    (await machine.status(repo)).sessions.filter(({ files }) => files.length > 0);
  await expect.poll(holders).toHaveLength(3);

  const stored = [join(machine.home, '.runi'), join(world.root, 'relay')].flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .map((name) => join(folder, name))
      .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile())
      .map((path) => readFileSync(path, 'latin1')),
  );
  const everything = [
    ...stored,
    tap.recording,
    relay.output,
    JSON.stringify(await machine.status(repo)),
  ].join();
  expect(everything).toContain('acme/api');
  expect(everything).not.toContain('s3cr3t');
  tap.close();
});
