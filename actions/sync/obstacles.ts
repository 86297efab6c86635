/** What in a worktree a move would destroy. Each is a refusal that names the file. */

import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { groupBy } from '../../shared/collections.js';
import { RuniError } from '../../shared/errors.js';
import { directoriesAbove, foldPath } from '../../shared/paths.js';
import { asInput, gitLines, gitText, type RawPath, rawFields, spelled } from '../git.js';
import { type Difference, SUBMODULE } from '../trees.js';
import type { SyncedCheckout } from './checkout.js';
import { contentOf, inside, statOf } from './files.js';

const SHA1_LENGTH = 40;

/** Its message has `FILE` where the name goes, since a rule may hide that. */
export class Obstacle extends RuniError {
  constructor(
    readonly path: string,
    message: string,
    fix: string,
  ) {
    super(message, fix);
  }
}

export function changedMeanwhile(path: RawPath): Obstacle {
  const fix =
    'Run the command again. If git is told to assume the file unchanged, undo that first.';
  return new Obstacle(
    spelled(path),
    'FILE has changed since the sync began, or in a way that git status does not show.',
    fix,
  );
}

function inTheWay(path: RawPath): Obstacle {
  return new Obstacle(
    spelled(path),
    'FILE is untracked or ignored, and would be overwritten.',
    'Move it away, or commit it.',
  );
}

function filesUnder(root: string, path: RawPath): RawPath[] {
  if (!statOf(inside(root, path))?.isDirectory()) return [path];
  return readdirSync(inside(root, path), 'latin1').flatMap((name) =>
    filesUnder(root, `${path}/${name}`),
  );
}

interface Moves {
  leaving: RawPath[];
  coming: RawPath[];
  /** Those of `coming` that a directory may stand for. */
  submodules?: ReadonlySet<RawPath>;
}

/** Where names fold case, a file that goes can be found under the name of one that comes. */
export function requireRoomFor(root: string, { leaving, coming, submodules }: Moves): void {
  const exact = new Set(leaving);
  const inodeOf = (path: RawPath): number | undefined => statOf(inside(root, path))?.ino;
  const folded = groupBy(leaving, (path) => foldPath(spelled(path)));
  const goes = (path: RawPath): boolean =>
    exact.has(path) ||
    (folded.get(foldPath(spelled(path)))?.some((other) => inodeOf(other) === inodeOf(path)) ??
      false);
  for (const path of coming) {
    const above = directoriesAbove(path)
      .reverse()
      .find((one) => statOf(inside(root, one))?.isDirectory() === false);
    const stats = above ? undefined : statOf(inside(root, path));
    const isItsFolder = submodules?.has(path) && stats?.isDirectory();
    const present = stats && !isItsFolder ? filesUnder(root, path) : [];
    const obstacle = present.concat(above ?? []).find((one) => !goes(one));
    if (obstacle !== undefined) throw inTheWay(obstacle);
  }
}

export function requireRoom(root: string, changes: Difference[]): void {
  const pathsWhere = (test: (change: Difference) => unknown): RawPath[] =>
    changes.filter(test).map(({ path }) => path);
  const isNew = ({ before, after }: Difference): unknown =>
    after && (!before || (before.mode === SUBMODULE && after.mode !== SUBMODULE));
  requireRoomFor(root, {
    leaving: pathsWhere(({ before }) => before),
    coming: pathsWhere(isNew),
    submodules: new Set(pathsWhere(({ after }) => after?.mode === SUBMODULE)),
  });
}

/** A conflict or an unstaged edit is only ever in a file, so it is lost where a sparse checkout leaves that out. */
export async function requireCheckedOut(
  { git, root }: SyncedCheckout,
  { staging, env }: { staging: string; env: NodeJS.ProcessEnv },
  paths: RawPath[],
): Promise<void> {
  const absent = paths.filter(
    (path) => !statOf(inside(staging, path)) && !statOf(inside(root, path)),
  );
  if (absent.length === 0) return;
  const listed = new Set(rawFields((await git(['ls-files', '-z', '-t'], { env })).stdout));
  const skipped = absent.find((path) => listed.has(`S ${path}`));
  if (skipped === undefined) return;
  throw new Obstacle(
    spelled(skipped),
    'FILE is outside the sparse checkout, and would have a conflict or an unstaged edit.',
    'Add its folder with git sparse-checkout add, and sync again.',
  );
}

function blobIdOf(content: Buffer, like: string): string {
  const format = like.length === SHA1_LENGTH ? 'sha1' : 'sha256';
  return createHash(format).update(`blob ${content.length}\0`).update(content).digest('hex');
}

/**
 * By content, since git's own view can be stale or, for a file that it assumes unchanged, blind. `files` exist.
 * Gives those that git stores in another form than they have on the disk.
 */
export async function requireUnchanged(
  { root, git }: SyncedCheckout,
  files: Difference[],
): Promise<Difference[]> {
  const converted = files.filter(({ path, before }) => {
    const stats = statOf(inside(root, path));
    if (!stats || stats.isDirectory() || !before) throw changedMeanwhile(path);
    return blobIdOf(contentOf(inside(root, path), stats), before.blob) !== before.blob;
  });
  if (converted.length === 0) return [];
  const names = converted.map(
    ({ path }) => `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"\n`,
  );
  const blobs = await gitLines(git, ['hash-object', '--stdin-paths'], {
    input: Buffer.from(names.join(''), 'latin1'),
    answers: [128],
  });
  const changed = converted.find(({ before }, place) => before?.blob !== blobs[place]);
  if (changed) throw changedMeanwhile(changed.path);
  return converted;
}

/** A filter may drop content, such as a notebook's outputs. git lets that go only from a file that is as in `head`. */
export async function requireStorable(
  { root, git }: SyncedCheckout,
  head: string,
  converted: Difference[],
): Promise<void> {
  if (converted.length === 0) return;
  const input = asInput(converted.map(({ path }) => path));
  const fields = rawFields(
    (await git(['check-attr', '-z', '--stdin', 'filter'], { input })).stdout,
  );
  const filtered = converted.filter((_, place) => fields[3 * place + 2] !== 'unspecified');
  for (const { path, before } of filtered) {
    const name = spelled(path);
    const committed = ['rev-parse', '--verify', '--quiet', `${head}:${name}`];
    if ((await gitText(git, committed, { answers: [1] })) === before?.blob) continue;
    const { stdout } = await git(['cat-file', '--filters', `--path=${name}`, before?.blob ?? '']);
    if (stdout.equals(readFileSync(inside(root, path)))) continue;
    throw new Obstacle(
      name,
      "FILE has edits, and content that git's filter leaves out. A sync would lose that.",
      'Copy what you need of it elsewhere, and commit the file.',
    );
  }
}
