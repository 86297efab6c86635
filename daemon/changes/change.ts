import { type Change, type Hunk, objectIdSchema } from '../../shared/presence.js';
import type { Attributes } from '../git/attributes.js';
import { type Entry, isSameEntry, MODES } from '../git/objects.js';

/** Undefined when there is none. The blob of a file that was not read is no object id. */
export function changeBetween(
  base: Entry | undefined,
  now: Entry | undefined,
  attributes: Attributes,
  hunks: Hunk[] | undefined,
): Change | undefined {
  if (isSameEntry(base, now)) return undefined;
  if (!now) return { kind: 'deleted', baseBlob: base?.blob };
  const change: Change = base ? { kind: 'modified', baseBlob: base.blob } : { kind: 'added' };
  if (objectIdSchema.safeParse(now.blob).success) change.digest = now.blob;
  const merge = [base?.mode, now.mode].includes(MODES.link) ? 'binary' : attributes.merge;
  if (base?.blob === now.blob) change.hunks = [];
  else if (merge) change.merge = merge;
  else if (base && hunks) change.hunks = hunks;
  return change;
}

/** The same for the same new lines, wherever they are. Empty where the lines are unknown. */
export function hashesOf(change: Change | undefined): string {
  return change?.hunks?.map(([, , , hash]) => hash).join() ?? '';
}
