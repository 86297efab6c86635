import { dirname, join, resolve } from 'node:path';
import { isLocalRemote, normaliseRemote, type Remote } from '../../shared/remotes.js';
import { look } from '../platform/stamp.js';
import type { Checkout } from './checkout.js';
import { byRemotePriority, findIntegration, readRefs } from './refs.js';
import { gitLines } from './run.js';

export interface CloneIdentity {
  /** `upstream` first, then `origin`, then the rest. */
  remotes: Remote[];
  /** Absent in a shallow clone, and before the first commit. */
  rootCommit?: string;
}

export async function readIdentity(checkout: Checkout): Promise<CloneIdentity> {
  const [remotes, rootCommit] = await Promise.all([readRemotes(checkout), readRoot(checkout)]);
  return rootCommit ? { remotes, rootCommit } : { remotes };
}

/** Whether `name` is a local branch, a branch on a remote, or such a one written `origin/name`. */
export async function branchExists(checkout: Checkout, name: string): Promise<boolean> {
  return findIntegration(await readRefs(checkout), name) !== undefined;
}

async function readRemotes(checkout: Checkout): Promise<Remote[]> {
  const urls = new Map<string, string>();
  // Unlike the configuration itself, this listing has `insteadOf` applied.
  for (const line of await gitLines(checkout, ['remote', '-v'])) {
    const [, name, url] = /^([^\t]+)\t(.+) \(fetch\)/.exec(line) ?? [];
    if (name && url) urls.set(name, url);
  }
  // All of a clone's worktrees must agree on what a relative path means.
  const mainRoot =
    checkout.gitDir === checkout.commonDir ? checkout.root : dirname(checkout.commonDir);
  const remotes = new Map<string, Remote>();
  for (const [, url] of [...urls].sort(([a], [b]) => byRemotePriority(a, b))) {
    const remote = normaliseRemote(isLocalRemote(url) ? resolve(mainRoot, url) : url);
    if (remote) remotes.set(remote.address, remote);
  }
  return [...remotes.values()];
}

/** Taken from the integration branch where there is one, so an orphan branch changes nothing. */
async function readRoot(checkout: Checkout): Promise<string | undefined> {
  if (look(join(checkout.commonDir, 'shallow'))) return undefined;
  const tip = findIntegration(await readRefs(checkout), undefined)?.refs[0]?.commit ?? 'HEAD';
  const args = ['rev-list', '--max-parents=0', '--first-parent', '--ignore-missing', tip, '--'];
  return (await gitLines(checkout, args))[0];
}
