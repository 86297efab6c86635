import type { Change } from '../../shared/presence.js';
import type { Attributes } from '../git/attributes.js';
import { isEmptyBlob, isSameEntry, MODES } from '../git/objects.js';
import type { FilePatch } from '../git/patch.js';
import type { Replacement } from './snapshot.js';

/** Whether the lines of a change are worth asking git for. */
export function needsPatch({ before, after }: Replacement, attributes: Attributes): boolean {
  const { merge, keeps, filtered } = attributes;
  // Under a driver that keeps one side, the lines show afterwards what it has dropped.
  const isOpaque = merge === 'binary' || (merge === 'custom' && (filtered || !keeps));
  if (!before || !after || after.knownBy || isOpaque) return false;
  return [before, after].every(({ mode }) => mode === MODES.file || mode === MODES.executable);
}

/** Undefined when there is none. */
export function changeBetween(
  { before, after }: Replacement,
  attributes?: Attributes,
  patch?: FilePatch,
): Change | undefined {
  if (isSameEntry(before, after)) return undefined;
  if (!after) return { kind: 'deleted', baseBlob: before?.blob };
  const change: Change = before ? { kind: 'modified', baseBlob: before.blob } : { kind: 'added' };
  if (after.knownBy !== 'stamp') change.digest = after.blob;
  const isEdited = before !== undefined && before.blob !== after.blob;
  if (!isEdited && after.mode === MODES.executable) change.executable = true;
  if (after.mode === MODES.link && before?.mode !== MODES.link) change.link = true;
  const modes = [before?.mode, after.mode];
  if (modes.includes(MODES.submodule)) return { ...change, merge: 'binary', submodule: true };
  if (before ? before.blob === after.blob : isEmptyBlob(after.blob))
    return { ...change, hunks: [] };
  const isBinary = modes.includes(MODES.link) || patch?.binary || after.content?.binary;
  const merge = isBinary && attributes?.merge !== 'custom' ? 'binary' : attributes?.merge;
  if (merge) change.merge = merge;
  if (attributes?.keeps) change.keeps = attributes.keeps;
  if (patch?.hunks && merge !== 'binary') change.hunks = patch.hunks;
  if (patch?.version) change.version = patch.version;
  if (patch?.reformat) change.reformat = true;
  if (after.content && !isBinary && (change.hunks || !before)) {
    const growths = (change.hunks ?? []).map(([start, end, added]) => added - (end - start));
    const growth = growths.reduce((sum, lines) => sum + lines, 0);
    change.lineCount = Math.max(0, after.content.lineCount - growth);
  }
  return change;
}

/** The same for the same new lines, wherever they are. Empty where the lines are unknown. */
export function hashesOf(change: Change | undefined): string {
  return change?.hunks?.map(([, , , hash]) => hash).join() ?? '';
}
