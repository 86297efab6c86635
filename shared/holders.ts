import type { Holder, HolderPatch, PresenceUpdate, ReleaseReason } from './presence.js';

/** Changes `holders`, one machine's by id, in place. A holder that stays keeps its object. */
export function applyUpdate(holders: Map<string, Holder>, update: PresenceUpdate): void {
  if (update.full) holders.clear();
  for (const { id } of update.gone) holders.delete(id);
  for (const { info, files, released } of update.holders) {
    const holder = holders.get(info.id) ?? { info, files: new Map() };
    holder.info = info;
    for (const { path } of released) holder.files.delete(path);
    for (const file of files) holder.files.set(file.path, file);
    holders.set(info.id, holder);
  }
}

function wholePatch({ info, files }: Holder): HolderPatch {
  return { info, files: [...files.values()], released: [] };
}

export function fullUpdate(holders: Iterable<Holder>): PresenceUpdate {
  return { full: true, holders: Array.from(holders, wholePatch), gone: [] };
}

export type GoneReason = 'ended' | 'withdrawn' | 'worktree-removed';

export interface Reasons {
  /** `hidden`: a rule now ignores the path, so not even its release may name it. */
  released(holder: string, path: string): ReleaseReason | 'hidden' | 'cut';
  gone(holder: string): GoneReason;
}

/**
 * What turns `before` into `after`, or undefined if nothing does. Holders, their file maps and
 * their files are compared by identity, so the cost follows what changed.
 */
export function updateBetween(
  before: ReadonlyMap<string, Holder>,
  after: ReadonlyMap<string, Holder>,
  reasons: Reasons,
): PresenceUpdate | undefined {
  const gone = [...before.keys()]
    .filter((id) => !after.has(id))
    .map((id): PresenceUpdate['gone'][number] => {
      const why = reasons.gone(id);
      return why === 'worktree-removed'
        ? { id, reason: 'withdrawn', cause: why }
        : { id, reason: why };
    });
  const holders: HolderPatch[] = [];
  for (const [id, holder] of after) {
    const old = before.get(id);
    if (old === holder) continue;
    const patch = old && patchBetween(old, holder, reasons);
    holders.push(patch ?? wholePatch(holder));
    if (old && !patch) gone.push({ id, reason: 'withdrawn' });
  }
  return holders.length + gone.length > 0 ? { full: false, holders, gone } : undefined;
}

/** Undefined where the holder has to be withdrawn and sent anew, to leave a path unnamed. */
function patchBetween(old: Holder, { info, files }: Holder, why: Reasons): HolderPatch | undefined {
  if (old.files === files) return { info, files: [], released: [] };
  const released: HolderPatch['released'] = [];
  for (const path of old.files.keys()) {
    if (files.has(path)) continue;
    const reason = why.released(info.id, path);
    if (reason === 'hidden') return undefined;
    released.push(
      reason === 'cut' ? { path, reason: 'withdrawn', cause: reason } : { path, reason },
    );
  }
  const changed = [...files.values()].filter((file) => old.files.get(file.path) !== file);
  return { info, files: changed, released };
}
