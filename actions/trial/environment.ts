/** What a trial's command gets of the caller's environment. Whatever is not known to be harmless stays out. */

import { delimiter, sep } from 'node:path';
import { LIMITS } from '../../shared/limits.js';
import type { Problem } from '../../shared/status.js';
import { quoted } from '../../shared/text.js';

const SYSTEM =
  'PATH|HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_(ALL|COLLATE|CTYPE|MESSAGES|MONETARY|NUMERIC|TIME)|TZ|TMPDIR|XDG_\\w+_(HOME|DIRS)|(DY)?LD_LIBRARY_PATH|DEVELOPER_DIR|SDKROOT';
const WINDOWS =
  'SystemRoot|SystemDrive|ComSpec|PATHEXT|WINDIR|TEMP|TMP|USERPROFILE|(LOCAL)?APPDATA|Program(Data|Files.*)';
const NETWORK =
  '(HTTPS?|NO|ALL)_PROXY|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|REQUESTS_CA_BUNDLE|NPM_CONFIG_(REGISTRY|CACHE)|(PIP|UV)_INDEX_URL';
const TOOLCHAINS =
  '(CARGO|RUSTUP|JAVA|GRADLE_USER|GEM|VOLTA|PNPM|ANDROID|COREPACK)_HOME|(PYENV|RBENV|DOTNET)_ROOT|(NVM|ASDF|ASDF_DATA|MISE_DATA)_DIR|GO(ROOT|PATH|CACHE|MODCACHE|FLAGS|PROXY|PRIVATE|TOOLCHAIN)|VIRTUAL_ENV|CONDA_PREFIX|CC|CXX';
const PASSED = new RegExp(`^(${[SYSTEM, WINDOWS, NETWORK, TOOLCHAINS].join('|')})$`, 'i');

const ADDRESS = /(PROXY|REGISTRY|_URL)$/i;

/** A user in an address may have a password, or be a token. */
function hasUser(name: string, value: string): boolean {
  return ADDRESS.test(name) && value.includes('@');
}

function isWithin(path: string, roots: string[]): boolean {
  return roots.some((root) => `${path}${sep}`.startsWith(`${root}${sep}`));
}

export function problemsOfEnvironment(env: NodeJS.ProcessEnv, worktrees: string[]): Problem[] {
  const prefixes = [env.VIRTUAL_ENV, env.CONDA_PREFIX].filter((prefix) => prefix !== undefined);
  return prefixes
    .filter((prefix) => isWithin(prefix, worktrees))
    .map((prefix) => ({
      message: `The trial goes without the Python environment ${quoted(prefix, LIMITS.pathLength)}, which is in a worktree.`,
      fix: 'Have the command or its setup make one, as uv run does.',
    }));
}

/** A worktree's own tools and packages would have the trial build that worktree's code. */
export function trialEnvironment(env: NodeJS.ProcessEnv, worktrees: string[]): NodeJS.ProcessEnv {
  const isOutside = (path: string): boolean => !isWithin(path, worktrees);
  const passed = Object.entries(env).flatMap(([name, value = '']) => {
    if (!PASSED.test(name) || hasUser(name, value)) return [];
    const kept = value.split(delimiter).filter(isOutside).join(delimiter);
    return kept === '' ? [] : [[name, kept]];
  });
  // Test runners then neither watch nor ask.
  return { ...Object.fromEntries(passed), CI: 'true', NO_COLOR: '1' };
}
