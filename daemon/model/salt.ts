import { mapKeys } from '../../shared/names/map-keys.js';
import type { Change, Hunk } from '../../shared/presence.js';
import { shortHash } from '../platform/ids.js';

/** Enough that two different hunks in one place never match by chance, and no more. */
const HASH_LENGTH = 12;

function salted(hash: string, salt: string): string {
  return shortHash(`${salt}:${hash}`, HASH_LENGTH);
}

export function saltHunks(hunks: Hunk[], salt: string): Hunk[] {
  return hunks.map(([start, end, added, hash]) => [start, end, added, salted(hash, salt)]);
}

/** Makes the hashes useless outside the workspace, and for matching one workspace with another. */
export function saltChange(change: Change, salt: string): Change {
  return {
    ...change,
    ...(change.digest && { digest: salted(change.digest, salt) }),
    ...(change.hunks && { hunks: saltHunks(change.hunks, salt) }),
    ...(change.names && { names: mapKeys(change.names, (key) => salted(key, salt)) }),
  };
}
