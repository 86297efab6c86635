import { type Change, objectIdSchema } from '../../shared/presence.js';
import type { Attributes } from '../git/attributes.js';
import { type Entry, isSameEntry, MODES } from '../git/objects.js';
import type { FilePatch } from '../git/patch.js';

/** Undefined when there is none. The blob of a file that was not read is no object id. */
export function changeBetween(
  base: Entry | undefined,
  now: Entry | undefined,
  attributes: Attributes,
  patch: FilePatch | undefined,
): Change | undefined {
  if (isSameEntry(base, now)) return undefined;
  if (!now) return { kind: 'deleted', baseBlob: base?.blob };
  const change: Change = base ? { kind: 'modified', baseBlob: base.blob } : { kind: 'added' };
  if (objectIdSchema.safeParse(now.blob).success) change.digest = now.blob;
  const modes = [base?.mode, now.mode];
  if (modes.includes(MODES.submodule)) return { ...change, merge: 'binary', submodule: true };
  const merge = modes.includes(MODES.link) ? 'binary' : attributes.merge;
  if (base?.blob === now.blob) change.hunks = [];
  else if (merge) change.merge = merge;
  else if (patch?.binary) change.merge = 'binary';
  else if (base && patch?.hunks) change.hunks = patch.hunks;
  if (base && patch?.version) change.version = patch.version;
  if (change.hunks && patch?.reformat) change.reformat = true;
  return change;
}

/** The same for the same new lines, wherever they are. Empty where the lines are unknown. */
export function hashesOf(change: Change | undefined): string {
  return change?.hunks?.map(([, , , hash]) => hash).join() ?? '';
}
