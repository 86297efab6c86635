import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inert, inertLines, quoted, quotedWhole } from './text.js';

test.for([
  ['two\r\nlines\tand a tab', 'two lines and a tab'],
  ['\u001b[31mred', '[31mred'],
  ['right\u202eto left\u200b', 'rightto left'],
  ['tags\u{e0041}\u{e0042}', 'tags'],
  ['日本語 é 🙂', '日本語 é 🙂'],
])('%j becomes %j', ([text, expected]) => {
  expect(inert(text)).toBe(expected);
});

test('a cut never leaves half a character', () => {
  expect(inert('ab🙂cd', 4)).toBe('ab…');
});

test('quoted text is one JSON string, with no control character and no tag', () => {
  const text = fc.string({
    unit: fc.oneof(fc.string({ unit: 'binary', maxLength: 1 }), fc.constantFrom('"', '\\', '</a>')),
  });
  fc.assert(
    fc.property(text, (original) => {
      const result = quoted(original, 20);
      expect(JSON.parse(result)).toBe(inert(original, 20));
      expect(JSON.parse(result).length).toBeLessThanOrEqual(20);
      expect(result).not.toMatch(/[\p{Cc}\p{Cf}]|<\/?[a-z]/u);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.for([
  ['a\n\t# b', '"a\\n\\t# b"'],
  ['👩‍💻 ❤️‍🔥 👩🏽‍🚀 1️⃣', '"👩‍💻 ❤️‍🔥 👩🏽‍🚀 1️⃣"'],
  ['می\u200cخواهم', '"می\u200cخواهم"'],
  ['<\u200d/a> é\u200d\u200d', '"<\\u200d/a> é\u200d\\u200d"'],
  ['\u202e\u2028\u0085\u{e0041}', '"\\u202e\\u2028\\u0085\\udb40\\udc41"'],
])('%j is quoted whole as %s', ([text, expected]) => {
  expect(quotedWhole(text)).toBe(expected);
});

test('text that is quoted whole reads back the same, from one line with no control or tag', () => {
  const unit = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 1 }),
    fc.constantFrom('"', '\\', '</a>', '\n', '\u200d', '\ud800', '\u2029'),
  );
  fc.assert(
    fc.property(fc.string({ unit }), (original) => {
      expect(JSON.parse(quotedWhole(original))).toBe(original);
      expect(quotedWhole(original)).not.toMatch(/[\p{Cc}\p{Zl}\p{Zp}]|<\/?[a-z]/u);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('lines and tabs are kept for a page, and what would act is spelled out', () => {
  expect(inertLines('a\r\n\tb\r\u001b')).toBe('a\n\tb\\u000d\\u001b');
});
