/** What `tsconfig.json` and `package.json` have in common. */
import { parse } from 'jsonc-parser';

import type { Files } from '../files.js';

export type Settings = Record<string, unknown>;

/** Anything but an object counts as an empty one. */
export function asSettings(value: unknown): Settings {
  return typeof value === 'object' && value !== null ? (value as Settings) : {};
}

export function readSettings(files: Files, path: string): Promise<Settings> {
  return files.once(`settings ${path}`, async () =>
    asSettings(parse((await files.read(path)) ?? '')),
  );
}

/** Every string in a value, however its conditions nest. */
export function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return Object.values(asSettings(value)).flatMap(stringsIn);
}

/** Looks a specifier up among patterns with at most one `*`. The longest prefix wins. */
export function mapped(patterns: Settings, specifier: string): string[] {
  if (Object.hasOwn(patterns, specifier)) return stringsIn(patterns[specifier]);
  const [best] = Object.keys(patterns)
    .map((pattern) => pattern.split('*'))
    .filter(([prefix = '', suffix]) => {
      return suffix !== undefined && specifier.startsWith(prefix) && specifier.endsWith(suffix);
    })
    .sort(([a = ''], [b = '']) => b.length - a.length);
  if (!best) return [];
  const [prefix = '', suffix = ''] = best;
  const matched = specifier.slice(prefix.length, specifier.length - suffix.length);
  return stringsIn(patterns[best.join('*')]).map((target) => target.replace('*', () => matched));
}
