/** Runs git so that it takes no lock, writes nothing, fetches nothing and starts no other program. */

import type { ChildProcess } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import semver from 'semver';
import { simpleGit } from 'simple-git';
import { RuniError } from '../../shared/errors.js';
import { MINUTE } from '../../shared/timing.js';
import type { Checkout } from './locate.js';
import { inPool } from './pool.js';
import type { ObjectStore } from './store.js';

/** What git needs to start. An agent's `GIT_DIR` must not pass. */
const TO_START = ['PATH', 'LD_LIBRARY_PATH', 'DEVELOPER_DIR', 'SystemRoot'];

const HOMES = ['HOME', 'XDG_CONFIG_HOME', 'USERPROFILE', 'HOMEDRIVE', 'HOMEPATH'];
const CONFIGS = ['GIT_CONFIG_GLOBAL', 'GIT_CONFIG_SYSTEM', 'GIT_CONFIG_NOSYSTEM'];
const FIXED = {
  LC_ALL: 'C',
  GIT_FLUSH: '0',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_NO_LAZY_FETCH: '1',
  // For a git too old to know the variable above.
  GIT_ALLOW_PROTOCOL: 'none',
};

const SILENCE_LIMIT = 2 * MINUTE;

/** git's own words can name an ignored path, so only these are ever repeated. */
const KNOWN_CAUSES =
  /dubious ownership|not a git repository|must be run in a work tree|index file \w+|bad config|ENOENT/;

const NO_PIPES = {
  message: 'git cannot be started, since the daemon has run out of file descriptors.',
  fix: 'Runi tries again by itself. If it goes on, raise ulimit -n and run: runi daemon restart',
};

export interface GitOptions {
  input?: string;
  /** `key=value` */
  config?: string[];
  /**
   * The index file to read. Without one git sees an empty index: several commands would load the
   * real one for nothing, which is slow, and which writes trees if that index is sparse.
   */
  index?: string;
  /** In Runi's own git directory: more folders of objects to read. */
  alternates?: string[];
  /** There: the worktree's attributes apply, and the settings for content. */
  withAttributes?: boolean;
  /** There: without the repository's objects, whose times git touches when it writes their like. */
  alone?: boolean;
  /** Exit codes besides 0 that are an answer. */
  answers?: number[];
}

export interface GitSettings {
  environment: NodeJS.ProcessEnv;
  config: string[];
}

/** Only in a checkout do the user's settings apply, so no command that reads content runs there. */
export type GitPlace = Checkout | ObjectStore;

export interface GitResult {
  code: number;
  stdout: Buffer;
  stderr: string;
}

/** git ran, and refused. Where it could not run there is no answer, and the error is a plain one. */
export class GitFailure extends RuniError {}

// A child that got no pipes makes simple-git throw before it listens for the child's error,
// which would then end the daemon.
subscribe('child_process', (message) => {
  (message as { process: ChildProcess }).process.on('error', () => {});
});

export function indexOf({ gitDir }: Checkout): string {
  return join(gitDir, 'index');
}

/** git compares each path that it is given with every file, so past this it is given none. */
export const MAX_PATHSPECS = 100;

/** Narrows a command to `paths` where that is cheaper. The caller ignores any others. */
export function narrowedTo(paths: string[], ignoreCase = false): string[] {
  const magic = ignoreCase ? ':(literal,icase)' : ':(literal)';
  return paths.length > MAX_PATHSPECS ? ['--'] : ['--', ...paths.map((path) => magic + path)];
}

/** Where git runs, its arguments, and how. */
type Command = [place: GitPlace, args: string[], options?: GitOptions];

export async function runGit(...[place, args, options = {}]: Command): Promise<GitResult> {
  const [command = ''] = args;
  const settings = await settingsIn(place, options);
  const result = await inPool(place.root, command, () =>
    spawnGit(place, args, settings, options.input),
  );
  if (result.code === 0 || options.answers?.includes(result.code)) return result;
  throw failureOf(place, command, result);
}

export function failureOf({ root }: GitPlace, command: string, result: GitResult): RuniError {
  const cause = KNOWN_CAUSES.exec(result.stderr)?.[0] ?? `exit code ${result.code}`;
  return new (result.code < 0 ? RuniError : GitFailure)(
    `git ${command} failed in ${root} (${cause}).`,
    'Check that git is installed, and run git status there to see why.',
  );
}

