import { rmSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { located, useClones } from '../../test/support/watched.js';
import { Cache } from '../platform/cache.js';
import { Readers } from '../work/readers.js';
import { entriesAt, parseCommits, readCommits } from './commits.js';
import { parsePatch } from './patch.js';
import { parseReflog } from './reflog.js';
import { parseStatus, readStatus } from './status.js';

const NAME_PARTS = [
  'a',
  ' ',
  '"',
  '\\',
  '\n',
  '\t',
  '\r',
  'é',
  '日',
  '*',
  ':',
  '-',
  '#',
  '?',
  ' b/',
];
const names = fc
  .array(fc.constantFrom(...NAME_PARTS), { minLength: 1, maxLength: 6 })
  .map((parts) => `${parts.join('')}x`);

const LINES = ['a', 'b', '', '-a', '+b', '@@ -1 +1 @@', 'diff --git a a', '\\ No newline', 'é\r'];
const texts = fc
  .tuple(fc.array(fc.constantFrom(...LINES), { maxLength: 12 }), fc.constantFrom('', '\n'))
  .map(([lines, ending]) => lines.join('\n') + ending);

const linesOf = (text: string) => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

describe("git's output", () => {
  it('is read right for any file name and any text', async () => {
    const samples = fc.sample(fc.tuple(names, texts, texts), { seed: 7, numRuns: 400 });
    const files = new Map(
      samples.flatMap(([name, old, now]) => (old === now ? [] : [[name, { old, now }]])),
    );
    const { repo, at } = useClones(
      Object.fromEntries([...files].map(([name, { old }]) => [name, old])),
    );
    const checkout = located(repo);
    const paths = [...files.keys()].sort();
    for (const [name, { now }] of files) repo.write(name, now);

    const readers = new Readers(checkout, new Cache(), at('scratch').root);
    const format = await readers.store.open();
    const olds = await entriesAt(readers.store, repo.git('rev-parse', 'HEAD'), paths);
    const ids = new Map(
      paths.map((name) => [
        name,
        readers.store.put(format, 'blob', Buffer.from(files.get(name).now)),
      ]),
    );
    const read = await readers.blobs.compare(
      paths.map((name) => [olds.get(name).blob, ids.get(name)]),
    );
    const patches = new Map(paths.map((name, index) => [name, read[index]]));
    const textOfHash = new Map<string, string>();
    for (const [name, { old, now }] of files) {
      const { hunks } = patches.get(name);
      // Outside the hunks the two texts are the same, and one hash stands for one text.
      const [before, after] = [linesOf(old), linesOf(now)];
      const rebuilt = [...before];
      let shift = 0;
      for (const [start, end, added, hash] of hunks) {
        const lines = after.slice(start + shift, start + shift + added);
        rebuilt.splice(start + shift, end - start, ...lines);
        shift += added - (end - start);
        expect(textOfHash.get(hash) ?? lines.join('')).toBe(lines.join(''));
        textOfHash.set(hash, lines.join(''));
      }
      expect(rebuilt).toEqual(after);
    }
    expect(new Set(textOfHash.values()).size).toBe(textOfHash.size);
    expect(textOfHash.size).toBeGreaterThan(100);

    expect([...(await readStatus(checkout)).dirty.keys()].sort()).toEqual(paths);
    expect([...(await readStatus(checkout, paths.slice(0, 50))).dirty.keys()].sort()).toEqual(
      paths.slice(0, 50),
    );
    rmSync(repo.path(paths[0]));
    repo.commit();
    const [commit] = await readCommits(readers.store, [repo.git('rev-parse', 'HEAD')]);
    expect([...commit.changes.keys()].sort()).toEqual(paths);
    expect(commit.changes.get(paths[0]).after).toBeUndefined();
    expect(commit.changes.get(paths[1]).after.blob).toBe(ids.get(paths[1]));
  });

  it('makes no parser throw, however it is garbled', async () => {
    const starts = fc.constantFrom(
      '',
      '# ',
      '1 ',
      'u ',
      '? ',
      ':',
      '@@ -',
      'diff --git "',
      'a HEAD@{1}',
    );
    const records = fc.array(fc.tuple(starts, fc.string()).map((parts) => parts.join('')));
    const property = fc.asyncProperty(records, async (lines) => {
      expect(parseStatus(lines).dirty.size).toBeLessThanOrEqual(lines.length);
      expect(parseCommits(lines).length).toBeLessThanOrEqual(lines.length);
      expect(parseReflog(lines).length).toBeLessThanOrEqual(lines.length);
      expect((await parsePatch(Buffer.from(lines.join('\n')))).size).toBeLessThanOrEqual(
        lines.length,
      );
    });
    await fc.assert(property, { seed: 3, numRuns: 300 });
  });
});
