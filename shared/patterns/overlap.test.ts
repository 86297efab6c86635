import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { RuniError } from '../errors.js';
import { analyzePathOverlap } from '../index.js';
import { LIMITS } from '../limits.js';
import { isRepositoryPath } from '../paths.js';
import { boundedCovers, covers } from './covers.js';

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');

function expectWitness(a, b, witness) {
  expect(analyzePathOverlap(a, b)).toEqual({ overlap: witness !== null, witness });
  expect(analyzePathOverlap(b, a)).toEqual({ overlap: witness !== null, witness });
}

describe('pairs that are easy to get wrong', () => {
  it.each(JSON.parse(read('test/fixtures/claims.json')))('$a and $b', ({ a, b, witness }) => {
    expectWitness(a, b, witness);
  });

  it.each([
    ['**', '**', 'x'],
    ['.', 'src/a.ts', 'src/a.ts'],
    ['.*', '*.', '.x.'],
    ['.?', '?.', null],
    ['*', '.env', '.env'],
    ['a**b', 'a/b', null],
    ['{a,b}.ts', 'a.ts', null],
    ['[ab].ts', 'a.ts', null],
    ['src/A.ts', 'src/a.ts', null],
    ['?.md', '😀.md', '😀.md'],
    ['??.md', '😀.md', null],
    ['caf?', 'cafe\u0301', 'caf\u00e9'],
    ['caf\u00e9/**', 'cafe\u0301/menu', 'caf\u00e9/menu'],
    ['packages/*/', 'packages/api/src/a.ts', 'packages/api/src/a.ts'],
  ])('%s and %s', expectWitness);
});

it('gives the answers in the table of docs/claims.md', () => {
  const section = read('docs/claims.md').split('## Examples')[1].split('\n## ')[0];
  const rows = section.split('\n').filter((line) => line.startsWith('| `'));
  expect(rows.length).toBeGreaterThan(10);
  for (const row of rows) {
    const [a, b, witness] = row
      .split('|')
      .slice(1, 4)
      .map((cell) => cell.trim());
    expectWitness(a.slice(1, -1), b.slice(1, -1), witness === 'none' ? null : witness.slice(1, -1));
  }
});

describe('against brute force', () => {
  /** The manual's rules, read directly and with no automaton. */
  function matcher(pattern) {
    const plain = !/[*?]/.test(pattern);
    const parts = [...pattern.split('/'), ...(plain ? ['**'] : [])].map((part) => {
      const source = part.replaceAll('.', '\\.').replaceAll('?', '.').replace(/\*+/g, '.*');
      return part === '**' ? part : new RegExp(`^${source}$`);
    });
    const matches = (names, part, name) => {
      if (part === parts.length) return name === names.length;
      const more = name < names.length;
      if (parts[part] !== '**') {
        return more && parts[part].test(names[name]) && matches(names, part + 1, name + 1);
      }
      return matches(names, part + 1, name) || (more && matches(names, part, name + 1));
    };
    return (path) => matches(path.split('/'), 0, 0);
  }

  const LONGEST = 6;
  const texts = [''];
  for (const text of texts) {
    if (text.length < LONGEST) texts.push(...[...'ab./'].map((character) => text + character));
  }
  const shortestFirst = texts.filter(isRepositoryPath);

  const glob = fc.string({ unit: fc.constantFrom(...'aab.**?'), minLength: 1, maxLength: 3 });
  const segment = fc.oneof({ arbitrary: glob, weight: 4 }, fc.constant('**'));
  const pattern = fc
    .array(segment, { minLength: 1, maxLength: 3 })
    .map((segments) => segments.join('/'))
    .filter(isRepositoryPath);

  it('misses no overlap, and each witness is valid, covered by both and shortest', () => {
    const answers = { overlap: 0, none: 0 };
    const property = fc.property(pattern, pattern, (a, b) => {
      const [inA, inB] = [matcher(a), matcher(b)];
      const shortest = shortestFirst.find((path) => inA(path) && inB(path));
      const { overlap, witness } = analyzePathOverlap(a, b);
      answers[overlap ? 'overlap' : 'none']++;

      expect(analyzePathOverlap(b, a)).toEqual({ overlap, witness });
      if (!overlap) return void expect(shortest).toBeUndefined();
      expect([isRepositoryPath(witness), inA(witness), inB(witness)]).toEqual([true, true, true]);
      if (shortest) expect(witness).toHaveLength(shortest.length);
      else expect(witness.length).toBeGreaterThan(LONGEST);
    });
    fc.assert(property, { seed: 1, numRuns: 2_000 });
    expect(Math.min(answers.overlap, answers.none)).toBeGreaterThan(400);
  });

  it('covers exactly the paths that the rules say', () => {
    const property = fc.property(pattern, (glob) => {
      const matches = matcher(glob);
      expect(shortestFirst.filter((path) => covers(glob, path) !== matches(path))).toEqual([]);
    });
    fc.assert(property, { seed: 2, numRuns: 200 });
  });
});

describe('a held file', () => {
  it('is a path, never a pattern', () => {
    expect(covers('src/a.ts', 'src/*.ts')).toBe(false);
    expect(covers('src/a/b.ts', 'src/**')).toBe(false);
    expect(covers('src/?.ts', 'src/*.ts')).toBe(true);
    expect(covers('src/a.ts', 'src')).toBe(false);
    expect(covers('?/😀', '😀/😀')).toBe(true);
  });

  it('is matched without backtracking', () => {
    expect(covers(`${'*a'.repeat(250)}b`, 'a'.repeat(1_000))).toBe(false);
    expect(covers(`${'**/a/'.repeat(100)}b`, `${'a/'.repeat(500)}b`)).toBe(true);
  });
});

describe('limits', () => {
  it('answers "overlap" with no witness at the ceiling, even for a pair that has none', () => {
    const [a, b] = [`${'*a'.repeat(250)}*/?`, `${'*b'.repeat(250)}*/??`];
    expect(analyzePathOverlap(a, b)).toEqual({ overlap: true, witness: null });
    expectWitness('*a*/?', '*b*/??', null);
  });

  it('stays below the ceiling for everyday patterns of the greatest length', () => {
    const deep = `${'directory/'.repeat(50)}file.ts`;
    expectWitness(deep, '**/directory/**/*.ts', deep);
  });

  it.each(['', '  ', '..', 'a/../../b', '/etc', 'a\0', 'a'.repeat(LIMITS.patternLength + 1)])(
    'refuses %j on either side',
    (bad) => {
      expect(() => analyzePathOverlap(bad, 'src')).toThrow(RuniError);
      expect(() => analyzePathOverlap('src', bad)).toThrow(RuniError);
    },
  );
});

it('leaves costly patterns open once the work is used up, and still decides everyday ones', () => {
  const bounded = boundedCovers();
  const path = `src/${'a'.repeat(956)}.ts`;
  const costly = Array.from({ length: 1_000 }, (_, n) => `src/${'*a'.repeat(240)}*${n}*`);
  const verdicts = costly.map((pattern) => bounded(pattern, path));
  expect(verdicts[0]).toBe(false);
  expect(verdicts.filter((verdict) => verdict === undefined).length).toBeGreaterThan(980);
  const everyday = ['src', 'src/**', '**/*.md', 'src/*.ts', 'src/*b*'];
  expect(everyday.map((pattern) => bounded(pattern, path))).toEqual([
    true,
    true,
    false,
    true,
    false,
  ]);
});
