import { describe, expect, it } from 'vitest';
import { LIMITS } from '../../shared/limits.js';
import { MINUTE, TIMING } from '../../shared/timing.js';
import { changed, holder } from '../../test/support/relay/frames.js';
import { STORES, useTeam } from '../../test/support/relay/rig.js';
import { workspaceIdOf } from '../secrets.js';

const send = async (daemon, id, to = { member: 'bo' }, rest = {}) =>
  (await daemon.request({ op: 'send', message: { id, to, text: `text of ${id}`, ...rest } })).state;
const inbox = (daemon) => daemon.all('message').map(({ message }) => message.id);

describe.each(STORES)('messages in %s', (kind) => {
  it('pushes a message on every connect until its receipt', async () => {
    const { rig, ana, bo } = await useTeam(kind);
    expect(await send(ana.daemon, 'm')).toBe('waiting');
    expect(await send(ana.daemon, 'm')).toBe('waiting');
    await expect.poll(() => inbox(bo.daemon)).toEqual(['m']);
    await rig.restart();

    const sender = await rig.connect(ana.token, undefined, rig.first);
    const recipient = await rig.connect(bo.token);
    expect((await recipient.next('message')).message).toMatchObject({
      text: 'text of m',
      from: { member: 'ana', machine: ana.id },
    });
    await recipient.request({ op: 'receipt', id: 'm', state: 'delivered' });
    expect(await sender.next('receipt')).toMatchObject({ id: 'm', state: 'delivered' });
    expect(await send(sender, 'm')).toBe('delivered');
    expect(inbox(await rig.connect(bo.token))).toEqual([]);
    const stored = await rig.first.backend.store.read(workspaceIdOf('acme'));
    expect(JSON.stringify(stored)).not.toContain('text of m');
  });

  it('offers a message for a branch to every machine, until one has delivered it', async () => {
    const { rig, ana, bo } = await useTeam(kind);
    const offered = (daemon) => daemon.all('branch-messages').at(-1)?.messages;
    await send(ana.daemon, 'm', { member: 'ana', branch: 'fix' }, { repository: 'api' });
    const cy = await rig.member('cy');
    for (const { daemon } of [ana, bo, cy]) {
      await expect.poll(() => offered(daemon)).toMatchObject([{ id: 'm', to: { branch: 'fix' } }]);
      expect(inbox(daemon)).toEqual([]);
    }
    await cy.daemon.request({ op: 'receipt', id: 'm', state: 'declined' });
    await bo.daemon.request({ op: 'receipt', id: 'm', state: 'delivered' });
    expect(await ana.daemon.next('receipt')).toMatchObject({ id: 'm', state: 'delivered' });
    await expect.poll(() => offered(cy.daemon)).toEqual([]);
  });

  it('takes a receipt only from the machine that has the message', async () => {
    const { ana, bo } = await useTeam(kind);
    await send(ana.daemon, 'm');
    await ana.daemon.request({ op: 'receipt', id: 'm', state: 'declined' });
    expect(await send(ana.daemon, 'm')).toBe('waiting');
    await expect(send(bo.daemon, 'm')).rejects.toThrow(/same id/);
  });

  it('names an unknown recipient', async () => {
    const { ana } = await useTeam(kind);
    await expect(send(ana.daemon, 'm', { member: 'cy' })).rejects.toThrow(/no member cy/);
    await expect(send(ana.daemon, 'm', { member: 'bo', machine: ana.id })).rejects.toThrow(/left/);
  });

  it('waits for an agent, and picks the machine where one was last active', async () => {
    const { rig, ana, bo } = await useTeam(kind);
    const desktop = await rig.member('bo');
    bo.daemon.publish(
      changed(holder('p', [], { agent: 'manual' }), holder('u', [], { state: 'unmerged' })),
    );
    await send(ana.daemon, 'first');
    await rig.tick();
    desktop.daemon.publish(changed(holder('d', ['d'], { lastActiveAt: 1 })));
    await expect.poll(() => inbox(desktop.daemon)).toEqual(['first']);

    bo.daemon.publish(changed(holder('l', ['l'], { lastActiveAt: 2 })));
    await expect.poll(() => ana.daemon.sees(bo.id).paths).toEqual(['l']);
    await send(ana.daemon, 'second');
    await send(bo.daemon, 'own', { member: 'bo' }, { fromSession: 'l' });
    await expect.poll(() => inbox(desktop.daemon)).toEqual(['first', 'own']);
    await expect.poll(() => inbox(bo.daemon)).toEqual(['second']);
  });

  it('moves a member’s message off a machine that is away, and no session’s', async () => {
    const { rig, ana, bo } = await useTeam(kind);
    await send(ana.daemon, 'member');
    await send(ana.daemon, 'session', { member: 'bo', machine: bo.id, session: 'l' });
    const desktop = await rig.member('bo');
    desktop.daemon.publish(changed(holder('d', ['d'])));
    await rig.tick();
    expect(inbox(desktop.daemon)).toEqual([]);

    await bo.daemon.close();
    await desktop.daemon.next('offline');
    await rig.tick();
    await expect.poll(() => inbox(desktop.daemon)).toEqual(['member']);
    const back = await rig.connect(bo.token);
    await expect.poll(() => inbox(back)).toEqual(['session']);
  });

  it('limits new messages by rate and by how many wait', async () => {
    const { rig, ana } = await useTeam(kind);
    for (let n = 0; n < LIMITS.waitingMessagesPerMember; n++) {
      if (n > 0 && n % LIMITS.messagesPerMinute === 0) {
        await expect(send(ana.daemon, `m${n}`)).rejects.toMatchObject({ retry: true });
        expect(await send(ana.daemon, 'm0')).toBe('waiting');
        await rig.pass(MINUTE);
      }
      await send(ana.daemon, `m${n}`);
    }
    await expect(send(ana.daemon, 'more')).rejects.toThrow(/200 messages waiting/);
  });

  it('expires a message after a week, and forgets its id after another', async () => {
    const { rig, ana } = await useTeam(kind);
    await send(ana.daemon, 'm');
    for (const state of ['expired', 'waiting']) {
      rig.jump(TIMING.messageKept);
      await rig.tick();
      expect(await send(await rig.connect(ana.token), 'm')).toBe(state);
    }
  });

  it('expires messages in a workspace that nobody connects to', async () => {
    const { rig, ana } = await useTeam(kind);
    await send(ana.daemon, 'm');
    await rig.restart();
    const stored = async () =>
      JSON.stringify(await rig.first.backend.store.read(workspaceIdOf('acme')));
    expect(await stored()).toContain('text of m');
    rig.jump(TIMING.messageKept);
    await rig.tick();
    expect(await stored()).not.toContain('text of m');
    expect(rig.first.relay.gauges.workspaces).toBe(0);
  });

  it('tells the sender when the recipient leaves', async () => {
    const { ana, bo } = await useTeam(kind);
    await send(ana.daemon, 'm');
    await bo.daemon.request({ op: 'leave' });
    expect(await ana.daemon.next('receipt')).toMatchObject({ id: 'm', state: 'expired' });
  });
});
