/** git with the user's own settings, which the daemon never applies: identity, signing, filters and drivers. */

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { delimiter } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import coerce from 'semver/functions/coerce.js';
import { RuniError } from '../shared/errors.js';

export interface GitOptions {
  input?: string | Buffer;
  env?: NodeJS.ProcessEnv;
  /** Exit codes besides 0 that are an answer. */
  answers?: number[];
}

export type Git = (
  args: string[],
  options?: GitOptions,
) => Promise<{ code: number; stdout: Buffer }>;

/** Inside a git hook these name the hook's repository, index or commit. */
const OF_A_HOOK =
  /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX|NAMESPACE|(ALTERNATE_)?OBJECT_\w+|\w+_PATHSPECS)$/;
const FIXED = { LC_ALL: 'C', GIT_OPTIONAL_LOCKS: '0' };

/** The first that has `merge-tree --write-tree`. */
const NEEDED_VERSION = '2.38.0';

export function gitIn(cwd: string, inherited: NodeJS.ProcessEnv): Git {
  const kept = Object.fromEntries(
    Object.entries(inherited).filter(([name]) => !OF_A_HOOK.test(name)),
  );
  return async (args, { input, env, answers = [] } = {}) => {
    const child = spawn('git', args, {
      cwd,
      env: { ...kept, ...FIXED, ...env },
      windowsHide: true,
    });
    // git may end without reading, and its exit code says how it went.
    child.stdin.on('error', () => {}).end(input);
    const [stdout, stderr, [code, signal]] = await Promise.all([
      buffer(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    if (code === 0 || answers.includes(code)) return { code, stdout };
    const command = args.find((arg) => /^[a-z][a-z-]+$/.test(arg));
    throw new RuniError(
      `git ${command} failed: ${stderr.trim() || signal || `exit code ${code}`}`,
      'Mend that, and run the command again.',
    );
  };
}

export async function gitText(git: Git, args: string[], options?: GitOptions): Promise<string> {
  return (await git(args, options)).stdout.toString().trimEnd();
}

export async function gitLines(git: Git, args: string[], options?: GitOptions): Promise<string[]> {
  return (await gitText(git, args, options)).split('\n').filter(Boolean);
}

/** A path with one character for each byte, so that a name in any encoding is kept. */
export type RawPath = string;

export function spelled(path: RawPath): string {
  return Buffer.from(path, 'latin1').toString();
}

export function asRaw(path: string): RawPath {
  return Buffer.from(path).toString('latin1');
}

export function rawFields(stdout: Buffer): RawPath[] {
  return stdout.toString('latin1').split('\0').slice(0, -1);
}

export function asInput(fields: RawPath[]): Buffer {
  return Buffer.from(fields.map((field) => `${field}\0`).join(''), 'latin1');
}

export async function requireMergeTree(git: Git): Promise<void> {
  const version = coerce(await gitText(git, ['version']));
  if (!version || version.compare(NEEDED_VERSION) >= 0) return;
  const message = `git ${version} is too old to merge without touching a worktree.`;
  throw new RuniError(message, `Install git ${NEEDED_VERSION} or later.`);
}

/** As `GIT_ALTERNATE_OBJECT_DIRECTORIES`. They are quoted, since a name may hold the list's separator. */
export function withAlternates(folders: string[]): NodeJS.ProcessEnv {
  return {
    GIT_ALTERNATE_OBJECT_DIRECTORIES: folders
      .map((folder) => JSON.stringify(folder))
      .join(delimiter),
  };
}
