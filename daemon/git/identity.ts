import { dirname, join, resolve } from 'node:path';
import { uniqueBy } from '../../shared/collections.js';
import { isLocalRemote, normaliseRemote, type Remote } from '../../shared/remotes.js';
import type { Cache } from '../platform/cache.js';
import { look } from '../platform/stamp.js';
import { type Checkout, locate } from './locate.js';
import { refReaderOf } from './ref-reader.js';
import { byRemotePriority, findIntegration, readRefs } from './refs.js';
import { GitFailure, gitLines } from './run.js';

export interface Clone {
  commonDir: string;
  /** `upstream` first, then `origin`, then the rest. `alias` is the remote's name in git. */
  remotes: (Remote & { alias?: string })[];
  /** Absent in a shallow clone, and before the first commit. */
  rootCommit?: string;
  /** The git directories of the checkouts on this machine that it was cloned from, nearest first. */
  sources?: string[];
}

interface RemoteUrl {
  url: string;
  alias?: string;
}

const MAX_SOURCES = 4;

/** A clone of a checkout, as `git clone ./api task` makes, is the repository that the checkout is. */
export async function readIdentity(checkout: Checkout, cache: Cache): Promise<Clone> {
  let [urls, rootCommit] = await Promise.all([readRemoteUrls(checkout), readRoot(checkout, cache)]);
  const sources: string[] = [];
  let source = sourceAmong(urls);
  while (source && sources.length < MAX_SOURCES && source.commonDir !== checkout.commonDir) {
    const inherited = await readRemoteUrls(source).catch(noneIfRefused);
    sources.push(source.commonDir);
    urls = [...inherited.map(({ url }) => ({ url })), ...urls];
    source = sourceAmong(inherited);
  }
  const remotes = urls.flatMap(({ url, alias }) => {
    const remote = normaliseRemote(url);
    return remote ? { ...remote, alias } : [];
  });
  return {
    commonDir: checkout.commonDir,
    remotes: uniqueBy(remotes, ({ address }) => address),
    ...(rootCommit && { rootCommit }),
    ...(sources.length > 0 && { sources }),
  };
}

function sourceAmong([first]: RemoteUrl[]): Checkout | undefined {
  const path = (first?.url ?? '').replace(/^file:\/\//, '').replace(/[\\/]\.git[\\/]?$/, '');
  const found = isLocalRemote(path) ? locate(path) : undefined;
  return found?.path === '' ? found.checkout : undefined;
}

/** git refuses to work in a checkout of another user's. */
function noneIfRefused(error: unknown): RemoteUrl[] {
  if (error instanceof GitFailure) return [];
  throw error;
}

/** Whether `name` is a local branch, a branch on a remote, or such a one written `origin/name`. */
export async function branchExists(checkout: Checkout, name: string): Promise<boolean> {
  return findIntegration(await readRefs(checkout), name) !== undefined;
}

async function readRemoteUrls(checkout: Checkout): Promise<RemoteUrl[]> {
  const urls = new Map<string, string>();
  // Unlike the configuration itself, this listing has `insteadOf` applied.
  for (const line of await gitLines(checkout, ['remote', '-v'])) {
    const [, name, url] = /^([^\t]+)\t(.+) \(fetch\)/.exec(line) ?? [];
    if (name && url) urls.set(name, url);
  }
  // All of a clone's worktrees must agree on what a relative path means.
  const mainRoot =
    checkout.gitDir === checkout.commonDir ? checkout.root : dirname(checkout.commonDir);
  return [...urls]
    .sort(([a], [b]) => byRemotePriority(a, b))
    .map(([alias, url]) => ({ alias, url: isLocalRemote(url) ? resolve(mainRoot, url) : url }));
}

/** Taken from the integration branch where there is one, so an orphan branch changes nothing. */
async function readRoot(checkout: Checkout, cache: Cache): Promise<string | undefined> {
  if (look(join(checkout.commonDir, 'shallow'))) return undefined;
  const reader = refReaderOf(checkout, cache);
  reader.check();
  const { refs } = await reader.read(checkout);
  const tip = findIntegration(refs, undefined)?.refs[0]?.commit;
  const args = ['rev-list', '--max-parents=0', '--first-parent', '--ignore-missing', tip ?? 'HEAD'];
  // It walks the whole history.
  const read = async (): Promise<string | undefined> =>
    (await gitLines(checkout, [...args, '--']))[0];
  return tip ? cache.load(`root ${checkout.commonDir} ${tip}`, read) : read();
}
