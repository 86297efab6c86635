/** A three-way merge of lines, as the stretches that merge and those that do not. */

import { diff3Merge } from 'node-diff3';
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

/** Undefined for a binary file, and past the limit, since the cost grows with the square of the lines. */
export function regionsOf(versions: Versions): Region[] | undefined {
  const texts = [versions.yours, versions.base, versions.theirs];
  if (texts.some((text) => text.includes('\0'))) return undefined;
  const all = texts.map(linesOf);
  const start = commonStart(all);
  const end = commonStart(all.map((lines) => lines.slice(start).reverse()));
  const [yours = [], base = [], theirs = []] = all.map((lines) =>
    lines.slice(start, lines.length - end),
  );
  if (Math.max(yours.length, base.length, theirs.length) > LIMITS.settledLines) return undefined;
  const merged = diff3Merge(yours, base, theirs).map(({ ok = [], conflict }): Region => {
    return conflict
      ? {
          yours: conflict.a,
          base: conflict.o,
          theirs: conflict.b,
          line: start + conflict.aIndex + 1,
        }
      : ok;
  });
  const [whole = []] = all;
  return [whole.slice(0, start), ...merged, whole.slice(whole.length - end)];
}
