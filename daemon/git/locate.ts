/** Finds worktrees from the files that git leaves on the disk, without starting git. */

import { readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { ifReadable, isOutOfReach, listFolder, look } from '../platform/stamp.js';

/** Where a worktree and its git directories are, as real, absolute paths. */
export interface Checkout {
  root: string;
  gitDir: string;
  commonDir: string;
}

export interface Located {
  checkout: Checkout;
  path: string;
}

/** The nearest worktree around a path that need not exist, and the path inside it. */
export function locate(absolutePath: string): Located | undefined {
  if (!isAbsolute(absolutePath) || absolutePath.includes('\0')) return undefined;
  const real = realPath(absolutePath);
  for (let folder = real; basename(folder) !== '.git'; folder = dirname(folder)) {
    const checkout = checkoutAt(folder);
    if (checkout) {
      if (`${real}${sep}`.startsWith(`${checkout.commonDir}${sep}`) && isInside(checkout)) break;
      return { checkout, path: asGitSpells(relative(folder, real).replaceAll(sep, '/')) };
    }
    if (folder === dirname(folder)) break;
  }
  return undefined;
}

/** Undefined for a bare clone, and where the git directory is kept elsewhere. */
export function mainWorktreeOf({ commonDir }: Checkout): string | undefined {
  const found = checkoutAt(dirname(commonDir));
  return found?.commonDir === commonDir ? found.root : undefined;
}

/** Every worktree of the clone that exists, this one included. */
export function linkedCheckouts(checkout: Checkout): Checkout[] {
  const roots = new Set([checkout.root, dirname(checkout.commonDir)]);
  for (const gitDir of linkedGitDirs(checkout)) roots.add(recordedRoot(gitDir) ?? checkout.root);
  return [...roots]
    .flatMap((root) => checkoutAt(root) ?? [])
    .filter((found) => found.commonDir === checkout.commonDir);
}

/** The linked worktrees that no longer lead back to the clone, as after it was moved. */
export function unlinkedRoots(checkout: Checkout): string[] {
  const roots = linkedGitDirs(checkout).flatMap((gitDir) => recordedRoot(gitDir) ?? []);
  return roots.filter((root) => look(join(root, '.git'))?.isFile() && !gitDirAt(root));
}

/** The linked worktree that a git directory now belongs to, wherever it was moved. */
export function checkoutOf(gitDir: string): Checkout | undefined {
  const root = recordedRoot(gitDir);
  const found = root === undefined ? undefined : checkoutAt(root);
  return found?.gitDir === gitDir ? found : undefined;
}

function recordedRoot(gitDir: string): string | undefined {
  const pointer = readLine(join(gitDir, 'gitdir'));
  return pointer ? realPath(dirname(resolve(gitDir, pointer))) : undefined;
}

export function linkedGitDirs({ commonDir }: Checkout): string[] {
  const folder = join(commonDir, 'worktrees');
  return listFolder(folder).map(({ name }) => join(folder, name));
}

/** Only where that is certain: a worktree that cannot be looked at may still be there. */
export function isRemoved({ root, gitDir }: Checkout): boolean {
  if ([join(root, '.git'), join(gitDir, 'HEAD')].some(isOutOfReach)) return false;
  try {
    return gitDirAt(root) !== gitDir;
  } catch {
    return false;
  }
}

function gitDirAt(root: string): string | undefined {
  const dotGit = join(root, '.git');
  const stats = look(dotGit, { follow: true });
  if (!stats) return undefined;
  const pointer = stats.isFile() ? readLine(dotGit)?.match(/^gitdir: (.+)$/)?.[1] : dotGit;
  if (!pointer) return undefined;
  const gitDir = realPath(resolve(root, pointer));
  return look(join(gitDir, 'HEAD')) && gitDir;
}

export function checkoutAt(root: string): Checkout | undefined {
  const gitDir = gitDirAt(root);
  if (!gitDir) return undefined;
  const common = readLine(join(gitDir, 'commondir'));
  if (!common && isBare(gitDir)) return undefined;
  return { root, gitDir, commonDir: common ? realPath(resolve(gitDir, common)) : gitDir };
}

/**
 * A bare clone is often kept in `.git`, or pointed to from there, with its worktrees beside it.
 * One that has an index is a worktree whose configuration is wrong, and git will say so.
 */
function isBare(gitDir: string): boolean {
  if (look(join(gitDir, 'index'))) return false;
  return ['config', 'config.worktree'].some((name) =>
    /^\s*bare\s*=\s*true\s*$/im.test(readLine(join(gitDir, name)) ?? ''),
  );
}

/** A bare clone can hold its worktrees, and their files are not git's own. */
function isInside({ root, commonDir }: Checkout): boolean {
  return commonDir.startsWith(`${root}${sep}`);
}

/** Resolves the symbolic links in as much of the path as exists. */
function realPath(path: string): string {
  const missing: string[] = [];
  let existing = path;
  while (!look(existing, { follow: true }) && existing !== dirname(existing)) {
    missing.push(basename(existing));
    existing = dirname(existing);
  }
  try {
    return join(realpathSync.native(existing), missing.reverse().join(sep));
  } catch {
    return resolve(path);
  }
}

export function readLine(path: string): string | undefined {
  return look(path) && ifReadable(() => readFileSync(path, 'utf8'))?.replace(/[\r\n]+$/, '');
}

/** On macOS git composes the accents of a name. Elsewhere it takes the bytes as they are. */
export function asGitSpells(path: string): string {
  return process.platform === 'darwin' ? path.normalize('NFC') : path;
}
