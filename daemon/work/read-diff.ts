/** A file's change as text, for `runi why`. Nothing else in the daemon keeps or shows content. */

import { splitByLines, textOf } from '../../shared/diff.js';
import { LIMITS } from '../../shared/limits.js';
import { type Edit, editsOf } from '../../shared/lines/hunks.js';
import type { LineSpan } from '../../shared/overlap-kinds.js';
import type { Change } from '../../shared/presence.js';
import type { WorkFile } from '../../shared/work.js';
import { gitText } from '../git/run.js';
import type { ObjectStore } from '../git/store.js';
import type { Readers } from './readers.js';

export interface Diff {
  diff: string;
  /** It ends at the limit. */
  cut: boolean;
}

function capped(text: string): Diff {
  const cut = text.length > LIMITS.diffLength;
  const end = cut ? text.lastIndexOf('\n', LIMITS.diffLength - 1) + 1 : text.length;
  return { diff: text.slice(0, end), cut };
}

/**
 * The hunks of a unified diff, without its header. Those with the lines `first` come first, so that
 * the limit does not cut them off. Undefined where there are no lines to show: for
 * a binary or huge file, a blob that this clone lacks, or a file that a filter may encrypt.
 */
export async function readDiff(
  readers: Readers,
  file: WorkFile,
  first?: LineSpan[],
): Promise<Diff | undefined> {
  const { path, change } = file;
  if (!change) return undefined;
  const paths = [path].concat(change.renamedTo?.path ?? []);
  const attributesOf = await readers.attributes.read(paths);
  const { digest } = change.renamedTo ?? change;
  const isUnknown = digest === undefined && change.kind !== 'deleted';
  if (isUnknown || paths.some((one) => attributesOf(one).filtered)) return undefined;
  const patch = await readers.blobs.asText([change.baseBlob, digest]);
  const hunks = splitByLines(patch, first).flat();
  return hunks.length === 0 ? undefined : capped(textOf(hunks));
}

/** The lines of a blob that `hunks` replace, or else that they follow, each behind its number. */
export async function readBaseLines(
  store: ObjectStore,
  change?: Change,
  first: LineSpan[] = [],
): Promise<string | undefined> {
  const { baseBlob: blob, hunks } = change ?? {};
  if (!blob || !hunks) return undefined;
  const text = await gitText(store, ['cat-file', 'blob', blob], { answers: [128] });
  const lines = text.split(/\r?\n/);
  const isFirst = ({ lines: [from, to] }: Edit): boolean =>
    first.some(([start, end]) => start <= to && from <= end);
  const edits = editsOf(hunks).sort((a, b) => Number(isFirst(b)) - Number(isFirst(a)));
  const shown = edits.flatMap(({ start, end }) => {
    const from = start === end ? Math.max(0, start - 1) : start;
    return lines.slice(from, end).map((line, index) => `${from + index + 1}: ${line}\n`);
  });
  return (text && capped(shown.join('')).diff) || undefined;
}
