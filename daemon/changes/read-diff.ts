/** A file's change as text, for `runi why`. Nothing else in the daemon keeps or shows content. */
import { LIMITS } from '../../shared/limits.js';
import type { Change, Hunk } from '../../shared/presence.js';
import type { Checkout } from '../git/checkout.js';
import { readConfig } from '../git/config.js';
import { emptyTree } from '../git/objects.js';
import { gitText } from '../git/run.js';
import type { Readers } from './readers.js';

export interface Diff {
  diff: string;
  /** It ends at the limit. */
  cut: boolean;
}

/** Without `head`, to the files on the disk. */
export interface Range {
  base: string | undefined;
  head?: string | undefined;
}

function capped(text: string): Diff {
  const cut = text.length > LIMITS.diffLength;
  return {
    diff: cut ? text.slice(0, text.lastIndexOf('\n', LIMITS.diffLength - 1) + 1) : text,
    cut,
  };
}

/**
 * The hunks of a unified diff, without its header. Undefined where there are no lines to show: for
 * a binary or huge file, a commit that this clone lacks, or a file that a filter may encrypt.
 */
export async function readDiff(
  { checkout, differ, attributes }: Readers,
  { base, head }: Range,
  { path, change }: { path: string; change?: Change | undefined },
): Promise<Diff | undefined> {
  const paths = [path].concat(change?.renamedTo?.path ?? []);
  const traits = await attributes.read(paths);
  if (paths.some((one) => traits.get(one)?.filtered)) return undefined;
  const from = base ?? emptyTree((await readConfig(checkout)).objectFormat);
  const patch = await differ.asText(from, head, paths);
  const start = patch.search(/^@@ /m);
  return start < 0 ? undefined : capped(patch.slice(start));
}

/** The lines of a blob that `hunks` replace, or else that they follow, each behind its number. */
export async function readBaseLines(
  checkout: Checkout,
  blob: string,
  hunks: Hunk[],
): Promise<string | undefined> {
  const text = await gitText(checkout, ['cat-file', 'blob', blob], { answers: [128] });
  const lines = text.split(/\r?\n/);
  const shown = hunks.flatMap(([start, end]) => {
    const first = start === end ? Math.max(0, start - 1) : start;
    return lines.slice(first, end).map((line, index) => `${first + index + 1}: ${line}\n`);
  });
  return (text && capped(shown.join('')).diff) || undefined;
}
