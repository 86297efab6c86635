/** The work that a scan found, as the rest of the daemon sees it. */
import type { Change } from '../../../shared/presence.js';
import { lineageOf } from '../../changes/history.js';
import { type BranchWork, type UnlandedFile, withoutPaths } from '../../changes/work.js';
import type { Snapshot } from './read-changes.js';
import type { ScanPoint } from './saved-scan.js';

/** In the middle of a merge or a rebase there is no history, and that of `before` stands. */
export function scannedWork(
  { history, states }: Pick<Snapshot, 'history' | 'states'>,
  point: ScanPoint | undefined,
  before: BranchWork | undefined,
): BranchWork {
  const files = new Map<string, UnlandedFile>();
  const landed = new Map<string, Change>();
  let clean = true;
  for (const [path, { unlanded, change, committed }] of states) {
    if (unlanded) files.set(path.normalize('NFC'), unlanded);
    else if (change) landed.set(path.normalize('NFC'), change);
    clean &&= committed;
  }
  const lineage = history ? lineageOf(history, { clean }) : before?.lineage;
  const work = {
    branch: point?.branch ?? null,
    baseCommit: point?.base.commit,
    files,
    landed,
    lineage,
  };
  // Half of a rename can come to be ignored while a merge keeps the other half as it was.
  const named = [...files.values()].flatMap(
    ({ change }) => change.renamedTo?.path ?? change.renamedFrom ?? [],
  );
  return withoutPaths(work, new Set(named.filter((path) => !files.has(path))));
}
