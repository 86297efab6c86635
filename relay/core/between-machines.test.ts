import { describe, expect, it } from 'vitest';
import { CLOSE_FATAL, COPIED, hello, REPLACED } from '../../shared/protocol.js';
import { STORES, useTeam } from '../../test/support/relay/rig.js';
import { WireDaemon } from '../../test/support/relay/wire-daemon.js';
import { workspaceIdOf } from '../secrets.js';

const profile = { version: '9.0.0' };

async function greet({ url }, token, about) {
  const daemon = await WireDaemon.open(url);
  daemon.send(hello(token, about));
  return daemon;
}

describe.each(STORES)('a relay on %s', (kind) => {
  it("tells teammates a machine's profile, and keeps it while the machine is away", async () => {
    const { rig, ana, bo } = await useTeam(kind);
    const daemon = await greet(rig.first, ana.token, { profile });
    expect(await bo.daemon.next('profile')).toEqual({ type: 'profile', machine: ana.id, profile });
    const described = { ...profile, mode: 'autonomous', hooksFired: true };
    await daemon.request({ op: 'describe', profile: described });
    await daemon.close();
    await rig.tick();
    await rig.restart();
    const { members } = await (await rig.connect(bo.token)).next('workspace');
    expect(members.find(({ name }) => name === 'ana').machines[0].profile).toEqual(described);
  });

  it("passes on an admin's recommended mode", async () => {
    const { ana, bo } = await useTeam(kind);
    const request = { op: 'recommend', mode: 'autonomous' };
    await expect(bo.daemon.request(request)).rejects.toThrow(/Only an admin/);
    await ana.daemon.request(request);
    await expect.poll(() => bo.daemon.all('workspace').at(-1).mode).toBe('autonomous');
    await ana.daemon.request({ op: 'recommend' });
    await expect.poll(() => bo.daemon.all('workspace').at(-1).mode).toBeUndefined();
  });

  it('passes a direct frame to one machine of the workspace, and stores nothing of it', async () => {
    const { rig, ana, bo } = await useTeam(kind);
    const cy = await rig.member('cy');
    const eve = await rig.member('eve', rig.first, await rig.invite('eve', {}, 'other'));
    await ana.daemon.sync();
    eve.daemon.send({ type: 'direct', machine: bo.id, body: 'from outside' });
    await eve.daemon.sync();
    await expect.poll(() => ana.daemon.sees(bo.id).online).toBe(true);
    ana.daemon.send({ type: 'direct', machine: bo.id, body: 'CONTENT' });
    await bo.daemon.next('direct');
    await Promise.all([rig.tick(), cy.daemon.sync()]);
    expect(bo.daemon.all('direct')).toEqual([{ type: 'direct', machine: ana.id, body: 'CONTENT' }]);
    expect(cy.daemon.all('direct')).toEqual([]);
    const stored = await rig.first.backend.store.read(workspaceIdOf('acme'));
    expect(JSON.stringify(stored)).not.toContain('CONTENT');
  });

  it('lets a token that has moved displace only itself', async () => {
    const { rig, bo } = await useTeam(kind);
    const asCopy = () => greet(rig.first, bo.token, { profile, host: { id: 'b', moved: true } });
    const refused = await asCopy();
    expect(await refused.next('refused')).toMatchObject(COPIED);
    expect(await refused.closed).toBe(CLOSE_FATAL);
    await bo.daemon.sync();

    await bo.daemon.close();
    await expect.poll(async () => (await asCopy()).next('synced')).toBeDefined();
    const again = await asCopy();
    await again.next('synced');
    await rig.connect(bo.token);
    expect((await again.next('refused')).message).toBe(REPLACED);
  });
});
