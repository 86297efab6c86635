import { posix } from 'node:path';
import { isRepositoryPath } from '../../shared/paths.js';

const LOCKFILE =
  /\.lockb?$|[.-]lock\.(json|ya?ml|hcl)$|\.lockfile$|^(npm-shrinkwrap\.json|go\.sum|Package\.resolved)$/;

export function isLockfile(path: string): boolean {
  return LOCKFILE.test(posix.basename(path));
}

/** A name that is not UTF-8 has lost bytes in decoding, and no longer leads to its file. */
export function isNameable(path: string): boolean {
  return isRepositoryPath(path) && !path.includes('\ufffd');
}