export async function gitText(...command: Command): Promise<string> {
  return (await runGit(...command)).stdout.toString();
}

export async function gitLines(...command: Command): Promise<string[]> {
  return (await gitText(...command)).split('\n').filter(Boolean);
}

/** The output of a command that was given `-z`. Each field is a string of its own, not a slice. */
export async function gitFields(...command: Command): Promise<string[]> {
  return splitFields((await runGit(...command)).stdout);
}

export function splitFields(stdout: Buffer): string[] {
  const fields: string[] = [];
  for (let start = 0, end = stdout.indexOf(0); end >= 0; end = stdout.indexOf(0, start)) {
    fields.push(stdout.toString('utf8', start, end));
    start = end + 1;
  }
  return fields;
}

/** Fields in groups of `size`, for a command that prints that many for each item. */
export function inRecords(fields: string[], size: number): string[][] {
  const length = Math.floor(fields.length / size);
  return Array.from({ length }, (_, place) => fields.slice(place * size, (place + 1) * size));
}

function inherited(names: string[]): NodeJS.ProcessEnv {
  const present = names.filter((name) => process.env[name] !== undefined);
  return Object.fromEntries(present.map((name) => [name, process.env[name]]));
}

export async function settingsIn(place: GitPlace, options: GitOptions = {}): Promise<GitSettings> {
  const { environment, config } =
    'settingsFor' in place
      ? await place.settingsFor(options)
      : { environment: inherited([...HOMES, ...CONFIGS]), config: ['core.fsmonitor='] };
  const GIT_INDEX_FILE = options.index ?? join(place.gitDir, 'no-such-index');
  return {
    environment: { ...inherited(TO_START), ...environment, ...FIXED, GIT_INDEX_FILE },
    config: [...config, ...(options.config ?? [])],
  };
}

async function spawnGit(
  place: GitPlace,
  args: string[],
  { environment, config }: GitSettings,
  input: string | undefined,
): Promise<GitResult> {
  let code = -1;
  let stderr: Buffer[] = [];
  const stdout: Buffer[] = [];
  let drained: Promise<unknown> | undefined;
  try {
    await simpleGit({
      baseDir: place.root,
      config,
      allowConfig: config.map((entry) => entry.slice(0, entry.indexOf('='))),
      allowEnvironment: Object.keys(environment),
      // With either turned off, simple-git keeps two promises of every command for good.
      // It then answers at git's exit, which can come before the last output: hence `drained`.
      completion: { onClose: true, onExit: true },
      timeout: { block: SILENCE_LIMIT },
      input: () => input,
      // The one place where simple-git shows the exit code, and why git did not start.
      errors: (_error, { exitCode, stdOut, stdErr }) => {
        code = exitCode ?? -1;
        stderr = stdErr;
        // It would go on to decode all this for nothing.
        stdOut.length = 0;
        return undefined;
      },
    })
      .env(environment)
      .outputHandler((_git, output, errorOutput) => {
        output.on('data', (chunk: Buffer) => stdout.push(chunk));
        drained = Promise.allSettled([finished(output), finished(errorOutput)]);
        // simple-git sleeps 50 ms after a command from which it saw no output.
        queueMicrotask(() => output.emit('data', Buffer.alloc(0)));
      })
      .raw(args);
  } catch (error) {
    // Otherwise the folder is gone, and the caller sees a failure like any other.
    if (String(error).includes('TypeError')) throw new RuniError(NO_PIPES.message, NO_PIPES.fix);
  }
  await drained;
  const output = Buffer.concat(stdout.splice(0));
  return { code, stdout: output, stderr: Buffer.concat(stderr).toString() };
}

/** By the PATH on which git was found. */
const versions = new Map<string | undefined, semver.SemVer | null>();

export async function isGitAtLeast(place: GitPlace, version: string): Promise<boolean> {
  const { PATH } = process.env;
  if (!versions.has(PATH)) versions.set(PATH, semver.coerce(await gitText(place, ['version'])));
  return semver.gte(versions.get(PATH) ?? '0.0.0', version);
}
