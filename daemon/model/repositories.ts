/** Which tracked repository a clone is. */
import type { Repository } from '../../shared/protocol.js';
import { inert } from '../../shared/text.js';
import type { CloneIdentity } from '../git/identity.js';
import { shortHash } from '../platform/ids.js';

export interface Clone extends CloneIdentity {
  commonDir: string;
}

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
