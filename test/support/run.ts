import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { delimiter, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { DIST } from '../../shared/node/install.js';
import { findProgram } from './programs.js';

export const CLI = join(DIST, 'cli.cjs');

/** With the git that the tests were started with, so that they can be run on another version. */
const SCRATCH_PATH = [process.execPath, findProgram('git') ?? []]
  .flat()
  .map(dirname)
  .concat('/usr/local/bin', '/usr/bin', '/bin')
  .join(delimiter);

/** An emptied environment, so that nothing reaches the real user's settings or credentials. */
export function scratchEnvironment(home: string): NodeJS.ProcessEnv {
  return {
    HOME: home,
    USERPROFILE: home,
    PATH: SCRATCH_PATH,
    LANG: 'C.UTF-8',
    // A loaded test machine must not lose answers to the hook's deadline, which has its own tests.
    RUNI_HOOK_TIMEOUT: '20',
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_AUTHOR_NAME: 'Test',
    GIT_AUTHOR_EMAIL: 'test@example.com',
    GIT_COMMITTER_NAME: 'Test',
    GIT_COMMITTER_EMAIL: 'test@example.com',
  };
}

export interface Outcome {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface RunOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  input?: string | Buffer;
}

export async function run(command: string, args: string[], options: RunOptions): Promise<Outcome> {
  const child = spawn(command, args, { cwd: options.cwd, env: options.env, timeout: 80_000 });
  // A program may rightly exit without reading its input.
  child.stdin.on('error', () => {});
  child.stdin.end(options.input);
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { code, stdout, stderr };
}
