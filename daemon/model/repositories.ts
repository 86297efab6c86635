/** Which tracked repository a clone is, and whether its owner has agreed to share it. */

import { shortHash } from '../../shared/node/ids.js';
import type { Repository } from '../../shared/protocol.js';
import { inert } from '../../shared/text.js';
import type { Clone } from '../git/identity.js';
import type { Agreement } from '../team/stored.js';

export function isCloneOf(clone: Clone, repository: Repository): boolean {
  if (clone.remotes.some(({ address }) => repository.remotes.includes(shortHash(address)))) {
    return true;
  }
  // An SSH host alias changes the address and nothing else. The root commit alone proves
  // nothing, since unrelated projects start from the same templates.
  const sameName = clone.remotes.some(({ name }) => name === repository.name);
  return sameName && sharesRoot(clone, repository);
}

export function sharesRoot(clone: Clone, repository: Repository): boolean {
  return clone.rootCommit !== undefined && clone.rootCommit === repository.rootCommit;
}

/** The name of a clone that is not tracked, or is about to be. */
export function nameOf(clone: Clone): string {
  const folder = clone.commonDir.split(/[\\/]/).findLast((name) => name !== '.git') ?? '';
  return inert(clone.remotes[0]?.name ?? folder) || 'repository';
}

/** Two machines that describe one repository give it one id, so neither needs to go first. */
export function describeClone(clone: Clone, name: string | undefined): Repository {
  const address = clone.remotes[0]?.address;
  return {
    id: shortHash(name === undefined ? (address ?? clone.commonDir) : `name:${name}`),
    name: name ?? nameOf(clone),
    remotes: address === undefined ? [] : [shortHash(address)],
    rootCommit: clone.rootCommit,
  };
}

/** By a teammate's machine: it has a remote, or a name that each of them gives. */
export function isRecognisable({ id, name, remotes }: Repository): boolean {
  return remotes.length > 0 || id === shortHash(`name:${name}`);
}

/** Its own, and those of the checkouts on this machine that it was cloned from. */
export function gitDirsOf(clone: Clone): string[] {
  return [clone.commonDir, ...(clone.sources ?? [])];
}

/** Only what the clone bears out, since a workspace's entry may also describe other repositories. */
export function agreementFor(clone: Clone, { id, remotes }: Repository): Agreement {
  const own = clone.remotes.map(({ address }) => shortHash(address));
  return {
    id,
    name: nameOf(clone),
    remotes: own.filter((hash, index) => index === 0 || remotes.includes(hash)),
    rootCommit: clone.rootCommit,
    gitDir: clone.commonDir,
  };
}

/** `namedId` is the repository that the user has said the clone is. */
export function isAgreedIn(agreement: Agreement, clone: Clone, namedId?: string): boolean {
  const [main] = clone.remotes;
  if (main && agreement.remotes.includes(shortHash(main.address))) return true;
  // Another history is another project: one that only fetches from this one, or has its old folder.
  if (clone.rootCommit && agreement.rootCommit && !sharesRoot(clone, agreement)) return false;
  if (isCloneOf(clone, agreement)) return true;
  const { gitDir, id } = agreement;
  return gitDir === undefined ? namedId === id : gitDirsOf(clone).includes(gitDir);
}
