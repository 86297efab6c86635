/** Finds out what the other side of a finding did: from this machine, this clone or its owner. */

import type { Side } from '../../shared/finding.js';
import type { WhyOther } from '../../shared/why.js';
import { entriesAt } from '../git/commits.js';
import { isOnRemote } from '../git/refs.js';
import { GitFailure } from '../git/run.js';
import type { Tree } from '../model/tree.js';
import { type Diff, readBaseLines, readDiff } from '../work/read-diff.js';
import type { Engine } from './engine.js';
import type { Question } from './shared-diffs.js';

const NO_LINES = 'It has no lines to show: it is binary, too large, filtered, or only renamed.';

const ONE_SIDED = 'The finding is about your own copy of the file.';

export type Evidence = Pick<WhyOther, 'diff' | 'cut' | 'noDiff' | 'baseLines' | 'state'>;

/** Whether the side's commit has its version of the file. Undefined if the clone lacks that commit. */
async function isCommitted({ worktree }: Tree, side: Side): Promise<boolean | undefined> {
  const { head, file, source } = side;
  if (source === 'pushed' || source === 'integration') return true;
  if (!head || !file.change) return undefined;
  const { path, digest } = file.change.renamedTo ?? { path: file.path, digest: file.change.digest };
  try {
    return (await entriesAt(worktree.readers.store, head, [path])).get(path)?.blob === digest;
  } catch (error) {
    if (error instanceof GitFailure) return undefined;
    throw error;
  }
}

async function stateOf(tree: Tree, side: Side, committed?: boolean): Promise<Evidence['state']> {
  const { head, file, holdings } = side;
  if (committed && head)
    return (await isOnRemote(tree.worktree.checkout, head)) ? 'pushed' : 'committed';
  const lineage = holdings[0]?.entry.info.lineage;
  if (committed === undefined && lineage?.clean) return 'committed';
  const isInNoCommit = lineage && file.change && !file.change.firstCommit;
  return committed === false || isInNoCommit ? 'uncommitted' : undefined;
}

function shown(found: Diff | undefined): Evidence {
  if (!found) return { diff: null, noDiff: NO_LINES };
  return { diff: found.diff, cut: found.cut || undefined };
}

export async function evidenceOf({ trees, diffs }: Engine, asked: Question): Promise<Evidence> {
  const { tree, side } = asked;
  if (side.source === 'integration' && !side.file.change) return { diff: null, noDiff: ONE_SIDED };
  const entry = side.holdings[0]?.entry;
  const checkout =
    entry && tree.workspace.isHere(entry.machine) ? entry.info.checkout : side.checkout;
  const sibling = trees.ofRepository(tree.repository.id).find(({ id }) => id === checkout);
  const source = sibling ?? tree;
  const committed = await isCommitted(source, side);
  const state = await stateOf(source, side, committed);
  if (committed || sibling)
    return { state, ...shown(await readDiff(source.worktree.readers, side.file, side.lines)) };
  const isElsewhere = entry && !tree.workspace.isHere(entry.machine);
  const shared = isElsewhere ? await diffs.ask(entry, asked) : undefined;
  if (shared && 'diff' in shared) return { state, ...shown(shared) };
  const baseLines = await readBaseLines(tree.worktree.readers.store, side.file.change, side.lines);
  const noDiff = `It is in no commit that this clone has. ${shared?.whyNot ?? ''}`.trim();
  return { state, diff: null, noDiff, baseLines };
}
