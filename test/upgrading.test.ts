import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { DIST } from '../shared/node/install.js';
import * as today from '../shared/protocol.js';
import { claim, claimsSeen, expectOverlaps, seat } from './support/pair.js';
import { RELEASED } from './support/released.js';
import { useWorld } from './support/use-world.js';
import { numberedLines } from './support/world.js';

/** What a JSON Schema says, by place, with the members of a union under their own tags. */
function rulesOf(schema, place = '', rules = new Map()) {
  const { properties = {}, items, prefixItems = [], oneOf = [], required = [], ...own } = schema;
  rules.set(place, { ...own, required: required.filter((name) => name !== 'boot') });
  for (const [name, inner] of Object.entries(properties)) rulesOf(inner, `${place}.${name}`, rules);
  for (const [index, inner] of [...prefixItems, ...(items ? [items] : [])].entries()) {
    rulesOf(inner, `${place}[${index}]`, rules);
  }
  for (const inner of oneOf) {
    const { type, op } = inner.properties;
    rulesOf(inner, `${place}<${(type ?? op).const}>`, rules);
  }
  return rules;
}

describe.skipIf(!RELEASED)('beside the released version', () => {
  test.for(['daemonFrameSchema', 'relayFrameSchema'])(
    'every released field of %s takes the values that it took, and no new field is required',
    async (name) => {
      const released = await import(join(RELEASED, 'protocol.js'));
      const [before, after] = [released, today].map((protocol) =>
        rulesOf(z.toJSONSchema(protocol[name], { io: 'input' })),
      );
      const kept = [...before].filter(([place]) => !place.includes('.boot'));
      expect(kept.length).toBeGreaterThan(100);
      expect(kept.map(([place]) => [place, after.get(place)])).toEqual(kept);
    },
  );

  test('a team upgrades one machine at a time, and its relay in between', async () => {
    const world = useWorld();
    const origin = world.origin();
    const relay = await world.relay(undefined, RELEASED);
    const join = async (name) => {
      const machine = world.machine(name, {}, RELEASED);
      const repo = machine.clone(origin);
      await machine.runi(['join', relay.invite(name), '--machine', 'laptop']);
      await machine.call('track', { cwd: repo.root });
      return seat(machine, repo);
    };
    const ana = await join('ana');
    const bo = await join('bo');
    const upgrade = async (member, name) => {
      member.machine = world.machine(name);
      expect((await member.machine.call('health', {})).problems).toEqual([]);
    };
    const send = ({ machine, repo }, to, text) =>
      machine.call('send', { cwd: repo.root, to, text });
    const collideOn = async (path) => {
      await ana.session.edit(path, numberedLines(100, { 5: 'ana' }));
      await bo.session.edit(path, numberedLines(100, { 5: 'bo' }));
      for (const { session } of [ana, bo]) {
        await expect.poll(() => session.prompt()).toContain(`CONFLICT "${path}"`);
      }
    };
    const doctorOnRelay = async ({ machine, repo }) => {
      const { checks } = JSON.parse((await machine.runi(['doctor', '--json'], repo.root)).stdout);
      return checks.find(({ id }) => id === 'relay').message;
    };
    const revoke = (member) =>
      ana.machine.runi(['members', 'remove', member, '--machine', 'laptop']);

    await collideOn('src/auth.ts');
    await claim(ana, 'docs');
    await claim(bo, 'scripts');
    await ana.machine.call('share', { prompts: true });
    await send(bo, 'ana', 'sent before the upgrade');
    await ana.machine.status(ana.repo);
    const invite = (await ana.machine.call('invite', { member: 'cy' })).link;

    await upgrade(ana, 'ana');
    await expectOverlaps(ana, { 'src/auth.ts': { kind: 'conflict' } });
    const firstPrompt = await ana.session.prompt();
    expect(firstPrompt).toContain('sent before the upgrade');
    expect(firstPrompt).not.toMatch(/CONFLICT|CLEARED/);
    expect((await ana.machine.status(ana.repo)).sharing.prompts).toBe(true);
    await collideOn('src/db.ts');
    expect(await doctorOnRelay(ana)).toMatch(/relay runs Runi 0\.1\.0, which lacks: .*revoking/);
    expect((await revoke('bo')).stderr).toContain('lacks revoking one machine');

    await expect(send(ana, 'branch:main', 'Hi')).rejects.toThrow(/lacks messages to a branch/);

    await relay.kill('SIGTERM');
    await relay.start(DIST);
    await expect.poll(() => claimsSeen(bo)).toEqual(['docs', 'scripts']);
    await collideOn('src/routes.ts');
    expect((await claim(bo, 'docs/a.md')).granted).toBe(false);
    await expect.poll(() => ana.session.prompt()).toContain('CLAIM WANTED "docs/a.md": bo');
    expect((await claim(ana, 'scripts/a.sh')).granted).toBe(false);
    await send(ana, 'bo', 'two\nlines');
    await expect.poll(() => bo.session.prompt()).toContain(JSON.stringify('two\\nlines'));
    const mixed = await doctorOnRelay(ana);
    expect(mixed).toContain('bo@laptop last ran Runi 0.1.0, which lacks: ');
    expect(mixed).not.toContain('The relay runs');

    await upgrade(bo, 'bo');
    await expect.poll(async () => (await bo.machine.status(bo.repo)).overlaps).toHaveLength(3);
    expect(await doctorOnRelay(ana)).not.toContain('lacks');
    expect(await world.machine('cy').call('join', { link: invite })).toMatchObject({
      member: 'cy',
    });
    expect((await revoke('bo')).code).toBe(0);
    await expect.poll(async () => (await bo.machine.status(bo.repo)).relay).toBe('offline');
  });
});
