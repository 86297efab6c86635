/** Follows whose lines each hunk is, to notice one writer in a checkout undoing another's. */
import type { Change, Hunk } from '../../../shared/presence.js';
import { differs } from '../../work/snapshot.js';
import type { Edit } from '../../worktree/types.js';
import type { Scanned } from '../effects.js';
import type { Draft } from './draft.js';
import type { Range } from './holds.js';
import { listens } from './interference.js';
import { digestOf } from './leaving.js';
import { ranEditTool, subagentOf, type Writer } from './windows.js';

interface Step {
  before: Hunk[];
  after: Hunk[];
}

function touches(range: Range, [start, end]: Hunk): boolean {
  return range.start <= end && range.end >= start;
}

function isAmong(hunks: Hunk[], [start, end, , hash]: Hunk): boolean {
  return hunks.some((other) => other[0] === start && other[1] === end && other[3] === hash);
}

/** Undefined where the two versions of the file cannot be compared by lines. */
function stepBetween(before: Change | undefined, after: Change | undefined): Step | undefined {
  if (!after?.hunks) return undefined;
  if (!before) return { before: [], after: after.hunks };
  if (!before.hunks || before.baseBlob !== after.baseBlob) return undefined;
  return { before: before.hunks, after: after.hunks };
}

/**
 * Only where it is certain: the lines are the base's again, or a single line has other text that
 * was `composed`. A formatter's new text, or a change inside a longer hunk, may well build on it.
 */
function isUndone(range: Range, { before, after }: Step, composed: boolean): boolean {
  const old = before.find((hunk) => touches(range, hunk));
  if (!old || after.some(([, , , hash]) => hash === old[3] && old[2] > 0)) return false;
  const now = after.find((hunk) => touches(range, hunk));
  if (!now) return true;
  return composed && now[0] === old[0] && now[1] === old[1] && old[2] === 1 && now[2] === 1;
}

/** `authors` made the edit, and already hold its file. */
export function followLines(
  draft: Draft,
  here: Writer[],
  authors: Writer[],
  edit: Edit,
  { root, work, lastWork }: Scanned,
): void {
  const { path } = edit;
  const [was, is] = [lastWork?.files.get(path), work?.files.get(path)];
  const step = stepBetween(was?.change, is?.change);
  const onDisk = lastWork?.snapshots[0]?.files.get(path);
  // A line that is in a commit is not lost by a correction.
  const composed =
    onDisk !== undefined &&
    differs(onDisk) &&
    authors.some((author) => ranEditTool(author, root, path, edit));
  for (const writer of new Set([...here, ...authors])) {
    const session = writer.session.id;
    const hold = draft.at(session, root).held.get(path);
    if (!hold || draft.at(session, root).setAside.get(path)?.undecided || (!step && !hold.wrote))
      continue;
    const baseBlob = is?.change.baseBlob;
    const known = step && hold.wrote?.baseBlob === baseBlob ? (hold.wrote?.ranges ?? []) : [];
    const isComposed = composed || authors.includes(writer);
    const undone = known.filter((range) => step && isUndone(range, step, isComposed));
    const remains = (range: Range): unknown => step?.after.some((hunk) => touches(range, hunk));
    const ranges = known.filter((range) => !undone.includes(range) && remains(range));
    if (authors.includes(writer)) {
      const subagent = subagentOf(writer, root, edit);
      const first = undone.find((range) => range.subagent && range.subagent !== subagent)?.subagent;
      if (first && subagent)
        draft.notice(session, { type: 'subagents', root, paths: [path], first, second: subagent });
      const fresh =
        authors.length === 1 ? step?.after.filter((hunk) => !isAmong(step.before, hunk)) : [];
      for (const [start, end] of fresh ?? []) {
        if (!ranges.some((range) => range.start === start && range.end === end))
          ranges.push({ start, end, subagent });
      }
    } else if (undone.length > 0 && listens(writer.session)) {
      const undecided = { at: edit.to, how: 'overwrote', notice: { maybeOwn: false } } as const;
      // Most of its hunks are still there, so only the whole file shows that it is back.
      draft.setAside(session, root, path, { hold, digest: digestOf(was), undecided });
    }
    draft.change(session, root).held.set(path, { ...hold, wrote: { baseBlob, ranges } });
  }
}
