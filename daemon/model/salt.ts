import type { Change, Hunk } from '../../shared/presence.js';
import type { Salter } from '../changes/against-integration.js';
import { shortHash } from '../platform/ids.js';

/** Enough that two different hunks in one place never match by chance, and no more. */
const HASH_LENGTH = 12;

export function saltHash(hash: string, salt: string): string {
  return shortHash(`${salt}:${hash}`, HASH_LENGTH);
}

export function saltHunks(hunks: Hunk[], salt: string): Hunk[] {
  return hunks.map(([start, end, added, hash]) => [start, end, added, saltHash(hash, salt)]);
}

function saltContent<Content extends Pick<Change, 'digest' | 'hunks'>>(
  content: Content,
  salt: string,
): Content {
  return {
    ...content,
    ...(content.digest && { digest: saltHash(content.digest, salt) }),
    ...(content.hunks && { hunks: saltHunks(content.hunks, salt) }),
  };
}

const saltedChanges = new WeakMap<Change, { salt: string; change: Change }>();

/**
 * Makes the hashes useless outside the workspace, and for matching one workspace with another.
 * The same change gives the same object.
 */
export function saltChange(change: Change, salt: string): Change {
  const known = saltedChanges.get(change);
  if (known?.salt === salt) return known.change;
  const fresh = {
    ...saltContent(change, salt),
    ...(change.renamedTo && { renamedTo: saltContent(change.renamedTo, salt) }),
    ...(change.version && { version: saltHash(change.version, salt) }),
  };
  saltedChanges.set(change, { salt, change: fresh });
  return fresh;
}

export function salterOf(salt: string): Salter {
  return { hash: (hash) => saltHash(hash, salt), change: (change) => saltChange(change, salt) };
}
