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

const UPDATE = 'git submodule update --init --recursive';

function unavailable(path: string, cause: string, fix: string): RuniError {
  return new RuniError(`The submodule ${quoted(path)} ${cause}.`, fix);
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
      throw unavailable(
        path,
        `is checked out nowhere with its commit ${shortId(commit)}`,
        `In a worktree that records that commit, run: ${UPDATE}`,
      );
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

/** A trial would build something else than a submodule that is edited, or that a merge has left behind. */
export async function requireCommittedSubmodules(
  root: string,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  if (!existsSync(join(root, '.gitmodules'))) return;
  const status = ['status', '--porcelain=v2', '-z', '--no-renames', '--ignore-submodules=none'];
  const records = rawFields((await gitIn(root, env)(status)).stdout);
  for (const record of records.filter((one) => /^1 .. S/.test(one))) {
    const [, , state = '', , , , , recorded = '', ...name] = record.split(' ');
    const path = spelled(name.join(' '));
    if (/[MU]/.test(state))
      throw unavailable(path, 'has uncommitted changes', 'Commit them there.');
    if (!state.includes('C')) continue;
    const hasRecorded = ['merge-base', '--is-ancestor', recorded, 'HEAD'];
    const { code } = await gitIn(join(root, path), env)(hasRecorded, { answers: [1, 128] });
    if (code === 0) continue;
    const fix = `To keep what is checked out, stage it. Otherwise run: ${UPDATE}`;
    throw unavailable(path, `is checked out without its recorded commit ${shortId(recorded)}`, fix);
  }
}
