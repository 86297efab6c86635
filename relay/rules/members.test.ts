import { describe, expect, it } from 'vitest';
import { CLOSE_FATAL } from '../../shared/protocol.js';
import { DAY, HOUR, MINUTE } from '../../shared/timing.js';
import { changed, draft, holder, REPOSITORY } from '../../test/support/relay/frames.js';
import { STORES, useTeam } from '../../test/support/relay/rig.js';
import { WireDaemon } from '../../test/support/relay/wire-daemon.js';
import { workspaceIdOf } from '../secrets.js';

const workspaceOf = (daemon) => daemon.all('workspace').at(-1);
const machinesOf = (daemon, member) =>
  workspaceOf(daemon)
    .members.find(({ name }) => name === member)
    ?.machines.map(({ name }) => name);
const invite = (member, terms) => ({
  op: 'invite',
  member,
  admin: false,
  reusable: false,
  ttl: DAY,
  ...terms,
});

describe.each(STORES)('membership in %s', (kind) => {
  it('makes the first member the admin, and keeps the rest to admins', async () => {
    const { ana, bo } = await useTeam(kind);
    await expect
      .poll(() =>
        workspaceOf(ana.daemon)
          .members.map(({ name, admin }) => [name, admin])
          .sort(),
      )
      .toEqual([
        ['ana', true],
        ['bo', false],
      ]);
    for (const request of [
      invite('cy'),
      { op: 'remove', member: 'ana' },
      { op: 'untrack', repository: 'api' },
    ]) {
      await expect(bo.daemon.request(request)).rejects.toMatchObject({
        message: expect.stringContaining('Only an admin'),
        retry: false,
      });
    }
  });

  it('says why an invite does not work, and not to come back', async () => {
    const { rig, ana } = await useTeam(kind);
    const { code } = await ana.daemon.request(invite('cy'));
    const racers = [rig.first, rig.last].map(({ url }) => WireDaemon.join(url, code));
    const refused = (await Promise.allSettled(racers)).filter(({ reason }) => reason);
    expect(refused.map(({ reason }) => reason.message)).toEqual([
      'Closed with 4000: This invite has already been used.',
    ]);

    const { url } = rig.last;
    await expect(WireDaemon.join(url, `${code}0`)).rejects.toThrow(/4000.*mistyped/);
    await expect(WireDaemon.join(url, 'x'.repeat(56))).rejects.toThrow(/4000.*mistyped/);
    await expect(WireDaemon.signIn(url, code)).rejects.toThrow(/4000.*token/);
    const brief = await rig.invite('di', { ttl: MINUTE });
    await rig.pass(MINUTE);
    await expect(WireDaemon.join(url, brief)).rejects.toThrow(/4000.*expired/);
    await expect(ana.daemon.request(invite('di', { ttl: 2 ** 53 - 1 }))).rejects.toThrow(/365d/);
  });

  it('stores no invite code and no token', async () => {
    const { rig, ana } = await useTeam(kind);
    const code = await rig.invite('cy');
    const stored = JSON.stringify(await rig.first.backend.store.read(workspaceIdOf('acme')));
    expect(stored).toContain('tokenHash');
    for (const secret of [code, ana.token]) expect(stored).not.toContain(secret.slice(-20));
  });

  it("tells one member's machines apart, in either Unicode form of the name", async () => {
    const { rig, ana } = await useTeam(kind);
    const long = `${'a'.repeat(61)}𝒜b`;
    for (const [member, machine] of [
      ['zoë'.normalize('NFC'), 'laptop'],
      ['zoë'.normalize('NFD'), 'laptop'],
      ['zoë', long],
      ['zoë', long],
    ]) {
      await WireDaemon.join(rig.last.url, await rig.invite(member), machine);
    }
    await expect
      .poll(() => machinesOf(ana.daemon, 'zoë'))
      .toEqual(['laptop', 'laptop-2', long, `${'a'.repeat(61)}-2`]);
  });

  it('removes a member at once, with their claims, work and invites', async () => {
    const { rig, ana, bo } = await useTeam(kind);
    const spare = await rig.invite('bo');
    await bo.daemon.request({ op: 'claim', claims: [draft('c', 'src')] });
    bo.daemon.publish(changed(holder('s', ['a']), holder('u', ['b'], { state: 'unmerged' })));
    await expect.poll(() => ana.daemon.sees(bo.id).paths).toEqual(['a', 'b']);

    await ana.daemon.request({ op: 'remove', member: 'bo' });
    expect(await bo.daemon.closed).toBe(CLOSE_FATAL);
    expect(ana.daemon.sees(bo.id)).toEqual({ online: false, paths: [] });
    expect(ana.daemon.claims.size).toBe(0);
    expect(machinesOf(ana.daemon, 'bo')).toBeUndefined();
    await expect(rig.connect(bo.token)).rejects.toThrow(/4000.*revoked/);
    await expect(WireDaemon.join(rig.last.url, spare)).rejects.toThrow(/4000/);
  });

  it("voids a removed admin's invites in any name, and nobody else's", async () => {
    const { rig, ana } = await useTeam(kind);
    const cy = await rig.member('cy', rig.last, await rig.invite('cy', { admin: true }));
    const asAna = await cy.daemon.request(invite('ana'));
    const reusable = await cy.daemon.request(invite('ci', { reusable: true }));
    const kept = [(await ana.daemon.request(invite('di'))).code, await rig.invite('ed')];
    await ana.daemon.request({ op: 'remove', member: 'cy' });
    for (const { code } of [asAna, reusable]) {
      await expect(WireDaemon.join(rig.last.url, code)).rejects.toThrow(/4000.*revoked/);
    }
    for (const code of kept) await WireDaemon.join(rig.last.url, code);
  });

  it('revokes one machine with its invites, for an admin or for its own member', async () => {
    const { rig, ana, bo } = await useTeam(kind);
    const revoke = (member, machine) => ({ op: 'revoke', member, machine });
    const [lost, bosOther] = [await rig.member('ana'), await rig.member('bo')];
    const { code } = await lost.daemon.request(invite('cy'));
    await expect(bo.daemon.request(revoke('ana', 'laptop-2'))).rejects.toThrow(/Only an admin/);
    await expect(ana.daemon.request(revoke('ana', 'other'))).rejects.toThrow(/no machine named/);

    await ana.daemon.request(revoke('ana', 'laptop-2'));
    await bo.daemon.request(revoke('bo', 'laptop-2'));
    for (const { daemon } of [lost, bosOther]) expect(await daemon.closed).toBe(CLOSE_FATAL);
    await expect(WireDaemon.join(rig.last.url, code)).rejects.toThrow(/4000.*revoked/);
    await ana.daemon.sync();
    expect(machinesOf(ana.daemon, 'ana')).toEqual(['laptop']);
  });

  it('keeps the last admin', async () => {
    const { rig, ana } = await useTeam(kind);
    await expect(ana.daemon.request({ op: 'remove', member: 'ana' })).rejects.toThrow(/last admin/);
    await expect(ana.daemon.request({ op: 'remove', member: 'cy' })).rejects.toThrow(/no member/);
    await rig.member('cy', rig.last, await rig.invite('cy', { admin: true }));
    expect(await ana.daemon.request({ op: 'remove', member: 'ana' })).toEqual({});
    expect(await ana.daemon.closed).toBe(CLOSE_FATAL);
  });

  it('answers a machine that leaves, then revokes only that one', async () => {
    const { rig, ana, bo } = await useTeam(kind);
    const desktop = await rig.member('bo');
    await bo.daemon.request({ op: 'claim', claims: [draft('c', 'src')] });
    expect(await bo.daemon.request({ op: 'leave' })).toEqual({});
    expect(await bo.daemon.closed).toBe(CLOSE_FATAL);
    await desktop.daemon.sync();
    expect(desktop.daemon.claims.size).toBe(0);
    await expect.poll(() => machinesOf(ana.daemon, 'bo')).toEqual(['laptop-2']);
  });

  it('forgets the machine of a reusable invite an hour after it goes', async () => {
    const { rig, ana } = await useTeam(kind);
    const code = await rig.invite('ci', { reusable: true });
    const gone = await rig.member('ci', rig.last, code);
    await rig.member('ci', rig.last, code);
    await gone.daemon.close();
    await rig.pass(HOUR - MINUTE);
    expect(machinesOf(ana.daemon, 'ci')).toHaveLength(2);
    await rig.pass(3 * MINUTE);
    await expect.poll(() => machinesOf(ana.daemon, 'ci')).toEqual(['laptop-2']);
  });

  it('updates a repository that is tracked again', async () => {
    const { ana, bo } = await useTeam(kind);
    const again = { ...REPOSITORY, name: 'other', remotes: ['r2'], base: 'develop' };
    await expect(bo.daemon.request({ op: 'track', repository: again })).rejects.toThrow(/admin/);
    await ana.daemon.request({ op: 'track', repository: again });
    await bo.daemon.request({ op: 'track', repository: again });
    await bo.daemon.request({ op: 'track', repository: REPOSITORY });
    await expect
      .poll(() => workspaceOf(ana.daemon).repositories)
      .toEqual([{ ...REPOSITORY, remotes: ['r1', 'r2'], base: 'develop' }]);
  });

  it('shows nothing to another workspace', async () => {
    const { rig, ana, bo } = await useTeam(kind);
    const eve = await rig.member('eve', rig.last, await rig.invite('eve', {}, 'other'));
    await eve.daemon.request({ op: 'track', repository: REPOSITORY });
    await ana.daemon.request({ op: 'claim', claims: [draft('c', 'secret')] });
    ana.daemon.publish(changed(holder('s', ['secret'])));
    await expect.poll(() => bo.daemon.sees(ana.id).paths).toEqual(['secret']);
    await eve.daemon.sync();
    expect(JSON.stringify(eve.daemon.frames)).not.toMatch(/secret|"ana"|"bo"/);
    expect(eve.identity.salt).not.toBe(ana.identity.salt);
  });
});
