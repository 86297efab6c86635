/** Commits that go onto a branch after a squash merge are in no pull request, and git does not say so. */

import { quote } from 'shlex';
import { mapValues } from '../../../shared/collections.js';
import { shortId } from '../../../shared/text.js';
import { readCommits, readSigned } from '../../git/commits.js';
import { type ReflogEntry, wasMadeOn } from '../../git/reflog.js';
import type { IntegrationChanges } from '../integration-changes.js';
import type { Readers } from '../readers.js';
import { snapshotOf } from '../snapshot.js';
import { readChanges, readTreeDiff } from '../tree-diff.js';
import type { BranchWork } from '../work.js';
import { commandIn, type Mishap } from './mishap.js';

/** A branch with this many commits since its merge is in use on purpose. */
const MOST_LATER_COMMITS = 20;

export interface Finished {
  /** The branch as it was merged, and a file of the first commit after that. */
  commit: string;
  path: string;
}

/** The newest commit before `head` up to which all of the branch has landed in `changes.base.tip`. */
export async function readFinished(
  readers: Readers,
  changes: IntegrationChanges,
  { head, branch, reflog }: { head: string; branch: string; reflog: ReflogEntry[] },
): Promise<Finished | undefined> {
  const { store } = readers;
  const { tree: base, tip } = changes.base;
  const { entries } = await changes.diff();
  const commits = await readCommits(store, ['--topo-order', `${base}..${head}`]);
  // Otherwise the commit is that of a branch below this one in a stack.
  const isCheckedOutAgain = reflog.at(-1)?.detail.endsWith(`/${branch}`);
  for (const [place, { id }] of commits.slice(0, MOST_LATER_COMMITS).entries()) {
    const paths = commits.slice(place).flatMap((commit) => [...commit.changes.keys()]);
    if (!paths.every((path) => entries.has(path))) continue;
    const diff = await readTreeDiff(readers, base, snapshotOf(id));
    const all = await readChanges(readers, diff, diff.entries.keys());
    const landed = await changes.landed(mapValues(all, (change) => ({ change, committed: true })));
    const [path] = all.keys();
    if (path === undefined || landed.size < all.size) continue;
    const isOwn = commits.slice(place).some((commit) => wasMadeOn(reflog, commit.id));
    if (id === head || !(isCheckedOutAgain || isOwn)) return undefined;
    // A commit that was only picked leaves its branch open.
    const [[own], theirs] = await Promise.all([
      readSigned(store, [`${id}^!`]),
      readSigned(store, [`${base}..${tip}`]),
    ]);
    if (theirs.some(({ mark }) => mark === own?.mark)) return undefined;
    const later = commits.slice(0, place).flatMap((commit) => [...commit.changes.keys()]);
    return { commit: shortId(id), path: later.at(-1) ?? path };
  }
  return undefined;
}

/** A rebase refuses uncommitted changes, and its autostash can unstage them, so then there is no command. */
export function onFinished(
  root: string,
  work: BranchWork,
  { commit, path }: Finished,
  tip: string,
): Mishap {
  const branch = work.branch ?? '';
  const steps = [
    `git rebase --onto ${shortId(tip)} ${commit} ${quote(branch)}`,
    `git switch -c ${quote(`${branch}-2`)}`,
    `git branch -f ${quote(branch)} ${commit}`,
  ];
  const command = work.lineage?.clean ? commandIn(root, steps.join(' && ')) : undefined;
  return { path, grade: { kind: 'misplaced', reason: 'finished-branch', commit, command } };
}
