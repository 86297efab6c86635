/** Commits that go onto a branch after a squash merge are in no pull request, and git does not say so. */

import { quote } from 'shlex';
import { editsOf, touching } from '../../../shared/lines/hunks.js';
import type { Change } from '../../../shared/presence.js';
import { shortId } from '../../../shared/text.js';
import { type Commit, readCommits, readSigned } from '../../git/commits.js';
import { type ReflogEntry, wasMadeOn } from '../../git/reflog.js';
import type { Refs } from '../../git/refs.js';
import type { IntegrationChanges } from '../integration-changes.js';
import type { Readers } from '../readers.js';
import { readAllChanges } from '../tree-diff.js';
import type { BranchWork } from '../work.js';
import { commandIn, type Mishap } from './mishap.js';

/** A branch with this many commits since its merge is in use on purpose. */
const MOST_LATER_COMMITS = 20;

type Changes = ReadonlyMap<string, Change>;

interface Branch {
  head: string;
  branch: string;
  /** The branch's own reflog, and that of the remote's copy. */
  own: ReflogEntry[];
  remote: ReflogEntry[];
}

export interface Finished {
  /** The branch as it was merged, and a file of the first commit after that. */
  commit: string;
  path: string;
}

/** Whether `later` has undone a part of `earlier`. Both are against one base. */
function takesBack(later: Changes, earlier: Changes): boolean {
  return [...earlier].some(([path, { hunks = [] }]) => {
    const kept = later.get(path);
    const edits = editsOf(hunks);
    return !kept || (kept.hunks && touching(edits, editsOf(kept.hunks)).length < edits.length);
  });
}

/** The commit that was merged: the newest up to which all has landed, unless that only takes back some of an older one. */
export async function lastLanded(
  readers: Readers,
  changes: IntegrationChanges,
  commits: Commit[],
): Promise<{ place: number; all: Changes } | undefined> {
  const { entries } = await changes.diff();
  let found: { place: number; all: Changes } | undefined;
  for (const [place, { id }] of commits.slice(0, MOST_LATER_COMMITS).entries()) {
    const paths = commits.slice(place).flatMap((commit) => [...commit.changes.keys()]);
    if (!paths.every((path) => entries.has(path))) continue;
    const all = await readAllChanges(readers, changes.base.tree, id);
    if (all.size === 0 || (found && !takesBack(found.all, all))) continue;
    if (await changes.haveAll(all, true)) found = { place, all };
  }
  return found;
}

/** Those of `commits`, which are in topological order, that are `start` or its ancestors. */
function reachedFrom(start: string, commits: Commit[]): Set<string> {
  const reached = new Set([start]);
  const among = new Set<string>();
  for (const { id, parents } of commits) {
    if (!reached.has(id)) continue;
    among.add(id);
    for (const parent of parents) reached.add(parent);
  }
  return among;
}

/** The commit before `head` up to which all of the branch has landed in `changes.base.tip`. */
export async function readFinished(
  readers: Readers,
  changes: IntegrationChanges,
  { head, branch, own, remote }: Branch,
): Promise<Finished | undefined> {
  const { store } = readers;
  const { tree: base, tip } = changes.base;
  const commits = await readCommits(store, ['--topo-order', `${base}..${head}`]);
  const landed = await lastLanded(readers, changes, commits);
  if (!landed?.place) return undefined;
  const { place, all } = landed;
  const { id } = commits[place] as Commit;
  // Otherwise the commit is that of a branch below this one in a stack, or of one that it has merged.
  const isCheckedOutAgain =
    own.at(-1)?.detail.endsWith(`/${branch}`) &&
    [...own, ...remote].some(({ commit }) => commit === id);
  const wasMadeHere = [...reachedFrom(id, commits)].some((commit) => wasMadeOn(own, commit));
  if (!isCheckedOutAgain && !wasMadeHere) return undefined;
  // A commit that was only picked leaves its branch open.
  const [[merged], theirs] = await Promise.all([
    readSigned(store, [`${id}^!`]),
    readSigned(store, [`${base}..${tip}`]),
  ]);
  if (theirs.some(({ mark }) => mark === merged?.mark)) return undefined;
  const later = commits.slice(0, place).flatMap((commit) => [...commit.changes.keys()]);
  const [path = ''] = [...later.slice(-1), ...all.keys()];
  return { commit: shortId(id), path };
}

function freeName(branch: string, refs: Refs): string {
  const taken = new Set(
    Array.from(refs.keys(), (ref) => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, '')),
  );
  let number = 2;
  while (taken.has(`${branch}-${number}`)) number++;
  return `${branch}-${number}`;
}

/** A rebase refuses uncommitted changes, and its autostash can unstage them, so then there is no command. */
export function onFinished(
  root: string,
  work: BranchWork,
  { commit, path }: Finished,
  { tip, refs }: { tip: string; refs: Refs },
): Mishap {
  const branch = work.branch ?? '';
  // The rebase comes last, since it may stop.
  const steps = [
    `git switch --no-track -c ${quote(freeName(branch, refs))} ${quote(branch)}`,
    `git branch -f ${quote(branch)} ${commit}`,
    `git rebase --onto ${shortId(tip)} ${commit}`,
  ];
  const command = work.lineage?.clean ? commandIn(root, steps.join(' && ')) : undefined;
  return { path, grade: { kind: 'misplaced', reason: 'finished-branch', commit, command } };
}
