import { posix } from 'node:path';

const LOCKFILE =
  /\.lockb?$|[.-]lock\.(json|ya?ml|hcl)$|\.lockfile$|^(npm-shrinkwrap\.json|go\.sum|Package\.resolved)$/;

export function isLockfile(path: string): boolean {
  return LOCKFILE.test(posix.basename(path));
}
