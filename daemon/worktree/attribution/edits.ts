/** Tells what somebody edited from what arrived through git, and when it happened. */

import type { Change } from '../../../shared/presence.js';
import { CLOCK_LAG } from '../../platform/stamp.js';
import { hashesOf } from '../../work/change.js';
import { type FileState, hasNewContent } from '../scan/file-state.js';
import type { Edit } from '../types.js';

export interface Interval {
  from: number;
  to: number;
  /** HEAD, the base or the rules moved, so a file can be new to the scan without being new. */
  viewChanged: boolean;
  /** Paths changed by commits that were made here. `unknown`: HEAD moved and left no reflog. */
  authored: ReadonlySet<string> | 'unknown';
}

const CLOCK_SLACK = 20;

export function editOf(
  path: string,
  before: FileState | undefined,
  now: FileState,
  interval: Interval,
): Edit | undefined {
  if (!now.unlanded || !hasNewContent(before, now)) return undefined;
  const { from, to, viewChanged, authored } = interval;
  const isOld = now.changedAt < from - CLOCK_SLACK;
  const uncertain = now.committed && authored === 'unknown';
  if (now.committed) {
    if (authored === 'unknown' ? isOld : !authored.has(path)) return undefined;
  } else if (viewChanged && (isOld || wasCarriedOver(before?.change, now.change))) {
    return undefined;
  }
  const edit = { path, from, to, uncertain };
  // A folder was renamed around the file, or the disk is another computer's.
  if (isOld || now.changedAt > to + CLOCK_SLACK) return edit;
  const latest = Math.ceil(now.changedAt) + CLOCK_LAG;
  const earliest = now.entry ? Math.floor(now.changedAt) : Math.min(from, latest);
  return { ...edit, from: earliest, to: latest };
}

/** The same edits on a new base, as after `git pull --autostash`. */
function wasCarriedOver(before: Change | undefined, now: Change | undefined): boolean {
  if (!before?.hunks || !now?.hunks || before.baseBlob === now.baseBlob) return false;

  return hashesOf(before) === hashesOf(now);
}
