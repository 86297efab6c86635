/** What a file's name alone says about it. */
import { posix } from 'node:path';

const EDITOR_LEFTOVERS = [
  /^\..*\.sw[a-px]$|^4913$|~$/, // Vim, and backups of many editors
  /^\.#|^#.*#$/, // Emacs
  /___jb_(tmp|old|bak)___$/, // JetBrains
  /^\.goutputstream-|\.kate-swp$|\.crswap$|\.vsctmp$|^\.~lock\./,
  /\.tmp(\.\d+\.\w+)?$/, // Atomic writes, Claude Code's among them
  /^sed(?=[a-z]*[A-Z\d])[A-Za-z\d]{6}$/, // sed -i
  /^\.DS_Store$|^\.nfs[\da-f]+$|^\.fuse_hidden/,
];

export const RULE_FILES = ['.gitignore', '.gitattributes', '.runi-ignore'];

/** Nobody's work while it is untracked, even where no rule ignores it. */
export function isLeftover(path: string): boolean {
  const name = posix.basename(path);
  return (
    /(^|\/)node_modules(\/|$)/.test(path) || EDITOR_LEFTOVERS.some((pattern) => pattern.test(name))
  );
}

export function isRuleFile(path: string): boolean {
  return RULE_FILES.includes(posix.basename(path));
}
