/**
 * git does not know that a squash is a branch's old commits. A merge would bring back what either side
 * has taken out since, and a rebase would replay them.
 */

import { type Git, type RawPath, rawFields } from '../git.js';
import { mergeTrees, scratchCommit, treeOf } from '../trees.js';
import { hasChangesOf } from './rewrites.js';

const MOST_OWN_COMMITS = 20;
const MOST_TARGET_COMMITS = 1_000;
const MOST_MERGES = 100;
const MOST_LATER_COMMITS = 10;
const PLAIN_COMMITS = ['--first-parent', '--min-parents=1', '--max-parents=1'];
const NAMES = ['-z', '--name-only', '--no-renames', '--no-relative', '--no-ext-diff'];

interface Commit {
  id: string;
  tree: string;
  /** Its author, their time and its subject, which a cherry-pick keeps. */
  mark: string;
  paths: Set<RawPath>;
}

/** Newest first. */
async function commitsIn(git: Git, selection: string[]): Promise<Commit[]> {
  const format = ['--no-show-signature', '--no-notes', '--format=%x00%H %T %at %ae %s'];
  const { stdout } = await git(['log', ...NAMES, ...format, ...selection, '--']);
  const commits: Commit[] = [];
  const fields = rawFields(stdout);
  for (const [place, field] of fields.entries()) {
    const [id = '', tree = '', ...mark] = field.split(' ');
    if (fields[place - 1] === '')
      commits.push({ id, tree, mark: mark.join(' '), paths: new Set() });
    else if (field !== '') commits.at(-1)?.paths.add(field.replace(/^\n/, ''));
  }
  return commits;
}

/** The files in which a commit's whole branch differs from where it left the target. */
async function pathsUpTo(git: Git, { id }: Commit, target: string): Promise<Set<RawPath>> {
  // It fails where there is no history in common, which the sync then says.
  const { stdout } = await git(['diff', ...NAMES, `${target}...${id}`, '--'], { answers: [128] });
  return new Set(rawFields(stdout));
}

function isWithin(some: Set<RawPath>, all: Set<RawPath>): boolean {
  return some.size > 0 && [...some].every((path) => all.has(path));
}

/** Nothing less than the very result counts: a larger commit may have the same change by chance. */
async function isSquashOf(git: Git, squash: Commit, { id }: Commit): Promise<boolean> {
  return (await mergeTrees(git, `${squash.id}^`, id)).tree === squash.tree;
}

/** Work that was reverted whole has not landed, and its branch keeps it. */
async function isReverted(
  git: Git,
  squash: Commit,
  landed: Commit[],
  target: string,
): Promise<boolean> {
  const revert = await scratchCommit(git, await treeOf(git, `${squash.id}^`), [squash.id]);
  const later = landed
    .slice(0, landed.indexOf(squash))
    .filter(({ paths }) => isWithin(squash.paths, paths))
    .slice(-MOST_LATER_COMMITS);
  for (const id of [target, ...later.map((one) => one.id)])
    if (await hasChangesOf(git, id, revert)) return true;
  return false;
}

/** The newest commit of `head` that has landed in `target` by a squash merge. */
export async function squashedUpTo(
  git: Git,
  head: string,
  target: string,
): Promise<string | undefined> {
  const [own, landed] = await Promise.all([
    commitsIn(git, ['--topo-order', `--max-count=${MOST_OWN_COMMITS}`, head, `^${target}`]),
    commitsIn(git, [...PLAIN_COMMITS, `--max-count=${MOST_TARGET_COMMITS}`, target, `^${head}`]),
  ]);
  const changed = new Set(own.flatMap(({ paths }) => [...paths]));
  const marks = new Set(own.map(({ mark }) => mark));
  // A commit that was only picked, one way or the other, leaves the rest as it is.
  const suspects = landed.filter(({ mark, paths }) => !marks.has(mark) && isWithin(paths, changed));
  if (suspects.length === 0) return undefined;

  const onTarget = new Set(landed.flatMap(({ paths }) => [...paths]));
  const sources = await Promise.all(
    own.map(async (commit) => ({ ...commit, paths: await pathsUpTo(git, commit, target) })),
  );
  const pairs = suspects.flatMap((squash) =>
    sources
      .filter(({ paths }) => isWithin(squash.paths, paths) && isWithin(paths, onTarget))
      .map((source) => ({ squash, source })),
  );
  for (const { squash, source } of pairs.slice(0, MOST_MERGES)) {
    if ((await isSquashOf(git, squash, source)) && !(await isReverted(git, squash, landed, target)))
      return source.id;
  }
  return undefined;
}
