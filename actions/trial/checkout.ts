/** Brings a trial's folder to a commit. It writes only what differs, so that builds stay incremental. */

import { existsSync, lstatSync, rmSync, type Stats, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { keysWhere } from '../../shared/collections.js';
import { RuniError } from '../../shared/errors.js';
import { quoted, shortId } from '../../shared/text.js';
import { SECOND } from '../../shared/timing.js';
import { type Git, gitIn, gitText, rawFields, spelled } from '../git.js';
import { type Difference, parseDifferences, RAW_DIFF, SUBMODULE } from '../trees.js';
import { openRepository } from './repository.js';

function secondOf(time: number): number {
  return Math.floor(time / SECOND);
}

/** Python, among others, takes a file of the same size and the same whole second for unchanged. */
async function tellApart(before: Map<string, Stats | undefined>): Promise<void> {
  const alike = keysWhere(before, (old, file) => {
    const now = lstatSync(file, { throwIfNoEntry: false });
    return (
      now?.isFile() && now.size === old?.size && secondOf(now.mtimeMs) <= secondOf(old.mtimeMs)
    );
  });
  if (alike.length > 0) await sleep(SECOND - (Date.now() % SECOND) + 1);
  for (const file of alike) utimesSync(file, new Date(), new Date());
}

/** Gives what has changed since the last checkout. What a build did to tracked files is undone too. */
export async function checkOut(git: Git, tree: string, commit: string): Promise<Difference[]> {
  const changes = parseDifferences(
    (await git(['diff-index', '--cached', '-R', ...RAW_DIFF, commit])).stdout,
  );
  const files = changes
    .filter(({ before, after }) => before && after)
    .map(({ path }) => join(tree, spelled(path)));
  const before = new Map(files.map((file) => [file, lstatSync(file, { throwIfNoEntry: false })]));
  await git(['read-tree', '--reset', '-u', commit]);
  writeFileSync(join(tree, '.git', 'HEAD'), `${commit}\n`);
  await tellApart(before);
  return changes;
}

export async function untrackedIn(git: Git): Promise<string[]> {
  return rawFields((await git(['ls-files', '-z', '--others', '--directory'])).stdout).map(spelled);
}

/** Removes all that git does not track, but for `kept`. */
export async function clean(git: Git, tree: string, kept: string[]): Promise<void> {
  const list = join(tree, '.git', 'kept');
  writeFileSync(list, kept.map((path) => `/${path.replace(/[*?[\\ ]/g, '\\$&')}\n`).join(''));
  const others = await git(['ls-files', '-z', '--others', '--directory', `--exclude-from=${list}`]);
  for (const path of rawFields(others.stdout).map(spelled)) {
    if (!kept.some((one) => one.startsWith(path) && path.endsWith('/')))
      rmSync(join(tree, path), { recursive: true, force: true });
  }
}

function unavailable(path: string, cause: string): RuniError {
  return new RuniError(
    `The submodule ${quoted(path)} ${cause}.`,
    'Commit any change in it, and run: git submodule update --init --recursive',
  );
}

/** Each comes from the first of the `worktrees` that has its commit. Gives what has changed in them. */
export async function checkOutSubmodules(
  git: Git,
  tree: string,
  worktrees: string[],
  env: NodeJS.ProcessEnv,
): Promise<Difference[]> {
  if (!existsSync(join(tree, '.gitmodules'))) return [];
  const entries = rawFields((await git(['ls-files', '-z', '--stage'])).stdout).filter((entry) =>
    entry.startsWith(SUBMODULE),
  );
  const changes: Difference[] = [];
  for (const entry of entries) {
    const [, commit = ''] = entry.split(' ');
    const path = spelled(entry.slice(entry.indexOf('\t') + 1));
    const copies = worktrees
      .map((root) => join(root, path))
      .filter((root) => existsSync(join(root, '.git')));
    const locate = [
      'rev-parse',
      '--path-format=absolute',
      '--git-common-dir',
      '--verify',
      '--quiet',
      `${commit}^{commit}`,
    ];
    const found = await Promise.all(
      copies.map((root) => gitText(gitIn(root, env), locate, { answers: [1] })),
    );
    const [commonDir] = found.find((lines) => lines.endsWith(commit))?.split('\n') ?? [];
    if (!commonDir)
      throw unavailable(path, `is checked out nowhere with its commit ${shortId(commit)}`);
    const inner = join(tree, path);
    const innerGit = await openRepository(
      inner,
      { commonDir, commit, objects: [join(commonDir, 'objects')] },
      env,
    );
    changes.push(
      ...(await checkOut(innerGit, inner, commit)),
      ...(await checkOutSubmodules(innerGit, inner, copies, env)),
    );
  }
  return changes;
}

/** No commit has what is uncommitted in a submodule, so a trial would build something else. */
export async function requireCommittedSubmodules(
  root: string,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  if (!existsSync(join(root, '.gitmodules'))) return;
  const { stdout } = await gitIn(
    root,
    env,
  )(['status', '--porcelain=v2', '-z', '--no-renames', '--ignore-submodules=none']);
  const dirty = rawFields(stdout).find((record) => /^1 .. S.(M.|.U) /.test(record));
  if (dirty)
    throw unavailable(spelled(dirty.split(' ').slice(8).join(' ')), 'has uncommitted changes');
}
