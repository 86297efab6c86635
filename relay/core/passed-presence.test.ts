import { describe, expect, it } from 'vitest';
import { LIMITS } from '../../shared/limits.js';
import { changed, full, holder } from '../../test/support/relay/frames.js';
import { STORES, useTeam } from '../../test/support/relay/rig.js';
import { decode } from './decode.js';

const passed = (update) => decode(JSON.stringify({ type: 'presence', counter: 1, update })).update;

function detailed(novel) {
  const patch = holder('s', ['a']);
  Object.assign(patch.info, { novel, sharing: { prompts: false, lines: true, novel } });
  Object.assign(patch.files[0], { novel, change: { kind: 'added', novel } });
  return patch;
}

describe.each(STORES)('details that a relay on %s does not know', (kind) => {
  it('reach teammates, and stay with unmerged work', async () => {
    const { rig, ana, bo } = await useTeam(kind);
    const patch = detailed({ list: [1, 'é'] });
    const heard = [];
    bo.daemon.socket.on('message', (data) => heard.push(JSON.parse(data)));
    ana.daemon.publish(changed(patch));
    await expect.poll(() => heard.at(-1)?.update?.holders).toEqual([patch]);

    await ana.daemon.close();
    await expect.poll(() => bo.daemon.sees(ana.id).online).toBe(false);
    await rig.tick();
    await rig.restart();
    const { texts } = await rig.connect(bo.token);
    const { update } = texts.map((text) => JSON.parse(text)).find((frame) => frame.update);
    expect(update).toEqual(full({ ...patch, info: { ...patch.info, state: 'unmerged' } }));
  });
});

it.each([
  ['long', JSON.stringify('x'.repeat(LIMITS.detailLength))],
  ['deep', `${'['.repeat(20_000)}${']'.repeat(20_000)}`],
])('passes a file on without details that are too %s', (_what, json) => {
  const frame = JSON.stringify({ type: 'presence', counter: 1, update: full(detailed('HERE')) });
  const { holders } = decode(frame.replaceAll('"HERE"', json)).update;
  expect(JSON.stringify(holders)).not.toContain('novel');
  expect(holders[0].files).toMatchObject([{ path: 'a', change: { kind: 'added' } }]);
});

it('passes on no new value in a released field', () => {
  const patch = { ...holder('s', ['a']), released: [{ path: 'b', reason: 'novel' }] };
  patch.files[0].change = { kind: 'novel' };
  const update = passed({ ...changed(patch), gone: [{ id: 't', reason: 'novel' }] });
  expect(JSON.stringify(update)).not.toContain('novel');
  expect(update).toMatchObject({
    holders: [{ files: [{ path: 'a' }], released: [{ path: 'b', reason: 'withdrawn' }] }],
    gone: [{ id: 't', reason: 'withdrawn' }],
  });
  expect(() => passed(full(holder('s', [], { state: 'novel' })))).toThrow(/info\.state/);
});
