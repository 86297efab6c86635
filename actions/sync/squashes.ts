/**
 * git does not know that a squash, or a run of rebased copies, is a branch's old commits. A merge would
 * bring back what either side has taken out since, and a rebase would replay them.
 */

import { type Git, type RawPath, rawFields } from '../git.js';
import { mergeTrees, scratchCommit, treeOf } from '../trees.js';
import { hasChangesOf } from './rewrites.js';
import { isAncestor } from './steps.js';

const MOST_OWN_COMMITS = 20;
const MOST_TARGET_COMMITS = 1_000;
const MOST_MERGES = 100;
const MOST_LATER_COMMITS = 10;
/** A merge commit counts by what it has brought in, as where a server rebases a branch and then merges it. */
const MAIN_LINE = ['--first-parent', '--min-parents=1', '--diff-merges=first-parent'];
/** A merge commit counts by what was edited in it. */
const OWN_LINE = ['--topo-order', '--diff-merges=combined'];
const HEADING = /^([0-9a-f ]{81,})\/(.*)/s;
const NAMES = ['-z', '--name-only', '--no-renames', '--no-relative', '--no-ext-diff'];

interface Commit {
  id: string;
  tree: string;
  parents: string[];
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
  const format = ['--no-show-signature', '--no-notes', '--format=%x00%H %T %P/%at %ae %s'];
  const { stdout } = await git(['log', ...NAMES, ...format, ...selection, '--']);
  const commits: Commit[] = [];
  const fields = rawFields(stdout);
  for (const [place, field] of fields.entries()) {
    const [, ids, mark = ''] = (fields[place - 1] === '' && HEADING.exec(field)) || [];
    const [id = '', tree = '', ...parents] = ids?.split(' ') ?? [];
    if (ids) commits.push({ id, tree, parents, mark, paths: new Set() });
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

/** A squash, and a commit of the branch up to which it may have landed. */
interface Landing {
  squash: Squash;
  source: Commit;
}

/** By their paths alone. Both lists are newest first, and the result is in the order in which to try them. */
async function possibleLandings(
  git: Git,
  own: Commit[],
  landed: Squash[],
  target: string,
): Promise<Landing[]> {
  const changed = new Set(own.flatMap(({ paths }) => [...paths]));
  const suspects = landed.filter(({ paths }) => isWithin(paths, changed));
  if (suspects.length === 0) return [];
  const onTarget = new Set(landed.flatMap(({ paths }) => [...paths]));
  const differing = await Promise.all(own.map((commit) => pathsUpTo(git, commit, target)));
  const sources = own.map((source, place) => ({
    source,
    isOnTarget: [...(differing[place] ?? [])].every((path) => onTarget.has(path)),
    touched: new Set(differing.slice(place).flatMap((paths) => [...paths])),
  }));
  const landings = suspects.flatMap((squash) => {
    const copied = own.filter(({ mark }) => mark === squash.mark);
    const alike = sources.filter(
      ({ isOnTarget, touched }) => isOnTarget && isWithin(squash.paths, touched),
    );
    const all = new Set([...copied, ...alike.map(({ source }) => source).reverse()]);
    return Array.from(all, (source) => ({ squash, source })).reverse();
  });
  return landings.slice(0, MOST_MERGES).reverse();
}

/**
 * Oldest first, since in a stack each branch is squashed onto the squash of the one below it. Of commits
 * that give the same result the oldest counts: those after it cancel out, and may not have landed. A merge that only
 * brought the branch up to date goes with the commit before it.
 */
async function landingsAmong(git: Git, possible: Landing[]): Promise<Landing[]> {
  const found: Landing[] = [];
  for (const landing of possible) {
    const { squash, source } = landing;
    const last = found.at(-1);
    const updatesIt = source.parents.length > 1 && source.parents[0] === last?.source.id;
    if (last?.squash === squash && !updatesIt) continue;
    const below = found.findLast((one) => one.squash !== squash)?.source.id;
    const isStacked = below && (await isSquashOf(git, squash, source, below));
    if (isStacked || (await isSquashOf(git, squash, source))) found.push(landing);
  }
  return found;
}

/** The newest commit of `head` that has landed in `target` by a squash or a rebase, which `head` has yet to take in. */
export async function squashedUpTo(
  git: Git,
  head: string,
  target: string,
): Promise<string | undefined> {
  const own = await commitsIn(git, [
    ...OWN_LINE,
    `--max-count=${MOST_OWN_COMMITS}`,
    head,
    `^${target}`,
  ]);
  const oldest = own.at(-1);
  if (!oldest) return undefined;
  const since = [`--max-count=${MOST_TARGET_COMMITS}`, target, `^${oldest.id}`];
  const mainLine = await commitsIn(git, [...MAIN_LINE, ...since]);
  const landed = withRunsJoined(mainLine, new Set(own.map(({ mark }) => mark)));
  const landings = await landingsAmong(git, await possibleLandings(git, own, landed, target));
  for (const { squash, source } of landings.reverse()) {
    if (await isAncestor(git, squash.id, head)) return undefined;
    if (!(await isReverted(git, squash, landed, target))) return source.id;
  }
  return undefined;
}
