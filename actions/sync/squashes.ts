/**
 * git does not know that a squash is a branch's old commits. A merge would bring back what either side
 * has taken out since, and a rebase would replay them.
 */

import { type Git, gitText, type RawPath, rawFields } from '../git.js';
import { mergeTrees, scratchCommit, treeOf } from '../trees.js';
import { hasChangesOf } from './rewrites.js';

const MOST_OWN_COMMITS = 20;
const MOST_TARGET_COMMITS = 1_000;
const MOST_TRIED = 10;
const PLAIN_COMMITS = ['--first-parent', '--min-parents=1', '--max-parents=1'];
const NAMES = ['-z', '--name-only', '--no-renames', '--no-relative', '--no-ext-diff'];

interface Commit {
  id: string;
  /** Its author, their time and its subject, which a cherry-pick keeps. */
  mark: string;
  paths: Set<RawPath>;
}

/** Newest first. */
async function commitsIn(git: Git, selection: string[]): Promise<Commit[]> {
  const format = ['--no-show-signature', '--no-notes', '--format=%x00%H %at %ae %s'];
  const { stdout } = await git(['log', ...NAMES, ...format, ...selection, '--']);
  const commits: Commit[] = [];
  const fields = rawFields(stdout);
  for (const [place, field] of fields.entries()) {
    const [id = '', ...mark] = field.split(' ');
    if (fields[place - 1] === '') commits.push({ id, mark: mark.join(' '), paths: new Set() });
    else if (field !== '') commits.at(-1)?.paths.add(field.replace(/^\n/, ''));
  }
  return commits;
}

/** How many lines and files of the squash a merge of `commit` in its place would not have made. */
async function distanceOf(git: Git, squash: string, commit: string): Promise<number> {
  const { tree } = await mergeTrees(git, `${squash}^`, commit);
  const counts = (await gitText(git, ['diff-tree', '--shortstat', tree, squash])).match(/\d+/g);
  return (counts ?? []).reduce((sum, count) => sum + Number(count), 0);
}

function isWithin({ paths }: Commit, other: Commit): boolean {
  return paths.size > 0 && [...paths].every((path) => other.paths.has(path));
}

/** A commit that takes back some of what was squashed is in the squash too, so the closest counts. */
async function sourceOf(
  git: Git,
  squash: Commit,
  candidates: Commit[],
): Promise<Commit | undefined> {
  let best: { commit: Commit; distance: number } | undefined;
  for (const commit of candidates.filter((one) => isWithin(one, squash))) {
    if (!(await hasChangesOf(git, squash.id, commit.id))) continue;
    if (await hasChangesOf(git, `${squash.id}^`, commit.id)) continue;
    const distance = await distanceOf(git, squash.id, commit.id);
    if (!best || distance < best.distance) best = { commit, distance };
    if (distance === 0) break;
  }
  return best?.commit;
}

/** Work that was reverted whole has not landed, and its branch keeps it. */
async function isReverted(
  git: Git,
  squash: Commit,
  landed: Commit[],
  target: string,
): Promise<boolean> {
  const revert = await scratchCommit(git, await treeOf(git, `${squash.id}^`), [squash.id]);
  const later = landed.slice(0, landed.indexOf(squash)).filter((one) => isWithin(squash, one));
  for (const id of [target, ...later.slice(-MOST_TRIED).map((one) => one.id)])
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
  const changed = own.flatMap(({ paths }) => [...paths]);
  const marks = new Set(own.map(({ mark }) => mark));
  // A commit that was only picked, one way or the other, leaves the rest as it is.
  const suspects = landed.filter(
    ({ mark, paths }) => !marks.has(mark) && changed.some((path) => paths.has(path)),
  );
  if (suspects.length === 0) return undefined;
  const wholes = await Promise.all(
    own.map(async (commit): Promise<Commit> => {
      // It fails where there is no history in common, which the sync then says.
      const diff = ['diff', ...NAMES, `${target}...${commit.id}`, '--'];
      const { stdout } = await git(diff, { answers: [128] });
      return { ...commit, paths: new Set(rawFields(stdout)) };
    }),
  );
  const fitting = suspects.filter((squash) => wholes.some((one) => isWithin(one, squash)));
  let found: Commit | undefined;
  // Each that is found leaves only the newer commits to be looked for.
  for (const squash of fitting.toReversed().slice(0, MOST_TRIED)) {
    const newer = found ? wholes.slice(0, wholes.indexOf(found)) : wholes;
    const source = await sourceOf(git, squash, newer);
    if (source && !(await isReverted(git, squash, landed, target))) found = source;
  }
  return found?.id;
}
