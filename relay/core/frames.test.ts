import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { RuniError } from '../../shared/errors.js';
import { applyUpdate } from '../../shared/holders.js';
import { LIMITS } from '../../shared/limits.js';
import { PROTOCOL_VERSION, relayFrameSchema } from '../../shared/protocol.js';
import { changed, draft, full, holder, REPOSITORY } from '../../test/support/relay/frames.js';
import { useTeam } from '../../test/support/relay/rig.js';
import { decode } from './decode.js';
import { encode } from './encode.js';
import { Relay } from './relay.js';
import { SeenIds } from './seen-ids.js';

const seeded = { seed: 7, numRuns: 500 };

const VALID = [
  { type: 'ping' },
  { type: 'presence', counter: 1, update: full(holder('s', ['a'], { state: 'unmerged' })) },
  { type: 'presence', counter: 2, update: changed(holder('s', ['b'])) },
  ...[
    { op: 'claim', claims: [draft('c', 'src/**')] },
    { op: 'retain', ids: ['c'] },
    { op: 'send', message: { id: 'm', to: { member: 'ana' }, text: 'hi' } },
    { op: 'receipt', id: 'm', state: 'delivered' },
    { op: 'track', repository: REPOSITORY },
    { op: 'untrack', repository: 'x' },
    { op: 'invite', member: 'cy', admin: false, reusable: true, ttl: 1 },
    { op: 'remove', member: 'cy' },
  ].map((request, id) => ({ type: 'request', id, request })),
];

/** Replaces the value that the choices lead to. */
function replaceIn(value, [choice, ...rest], replacement) {
  const keys = typeof value === 'object' && value !== null ? Object.keys(value) : [];
  if (choice === undefined || keys.length === 0) return replacement;
  const key = keys[choice % keys.length];
  return Object.assign(structuredClone(value), { [key]: replaceIn(value[key], rest, replacement) });
}

const oddValue = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom('__proto__', 'constructor', '', 2 ** 53 - 1, 'x'.repeat(2_000), '\ud800'),
);
const nearlyValid = fc
  .tuple(fc.constantFrom(...VALID), fc.array(fc.nat(), { minLength: 1, maxLength: 6 }), oddValue)
  .map(([frame, choices, value]) => JSON.stringify(replaceIn(frame, choices, value)));

describe('frames from daemons', () => {
  it('are read, or refused with a cause', () => {
    const text = fc.oneof(fc.string({ unit: 'binary' }), fc.json(), nearlyValid);
    fc.assert(
      fc.property(text, (frame) => {
        try {
          expect(decode(frame)).toHaveProperty('type');
        } catch (error) {
          expect(error).toBeInstanceOf(RuniError);
        }
      }),
      seeded,
    );
  });

  it('cause no internal error and only valid answers, whatever they hold', async () => {
    const { rig, ana } = await useTeam('SQLite');
    const log = { debug() {}, info() {}, warn() {}, error: vi.fn() };
    const relay = new Relay({ store: rig.first.backend.store, now: rig.now, log });
    const hello = { type: 'hello', protocol: PROTOCOL_VERSION, token: ana.token };
    const valid = fc.constantFrom(...VALID).map((frame) => JSON.stringify(frame));
    const answers = [];
    await fc.assert(
      fc.asyncProperty(fc.array(fc.oneof(valid, nearlyValid)), async (frames) => {
        const link = { send: (frame) => answers.push(frame), close() {}, buffered: () => 0 };
        const connection = relay.accept(link);
        for (const frame of [JSON.stringify(hello), ...frames]) connection.receive(frame);
        await new Promise(setImmediate);
        await relay.tick();
        expect(log.error).not.toHaveBeenCalled();
      }),
      seeded,
    );
    const types = answers.map((frame) => relayFrameSchema.parse(JSON.parse(frame)).type);
    expect(types).toEqual(expect.arrayContaining(['result', 'failed', 'refused', 'message']));
  });

  it('have each request id taken once', () => {
    fc.assert(
      fc.property(fc.array(fc.integer({ min: -3, max: 20 }), { maxLength: 60 }), (ids) => {
        const seen = new SeenIds();
        expect(ids.filter((id) => seen.add(id))).toEqual([...new Set(ids)]);
      }),
      seeded,
    );
  });
});

describe('a frame past the size limit', () => {
  const parts = (frame) => {
    const buffers = encode(frame);
    expect(buffers.length).toBeGreaterThan(1);
    expect(Math.max(...buffers.map(({ length }) => length))).toBeLessThanOrEqual(LIMITS.frameBytes);
    return buffers.map((buffer) => relayFrameSchema.parse(JSON.parse(buffer)));
  };

  it("is split within one session's files", () => {
    const paths = Array.from({ length: 5_000 }, (_, n) => `${'é'.repeat(1_000)}${n}`);
    const update = full(holder('s', paths));
    const holders = new Map([['stale', {}]]);
    for (const part of parts({ type: 'presence', machine: 'm', online: true, update })) {
      applyUpdate(holders, part.update);
    }
    expect([...holders.keys()]).toEqual(['s']);
    expect([...holders.get('s').files.keys()]).toEqual(paths);
  });

  it('is split into a full list of claims and additions', () => {
    const claim = (n) => ({ ...draft(`c${n}`, 'é'.repeat(500)), machine: 'm', member: 'ana' });
    const added = Array.from({ length: 9_000 }, (_, n) => claim(n));
    const frames = parts({ type: 'claims', full: true, added, removed: [] });
    expect(frames.map((frame) => frame.full)).toEqual([true, false]);
    expect(frames.flatMap((frame) => frame.added)).toHaveLength(added.length);
  });
});
