/** What follows a benchmark's name. A mistyped word must not start the whole of a long run. */
import { RuniError } from '../../shared/errors.js';

export function rowOf<Row extends string>(word: string | undefined, rows: Row[]): Row | undefined {
  const row = rows.find((name) => name === word);
  if (word === row) return row;
  throw new RuniError(`There is no row "${word}". Choose from: ${rows.join(', ')}.`);
}

export function sizeOf(word: string | undefined, usual: number, least = 1): number {
  const size = Number(word ?? usual);
  if (Number.isInteger(size) && size >= least) return size;
  throw new RuniError(`The size must be a whole number from ${least}, and "${word}" is not.`);
}
