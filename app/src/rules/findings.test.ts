import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { LineSpan } from '../../../shared/overlap-kinds.js';
import { byFile, listFindings, sideOfSession, uncomparedGap } from '../../../shared/status-rows.js';
import { finding, session } from '../../../test/support/page-samples.js';
import { sampleStatus } from '../../../test/support/sample-status.js';
import { findByKey, keyOf } from './findings.js';
import { calmOf, countUrgent, indexFindings, isUrgent } from './severity.js';
import { describeSide, recipientOf, shortName } from './sides.js';
import { collidingSpans, stripOf } from './strip.js';

function forecast(id: string, ...sides: object[]) {
  const entry = { id, path: 'a.ts', kind: 'conflict', sides };
  return listFindings(sampleStatus({ sessions: [session('bo', 'limits')], forecast: [entry] }))[0];
}

const live = { source: 'session', member: 'bo', branch: 'limits', session: 'bo1' };
const main = { source: 'integration', member: 'cy', branch: 'main' };
const pushed = { source: 'pushed', member: 'Flo Doe', branch: 'audit' };

describe('severity', () => {
  const findings = [
    finding('yarn.lock', 'conflict', { generated: true }),
    finding('a.ts', 'apart'),
    finding('muted.ts', 'same-checkout', { muted: true }),
    finding('known.ts', 'conflict', { accepted: true }),
    finding('1_a.sql', 'same-number', { otherPath: '1_b.sql' }),
    finding('a.ts', 'conflict', { sessions: ['ana1', 'cy1'] }),
  ];

  const here = { ...live, own: true, here: true };
  const mine = { ...live, own: true };
  const on = (path, kind, side, rest = {}) => ({
    id: path,
    path,
    kind,
    sides: [side, pushed],
    ...rest,
  });

  it('counts the reader’s red files, and nothing that is muted, generated or accepted', () => {
    expect(countUrgent(findings)).toBe(0);
    expect(countUrgent([on('a', 'conflict', here), on('a', 'breaks', mine)])).toBe(1);
  });

  it('puts all that is the reader’s first, and by its colour before its worktree', () => {
    const all = [
      on('others', 'conflict', live),
      on('accepted', 'conflict', here, { accepted: true }),
      on('apart', 'apart', here),
      on('mine', 'conflict', mine),
      on('here', 'conflict', here),
    ];
    const paths = byFile(all, calmOf).map(([{ path }]) => path);
    expect(paths).toEqual(['here', 'mine', 'apart', 'accepted', 'others']);
  });

  it('makes a gap of this worktree’s files that cannot be compared', () => {
    const all = [on('a', 'same-file', here), on('b', 'same-file', mine), on('c', 'apart', here)];
    expect(uncomparedGap(all)).toMatchObject([{ paths: ['a'] }]);
  });

  it('gives each session its own path and worst kind', () => {
    const kinds = (id: string) => Object.fromEntries(indexFindings(findings).get(id) ?? []);
    expect(kinds('ana1')).toEqual({ 'a.ts': 'conflict', '1_a.sql': 'same-number' });
    expect(kinds('bo1')).toEqual({ 'a.ts': 'apart', '1_b.sql': 'same-number' });
  });

  it('counts only the part of the forecast that is the reader’s', () => {
    const all = [
      forecast('a', live, main),
      forecast('b', live, pushed),
      forecast('c', pushed, main),
    ];
    expect(all.map(isUrgent)).toEqual([true, true, false]);
  });
});

describe('a finding', () => {
  it('is found by its link after a session has ended', () => {
    const [ours, theirs] = [['bo1'], ['cy1']].map((ids) =>
      finding('a.ts', 'conflict', { id: 'f', sessions: ['ana1', ...ids] }),
    );
    const parked = forecast('f', live, pushed);
    expect(findByKey([ours, theirs], keyOf(theirs))).toBe(theirs);
    expect(findByKey([parked], keyOf(theirs))).toBe(parked);
    expect(findByKey([parked], 'g')).toBeUndefined();
  });
});

describe('a side', () => {
  it.each([
    [{ member: 'ana', own: false }, 'ana'],
    [{ branch: 'checkout-ui' }, 'checkout-ui'],
    [{ agent: 'codex' }, 'codex'],
    [{ machine: 'desktop' }, 'machine desktop'],
    [{ worktree: 'api-2' }, 'worktree api-2'],
    [{}, 'session other'],
  ])('that differs in %j is named %j', (difference, name) => {
    const pair = [{}, { id: 'other', ...difference }];
    const sides = pair.map((rest) => sideOfSession(session('bo', 'checkout-api', [], rest)));
    expect(shortName(sides[1], sides)).toBe(name);
    expect(describeSide(sides[1], sides)).not.toBe(describeSide(sides[0], sides));
  });

  it('gets a message where a prompt can take it', () => {
    const manual = sideOfSession(session('ana', 'main', [], { agent: 'manual' }));
    const yourself = sideOfSession(session('bo', 'main', [], { agent: 'manual' }));
    const recipients = [live, manual, pushed, main, yourself].map(recipientOf);
    expect(recipients).toEqual(['bo1', 'ana', 'branch:audit', undefined, undefined]);
  });
});

describe('a strip', () => {
  const span = fc
    .tuple(fc.integer({ min: 1, max: 300 }), fc.nat(20))
    .map(([first, more]): LineSpan => [first, first + more]);

  it('places both sides, and the band where they meet', () => {
    const ranges: [LineSpan[], LineSpan[]] = [[[11, 20]], [[21, 30]]];
    expect(stripOf(finding('a', 'conflict', { ranges, lineCount: 200 }))).toEqual({
      lanes: [[{ left: 5, width: 5 }], [{ left: 10, width: 5 }]],
      collisions: [{ left: 5, width: 10 }],
    });
    expect(stripOf(finding('a', 'identical', { ranges }))?.collisions).toEqual([]);
  });

  it('finds no collision across an unchanged line', () => {
    expect(collidingSpans([[[1, 10]], [[12, 20]]])).toEqual([]);
  });

  it('is not drawn without lines', () => {
    expect(stripOf(finding('a', 'same-file'))).toBeUndefined();
  });

  it('keeps every mark visible and inside', () => {
    const spans = fc.array(span, { minLength: 1 });
    const inside = fc.property(spans, spans, fc.nat(100_000), (ours, theirs, lineCount) => {
      const strip = stripOf(finding('a', 'conflict', { ranges: [ours, theirs], lineCount }));
      const marks = strip?.lanes.flat() ?? [];
      expect(marks).toHaveLength(ours.length + theirs.length);
      for (const { left, width } of marks) {
        expect(left).toBeGreaterThanOrEqual(0);
        expect(width).toBeGreaterThan(0.5);
        expect(left + width).toBeLessThan(100.001);
      }
    });
    fc.assert(inside, { seed: 1 });
  });
});
