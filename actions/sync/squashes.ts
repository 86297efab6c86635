/**
 * git does not know that a squash, or a run of rebased copies, is a branch's old commits. A merge would
 * bring back what either side has taken out since, and a rebase would replay them.
 */

import { type Git, type RawPath, rawFields } from '../git.js';
import { mergeTrees, scratchCommit, treeOf } from '../trees.js';
import { hasChangesOf } from './rewrites.js';

const MOST_OWN_COMMITS = 20;
const MOST_TARGET_COMMITS = 1_000;
const MOST_MERGES = 100;
const MOST_LOWER_LOOKUPS = 10;
const MOST_LATER_COMMITS = 10;
/** A merge commit counts by what it has brought in, as where a server rebases a branch and then merges it. */
const MAIN_LINE = ['--first-parent', '--min-parents=1', '--diff-merges=first-parent'];
const NAMES = ['-z', '--name-only', '--no-renames', '--no-relative', '--no-ext-diff'];

interface Commit {
  id: string;
  tree: string;
  /** Its author, their time and its subject, which a cherry-pick keeps. */
  mark: string;
  paths: Set<RawPath>;
}

/** One commit of the target, or several in a row as if they were squashed. */
interface Squash extends Commit {
  parent: string;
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

/** A rebase-merge leaves a run of commits that have the `marks` of the branch's own. */
function withRunsJoined(landed: Commit[], marks: Set<string>): Squash[] {
  const squashes: Squash[] = [];
  for (const commit of landed) {
    const newer = squashes.at(-1);
    const parent = `${commit.id}^`;
    if (newer && marks.has(newer.mark) && marks.has(commit.mark)) {
      newer.parent = parent;
      newer.paths = new Set([...newer.paths, ...commit.paths]);
    } else {
      squashes.push({ ...commit, parent });
    }
  }
  return squashes;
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

/**
 * Nothing less than the very result counts: a larger commit may have the same change by chance.
 * `below` is an earlier commit of the branch that had landed by then.
 */
async function isSquashOf(
  git: Git,
  squash: Squash,
  { id }: Commit,
  below?: string,
): Promise<boolean> {
  const { parent } = squash;
  const onto = below
    ? await scratchCommit(git, await treeOf(git, parent), [parent, below])
    : parent;
  return (await mergeTrees(git, onto, id)).tree === squash.tree;
}

/** Work that was reverted whole has not landed, and its branch keeps it. */
async function isReverted(
  git: Git,
  squash: Squash,
  landed: Squash[],
  target: string,
): Promise<boolean> {
  const revert = await scratchCommit(git, await treeOf(git, squash.parent), [squash.id]);
  const later = landed
    .slice(0, landed.indexOf(squash))
    .filter(({ paths }) => isWithin(squash.paths, paths))
    .slice(-MOST_LATER_COMMITS);
  for (const id of [target, ...later.map((one) => one.id)])
    if (await hasChangesOf(git, id, revert)) return true;
  return false;
}

/** The newest commit of `head` that has landed in `target` by a squash or a rebase. */
export async function squashedUpTo(
  git: Git,
  head: string,
  target: string,
  budget: { lookups: number } = { lookups: MOST_LOWER_LOOKUPS },
): Promise<string | undefined> {
  const [own, mainLine] = await Promise.all([
    commitsIn(git, ['--topo-order', `--max-count=${MOST_OWN_COMMITS}`, head, `^${target}`]),
    commitsIn(git, [...MAIN_LINE, `--max-count=${MOST_TARGET_COMMITS}`, target, `^${head}`]),
  ]);
  const changed = new Set(own.flatMap(({ paths }) => [...paths]));
  const landed = withRunsJoined(mainLine, new Set(own.map(({ mark }) => mark)));
  const suspects = landed.filter(({ paths }) => isWithin(paths, changed));
  if (suspects.length === 0) return undefined;

  const onTarget = new Set(landed.flatMap(({ paths }) => [...paths]));
  const sources = await Promise.all(
    own.map(async (commit) => ({ ...commit, paths: await pathsUpTo(git, commit, target) })),
  );
  const mayBeSource = (squash: Squash, { mark, paths }: Commit): boolean =>
    mark === squash.mark || (isWithin(squash.paths, paths) && isWithin(paths, onTarget));
  const pairs = suspects.flatMap((squash) =>
    sources.filter((source) => mayBeSource(squash, source)).map((source) => ({ squash, source })),
  );
  // In a stack, each branch is squashed onto the squash of the one below it.
  const isStackedSquashOf = async (squash: Squash, source: Commit): Promise<boolean> => {
    if (source.id === own.at(-1)?.id || budget.lookups-- <= 0) return false;
    const below = await squashedUpTo(git, `${source.id}^`, squash.parent, budget);
    return below !== undefined && isSquashOf(git, squash, source, below);
  };
  for (const { squash, source } of pairs.slice(0, MOST_MERGES)) {
    const isIt =
      (await isSquashOf(git, squash, source)) || (await isStackedSquashOf(squash, source));
    if (isIt && !(await isReverted(git, squash, landed, target))) return source.id;
  }
  return undefined;
}
