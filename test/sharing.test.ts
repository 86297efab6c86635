import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import type { Checkout } from './support/checkout.js';
import { useLocalTeam } from './support/in-process.js';
import type { Machine } from './support/machine.js';
import { Tap } from './support/tap.js';
import { useWorld } from './support/use-world.js';
import { numberedLines } from './support/world.js';

const PROMPT = 'Replace the zebra cipher';

/** The other member's session, as the reader sees it. */
function seenBy(machine: Machine, repo: Checkout) {
  return expect.poll(async () => {
    const session = (await machine.status(repo)).sessions.find(({ own }) => !own);
    return session && { ...session.sharing, prompt: session.prompt };
  });
}

function filesUnder(directory: string): string {
  return readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'))
    .join();
}

it("shares a prompt's opening only while the switch is on", async () => {
  const { ana, bo } = await useLocalTeam();
  const session = await ana.machine.session(ana.repo);
  const seen = seenBy(bo.machine, bo.repo);
  await session.prompt('Typed while off');
  await seen.toEqual({ prompts: false, lines: true });
  await ana.machine.runi(['share', '--prompts', 'on']);
  await seen.toEqual({ prompts: true, lines: true });

  await session.prompt(`${PROMPT} ${'and more '.repeat(30)}at the very end`);
  await seen.toMatchObject({ prompt: expect.stringContaining(PROMPT) });
  const { stdout } = await ana.machine.runi(['share', '--preview'], ana.repo.root);
  expect(stdout).toContain(PROMPT);
  expect(stdout).not.toContain('the very end');

  await ana.machine.runi(['share', '--prompts', 'off']);
  await seen.toEqual({ prompts: false, lines: true });
  await expect.poll(() => filesUnder(join(ana.machine.home, '.runi'))).not.toContain(PROMPT);
});

it('withdraws lines, which leaves the path and a plain overlap', async () => {
  const { ana, bo } = await useLocalTeam();
  await (await ana.machine.session(ana.repo)).edit('src/auth.ts', numberedLines(100, { 5: 'a' }));
  await (await bo.machine.session(bo.repo)).edit('src/auth.ts', numberedLines(100, { 5: 'b' }));
  const kinds = expect.poll(async () =>
    (await bo.machine.status(bo.repo)).overlaps.map(({ kind }) => kind),
  );
  await kinds.toEqual(['conflict']);

  await ana.machine.runi(['share', '--lines', 'off']);
  await kinds.toEqual(['same-file']);
  await seenBy(bo.machine, bo.repo).toEqual({ prompts: false, lines: false });
  const preview = JSON.stringify(await ana.machine.call('preview', { cwd: ana.repo.root }));
  expect(preview).toContain('src/auth.ts');
  expect(preview).not.toMatch(/hunks|baseBlob|baseCommit|digest/);

  await ana.machine.runi(['share', '--lines', 'on']);
  await kinds.toEqual(['conflict']);
});

it("keeps one repository's switches apart from the machine's, across a restart", async () => {
  const { world, ana, bo } = await useLocalTeam();
  const origin = world.origin({ 'index.html': 'site\n' }, 'site');
  const site = { ana: ana.machine.clone(origin, 'site'), bo: bo.machine.clone(origin, 'site') };
  await ana.machine.call('track', { cwd: site.ana.root });
  await bo.machine.call('track', { cwd: site.bo.root });
  await ana.machine.call('share', { prompts: true });
  await (await ana.machine.session(ana.repo)).prompt('In the api');
  const inSite = await ana.machine.session(site.ana);
  await inSite.prompt('In the site');
  await seenBy(bo.machine, site.bo).toMatchObject({ prompt: 'In the site' });

  await ana.machine.runi(['share', '--prompts', 'off', '--lines', 'off', '--repo'], site.ana.root);
  await seenBy(bo.machine, site.bo).toEqual({ prompts: false, lines: false });
  await seenBy(bo.machine, bo.repo).toEqual({ prompts: true, lines: true, prompt: 'In the api' });

  await ana.machine.restart({ crash: true });
  expect(await ana.machine.call('share', { cwd: site.ana.root })).toMatchObject({
    machine: { prompts: true, lines: true },
    repository: { prompts: false, lines: false },
  });

  const elsewhere = await ana.machine.runi(['share'], ana.repo.root);
  expect(elsewhere.stdout).toMatch(/site +prompts off +lines off +set there with --repo/);
  await ana.machine.runi(['share', '--lines', 'default', '--repo'], site.ana.root);
  await seenBy(bo.machine, site.bo).toEqual({ prompts: false, lines: true });
});

it("with prompts off, leaves none on the wire, on the relay's disk or on either machine", async () => {
  const world = useWorld();
  const [origin, relay] = [world.origin(), await world.relay()];
  const tap = await Tap.open(relay.url);
  onTestFinished(() => tap.close());
  const ana = await world.member('ana', relay.invite('ana', { url: tap.url }), origin);
  const bo = await world.member('bo', relay.invite('bo'), origin);
  const session = await ana.machine.session(ana.repo);
  await session.prompt(PROMPT);
  await session.edit('src/cipher.ts', 'cipher\n');
  await session.end();
  await expect.poll(async () => (await bo.machine.status(bo.repo)).unmerged).toHaveLength(1);

  // The relay keeps unmerged work, which shows that the search can see what it stores.
  const stored = () => filesUnder(join(world.root, 'relay'));
  await expect.poll(stored).toContain('src/cipher.ts');
  expect(tap.recording).toContain('src/cipher.ts');
  const homes = [ana, bo].map(({ machine }) => filesUnder(join(machine.home, '.runi')));
  expect([tap.recording, stored(), relay.output, ...homes].join()).not.toContain(PROMPT);
});
