/** A three-way merge of lines, as the stretches that merge and those that do not. */

import { diff3Merge, diffIndices } from 'node-diff3';
import { LIMITS } from '../../shared/limits.js';

/** One character for each byte. */
export type Versions = Record<'base' | 'yours' | 'theirs', string>;

/** Each line has its end. `line` counts in your version, from 1. */
export type Clash = Record<keyof Versions, string[]> & { line: number };
export type Region = string[] | Clash;

export function isClash(region: Region): region is Clash {
  return !Array.isArray(region);
}

/** A last line gets an end like the others', so that what is added after it is only an addition. */
export function linesOf(text: string): string[] {
  const ending = text.includes('\r\n') ? '\r\n' : '\n';
  return (text === '' || text.endsWith('\n') ? text : text + ending).match(/[^\n]*\n/g) ?? [];
}

/** How many lines all begin with. */
export function commonStart(all: string[][]): number {
  const [first = []] = all;
  const differs = first.findIndex((line, place) => all.some((lines) => lines[place] !== line));
  return differs < 0 ? first.length : differs;
}

/**
 * Yours, the base and theirs, without the lines that all begin and end with. Undefined for a binary file,
 * and past the limit, since the cost of comparing grows with the square of the lines.
 */
function middlesOf(
  versions: Versions,
): { start: string[]; middles: string[][]; end: string[] } | undefined {
  const texts = [versions.yours, versions.base, versions.theirs];
  if (texts.some((text) => text.includes('\0'))) return undefined;
  const all = texts.map(linesOf);
  const start = commonStart(all);
  const end = commonStart(all.map((lines) => lines.slice(start).reverse()));
  const middles = all.map((lines) => lines.slice(start, lines.length - end));
  if (middles.some(({ length }) => length > LIMITS.settledLines)) return undefined;
  const [whole = []] = all;
  return { start: whole.slice(0, start), middles, end: whole.slice(whole.length - end) };
}

/** The base with those of your changes that theirs have too. Undefined if there are none. */
export function commonChanges(versions: Versions): string | undefined {
  const { start = [], middles = [], end = [] } = middlesOf(versions) ?? {};
  const [yours = [], base = [], theirs = []] = middles;
  const theirLines = new Map(
    diffIndices(base, theirs).map(({ buffer1, buffer2Content }) => [
      buffer1.join(),
      buffer2Content,
    ]),
  );
  const common = diffIndices(base, yours).filter(({ buffer1, buffer2Content }) => {
    const lines = theirLines.get(buffer1.join());
    return (
      lines &&
      buffer2Content.every((line) => lines.includes(line)) &&
      (buffer2Content.length > 0 || lines.length === 0)
    );
  });
  if (common.length === 0) return undefined;
  const changed = common.reduceRight(
    (lines, { buffer1: [at, count], buffer2Content }) =>
      lines.toSpliced(at, count, ...buffer2Content),
    base,
  );
  const text = [...start, ...changed, ...end].join('');
  return versions.yours.endsWith('\n') ? text : text.replace(/\r?\n$/, '');
}

export function regionsOf(versions: Versions): Region[] | undefined {
  const parts = middlesOf(versions);
  if (!parts) return undefined;
  const {
    start,
    middles: [yours = [], base = [], theirs = []],
    end,
  } = parts;
  const merged = diff3Merge(yours, base, theirs).map(({ ok = [], conflict }): Region => {
    return conflict
      ? {
          yours: conflict.a,
          base: conflict.o,
          theirs: conflict.b,
          line: start.length + conflict.aIndex + 1,
        }
      : ok;
  });
  return [start, ...merged, end];
}
