import { LIMITS } from '../../shared/limits.js';
import { type Hunk, objectIdSchema } from '../../shared/presence.js';
import type { Checkout } from './checkout.js';
import { PATCH_OPTIONS, parsePatch } from './patch.js';
import { GitFailure, gitLines, runGit } from './run.js';

interface Base {
  commit: string;
  blob: string;
}

/** What changed in a file from the older of two bases to the newer, where this clone can tell. */
export async function readBridge(
  checkout: Checkout,
  a: Base,
  b: Base,
): Promise<{ older: 0 | 1; hunks: Hunk[] } | undefined> {
  const ids = [a.commit, b.commit, a.blob, b.blob];
  if (!ids.every((id) => objectIdSchema.safeParse(id).success)) return undefined;
  try {
    if (!(await areComparable(checkout, ids))) return undefined;
    const [ancestor] = await gitLines(checkout, ['merge-base', a.commit, b.commit]);
    if (ancestor !== a.commit && ancestor !== b.commit) return undefined;
    const older = ancestor === a.commit ? 0 : 1;
    const blobs = older === 0 ? [a.blob, b.blob] : [b.blob, a.blob];
    // Between two blobs `git diff` leaves the index alone.
    const { stdout } = await runGit(checkout, ['diff', ...PATCH_OPTIONS, ...blobs, '--']);
    const [patch = { hunks: [] }] = parsePatch(stdout).values();
    return patch.hunks && { older, hunks: patch.hunks };
  } catch (error) {
    // Unrelated histories, or an object that a partial clone would have to fetch.
    if (error instanceof GitFailure) return undefined;
    throw error;
  }
}

async function areComparable(checkout: Checkout, ids: string[]): Promise<boolean> {
  const args = ['cat-file', '--batch-check=%(objecttype) %(objectsize)'];
  const lines = await gitLines(checkout, args, { input: `${ids.join('\n')}\n` });
  return ['commit', 'commit', 'blob', 'blob'].every((wanted, index) => {
    const [type, size] = lines[index]?.split(' ') ?? [];
    return type === wanted && Number(size) <= LIMITS.gradedFileBytes;
  });
}
