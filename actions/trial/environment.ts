/** What a trial's command gets of the caller's environment. Whatever is not known to be harmless stays out. */

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, join, sep } from 'node:path';
import { LIMITS } from '../../shared/limits.js';
import type { Problem } from '../../shared/status.js';
import { quoted } from '../../shared/text.js';

const SYSTEM =
  'PATH|HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_\\w+|TZ|TMPDIR|XDG_\\w+_(HOME|DIRS)|(DY)?LD_LIBRARY_PATH|DEVELOPER_DIR|SDKROOT';
const WINDOWS =
  'SystemRoot|SystemDrive|ComSpec|PATHEXT|WINDIR|TEMP|TMP|USERPROFILE|(LOCAL)?APPDATA|Program(Data|Files.*)';
const NETWORK =
  '(HTTPS?|NO|ALL)_PROXY|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|REQUESTS_CA_BUNDLE|NPM_CONFIG_(REGISTRY|CACHE)|(PIP|UV)_INDEX_URL';
const TOOLCHAINS =
  '(CARGO|RUSTUP|JAVA|GRADLE_USER|GEM|VOLTA|PNPM|ANDROID|COREPACK)_HOME|(PYENV|RBENV|DOTNET)_ROOT|(NVM|ASDF|ASDF_DATA|MISE_DATA)_DIR|GO(ROOT|PATH|CACHE|MODCACHE|FLAGS|PROXY|PRIVATE|TOOLCHAIN)|VIRTUAL_ENV|CONDA_PREFIX|CC|CXX';
const PASSED = new RegExp(`^(${[SYSTEM, WINDOWS, NETWORK, TOOLCHAINS].join('|')})$`, 'i');

/** An address with a user in it, who may have a password or be a token. */
const WITH_USER = /^[^/]*(\/\/)?[^/]*@/;

function isWithin(path: string, roots: string[]): boolean {
  return roots.some((root) => `${path}${sep}`.startsWith(`${root}${sep}`));
}

function namesIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

/** The active Python environments that lie in a worktree, or lead to one by an editable install. */
function linkedPythons(
  { VIRTUAL_ENV, CONDA_PREFIX }: NodeJS.ProcessEnv,
  worktrees: string[],
): string[] {
  const leadsToWorktree = (prefix: string): boolean => {
    const libraries = [
      join(prefix, 'Lib'),
      ...namesIn(join(prefix, 'lib')).filter((path) => /python[\d.]+t?$/.test(path)),
    ];
    const links = libraries
      .flatMap((folder) => namesIn(join(folder, 'site-packages')))
      .filter((path) => /\.(pth|egg-link)$|__editable__.*\.py$/.test(path));
    const paths = links.flatMap((path) => readFileSync(path, 'utf8').split(/['"\r\n]/));
    return [prefix, ...paths].some((path) => isWithin(path, worktrees));
  };
  return [VIRTUAL_ENV, CONDA_PREFIX].flatMap((prefix) =>
    prefix && leadsToWorktree(prefix) ? prefix : [],
  );
}

export function problemsOfEnvironment(env: NodeJS.ProcessEnv, worktrees: string[]): Problem[] {
  return linkedPythons(env, worktrees).map((prefix) => ({
    message: `The trial goes without the Python environment ${quoted(prefix, LIMITS.pathLength)}, which leads to a worktree's code.`,
    fix: 'Have the command or its setup make one, as uv run does.',
  }));
}

/** A worktree's own tools and packages would have the trial build that worktree's code. */
export function trialEnvironment(env: NodeJS.ProcessEnv, worktrees: string[]): NodeJS.ProcessEnv {
  const leftOut = [...worktrees, ...linkedPythons(env, worktrees)];
  const isOutside = (path: string): boolean => !isWithin(path, leftOut);
  const passed = Object.entries(env).flatMap(([name, value = '']) => {
    if (!PASSED.test(name) || WITH_USER.test(value)) return [];
    const kept = value.split(delimiter).filter(isOutside).join(delimiter);
    return kept === '' ? [] : [[name, kept]];
  });
  // Test runners then neither watch nor ask.
  return { ...Object.fromEntries(passed), CI: 'true', NO_COLOR: '1' };
}
