/**
 * The one git command that uses the network and writes to a clone. Its owner has to turn it on.
 * It adds objects, and changes no ref outside `refs/prefetch`.
 */

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { MINUTE } from '../../shared/timing.js';
import { FETCH_SETTINGS, PREFETCH, planFetches, type RemoteFetch } from './fetch-plan.js';
import type { Checkout } from './locate.js';
import { gitFields, gitLines, gitText } from './run.js';

const TIME_LIMIT = 5 * MINUTE;

const SETTINGS = [
  'credential.interactive=false',
  'core.fsmonitor=',
  // Hooks are files, and in a newer git also settings.
  'core.hooksPath=/dev/null',
  'hook.reference-transaction.enabled=false',
  // Bundles are unpacked into refs/bundles, and noted in the configuration.
  'fetch.bundleURI=',
  'fetch.writeCommitGraph=false',
  // As settings, these also reach the fetch that a partial clone starts for an object it lacks.
  'maintenance.auto=false',
  'gc.auto=0',
];

const FLAGS = [
  // Without it, git also moves the refs that the configured refspecs name.
  '--refmap=',
  '--prune',
  '--no-prune-tags',
  '--no-tags',
  '--no-write-fetch-head',
  '--recurse-submodules=no',
  '--quiet',
];

/** git hands `NAME::address`, and any scheme that is not its own, to the program `git-remote-NAME`. */
const FOR_A_HELPER =
  /^[a-z][\w+.-]*::|^(?!(?:https?|ssh|git|file|git\+ssh|ssh\+git):)[a-z][\w+.-]*:\/\//i;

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
  [
    /could not read (?:Username|Password)|Authentication failed|Permission denied|Host key/,
    'the remote wants credentials, and Runi never asks for them',
  ],
  [/resolve host|unable to access|onnect|not appear to be a git/, 'the remote is out of reach'],
];

/** git writes through a symbolic ref, to whichever ref it names. */
async function hasSymbolicRef(checkout: Checkout): Promise<boolean> {
  const targets = await gitLines(checkout, ['for-each-ref', '--format=%(symref)', PREFETCH]);
  if (targets.length > 0) return true;
  // git does not list one whose target is missing, and a fetch would create that target.
  const folder = join(checkout.commonDir, PREFETCH);
  if (!existsSync(folder)) return false;
  for (const entry of await readdir(folder, { recursive: true, withFileTypes: true })) {
    if (entry.isDirectory()) continue;
    if (entry.isSymbolicLink()) return true;
    if ((await readFile(join(entry.parentPath, entry.name), 'utf8')).startsWith('ref:'))
      return true;
  }
  return false;
}

/** Unlike `-c`, it takes a remote's name with `=` in it. git 2.30 reads none, and needs none. */
function asEnvironment(settings: Record<string, string>): NodeJS.ProcessEnv {
  const entries = Object.entries(settings);
  const variables = entries.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return { GIT_CONFIG_COUNT: String(entries.length), ...Object.fromEntries(variables) };
}

async function fetchRemote(
  checkout: Checkout,
  plan: RemoteFetch,
  signal: AbortSignal,
): Promise<string | undefined> {
  // This applies `insteadOf`, and contacts nobody.
  const url = await gitText(checkout, ['ls-remote', '--get-url', '--', plan.remote]);
  if (plan.hasHelper || FOR_A_HELPER.test(url))
    return 'a remote needs a remote helper, which may write refs of its own';
  const settings = SETTINGS.flatMap((setting) => ['-c', setting]);
  const inherited = Object.entries(process.env).filter(([name]) => FOR_REMOTES.test(name));
  const args = [...settings, 'fetch', ...FLAGS, '--', plan.remote, ...plan.refspecs];
  const child = spawn('git', args, {
    cwd: checkout.root,
    env: { ...Object.fromEntries(inherited), ...NEVER_ASK, ...asEnvironment(plan.overruled) },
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

/** Fetches each remote by itself, also after one has failed. Resolves to why the first one did. */
export async function prefetch(
  checkout: Checkout,
  signal: AbortSignal,
): Promise<string | undefined> {
  try {
    if (await hasSymbolicRef(checkout))
      return `${PREFETCH} holds a symbolic ref, through which a fetch would move another ref`;
    const query = ['config', '-z', '--get-regexp', FETCH_SETTINGS];
    let firstFailure: string | undefined;
    for (const plan of planFetches(await gitFields(checkout, query, { answers: [1] }))) {
      if (signal.aborted) break;
      const failure = await fetchRemote(checkout, plan, signal);
      firstFailure ??= failure;
    }
    return firstFailure;
  } catch {
    return "the clone's refs or settings could not be read";
  }
}
