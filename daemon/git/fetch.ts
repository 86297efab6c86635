/** The one git command that uses the network and writes to a clone. Its owner has to turn it on. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { MINUTE } from '../../shared/timing.js';
import type { Checkout } from './checkout.js';

const TIME_LIMIT = 5 * MINUTE;

const FETCH = [
  ...['-c', 'credential.interactive=false', '-c', 'core.fsmonitor='],
  ...['fetch', '--all', '--prefetch', '--prune', '--no-prune-tags', '--no-tags', '--quiet'],
  ...['--no-write-fetch-head', '--no-auto-gc', '--recurse-submodules=no'],
];

/** An empty `GIT_ASKPASS` outranks `core.askPass` and `SSH_ASKPASS`. */
const NEVER_ASK = {
  LC_ALL: 'C',
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  SSH_ASKPASS_REQUIRE: 'never',
  GCM_INTERACTIVE: 'never',
};

/** An agent's `GIT_DIR` must not pass, while what reaches a remote must. */
const FOR_REMOTES = /^(?!GIT_)|^GIT_(?:SSH|SSL|PROXY|CONFIG_(?:GLOBAL|SYSTEM|NOSYSTEM))/;

/** git's own words can hold a URL with a password in it, so only these are repeated. */
const CAUSES: [RegExp, string][] = [
  [/unknown option/, 'it needs git 2.32 or later'],
  [
    /could not read (?:Username|Password)|Authentication failed|Permission denied|Host key/,
    'the remote wants credentials, and Runi never asks for them',
  ],
  [/resolve host|unable to access|onnect|not appear to be a git/, 'the remote is out of reach'],
];

/** Fetches into `refs/prefetch`, which moves none of the user's refs. Resolves to why it failed. */
export async function prefetch(
  { root }: Checkout,
  signal: AbortSignal,
): Promise<string | undefined> {
  const inherited = Object.entries(process.env).filter(([name]) => FOR_REMOTES.test(name));
  const child = spawn('git', FETCH, {
    cwd: root,
    env: { ...Object.fromEntries(inherited), ...NEVER_ASK },
    stdio: ['ignore', 'ignore', 'pipe'],
    // With no terminal, ssh cannot ask for a passphrase either.
    detached: process.platform !== 'win32',
    windowsHide: true,
    timeout: TIME_LIMIT,
    signal,
  });
  const said = text(child.stderr).catch(() => '');
  const [code] = await once(child, 'exit').catch(() => [undefined]);
  if (code === 0) return undefined;
  if (code === undefined) return 'git could not be started';
  if (code === null) return 'it took too long';
  const stderr = await said;
  return CAUSES.find(([pattern]) => pattern.test(stderr))?.[1] ?? `git's exit code was ${code}`;
}
