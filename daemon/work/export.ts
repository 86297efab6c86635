/** A worktree's snapshot as a commit that another process can build, or borrow. */

import { keysWhere } from '../../shared/collections.js';
import { RuniError } from '../../shared/errors.js';
import { isDecoded } from '../../shared/paths.js';
import type { BlobPair } from '../git/blob-diff.js';
import { MODES } from '../git/objects.js';
import { readStatus } from '../git/status.js';
import type { Readers } from './readers.js';
import { differs, type Snapshot, snapshotOf } from './snapshot.js';
import { readTreeDiff } from './tree-diff.js';

/** It has stand-ins for the files that a scan does not store: see `unstoredIn`. */
export function commitOfSnapshot({ merger }: Readers, snapshot: Snapshot): Promise<string> {
  if ([...snapshot.files].some(([path, file]) => differs(file) && !isDecoded(path)))
    throw new RuniError("A changed file's name is not UTF-8.", 'Commit it, or rename it.');
  return merger.writeCommit(snapshot);
}

/** The changed files that are very large, or that a filter stands between. */
export function unstoredIn({ files }: Snapshot): string[] {
  return keysWhere(files, (file) => differs(file) && file.after?.knownBy);
}

export interface Travelling {
  commit: string;
  /** How many changed files are not in it. */
  leftOut: number;
}

/**
 * The changes from `from` to the snapshot that may leave its worktree, on top of `from`. A filter may be what
 * keeps a file secret, so none that has one does. A teammate gets only those that have lines.
 */
export async function commitTravelling(
  readers: Readers,
  snapshot: Snapshot,
  terms: { from: string; hidden(paths: string[]): Promise<Set<string>>; linesOnly?: boolean },
): Promise<Travelling> {
  const { entries } = await readTreeDiff(readers, terms.from, snapshot);
  const paths = [...entries.keys()];
  const { dirty } = await readStatus(readers.checkout);
  const untracked = keysWhere(
    dirty,
    ({ state }, path) => state === 'untracked' && !entries.has(path),
  );
  const [hidden, attributesOf] = await Promise.all([
    terms.hidden([...paths, ...untracked]),
    readers.attributes.read(paths),
  ]);
  // A submodule's checkout is often just behind its commit, and would travel as a step back.
  const isCheckout = (path: string): boolean => dirty.get(path)?.index?.mode === MODES.submodule;
  const stored = [...entries].filter(
    ([path, { after }]) =>
      !hidden.has(path) && !attributesOf(path).filtered && !after?.knownBy && !isCheckout(path),
  );
  const pairs = stored.map(([, { before, after }]): BlobPair => [before?.blob, after?.blob]);
  const patches = terms.linesOnly ? await readers.blobs.compare(pairs) : undefined;
  const kept = stored.filter((_, place) => !patches || patches[place]?.hunks);
  const commit = await readers.merger.writeCommit(snapshotOf(terms.from, new Map(kept)));
  return {
    commit,
    leftOut: paths.length - kept.length + untracked.filter((path) => hidden.has(path)).length,
  };
}
