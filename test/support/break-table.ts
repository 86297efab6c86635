import { expect, test } from 'vitest';
import { breaksIn, type Edits, type Texts } from './break-cases.js';

/** What each side writes, and each finding as "reason symbol". */
type Row = [name: string, a: Edits, b: Edits, ...expected: string[]];

export function testBreaks(base: Texts, rows: Row[]): void {
  for (const [name, a, b, ...expected] of rows) {
    test(name, async () => {
      const found = await breaksIn({ base, a, b });
      expect(found.map(({ reason, symbol }) => `${reason} ${symbol}`)).toEqual(expected);
    });
  }
}
