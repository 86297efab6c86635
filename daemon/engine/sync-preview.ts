/** What `runi sync` would do about the other side of a finding, from one merge in Runi's own store. */

import { type Git, spelled } from '../../actions/git.js';
import { type Sorted, sortConflicts } from '../../actions/settle/conflicts.js';
import { mergeTrees } from '../../actions/trees.js';
import { isApproved } from '../../actions/trial/approval.js';
import type { Finding } from '../../shared/finding.js';
import { DEFAULT_POLICY } from '../../shared/policy.js';
import type { SyncPreview } from '../../shared/syncs.js';
import { isGitAtLeast, runGit } from '../git/run.js';
import type { Forecast } from '../model/findings/find.js';
import { isReaderFirst, isUpstream, liveHoldings, nameInReach } from '../model/findings/present.js';
import { mayBorrow } from '../model/findings/sides.js';
import type { Tree } from '../model/tree.js';
import { snapshotOf } from '../work/snapshot.js';
import { doorOf } from './doors.js';
import type { Engine } from './engine.js';

/** Undefined where a sync is no way out. `finding` has the worktree first. */
export function syncCommandFor(tree: Tree, finding: Finding): string | undefined {
  const isAboutMerging =
    (finding.kind === 'conflict' || finding.routine) &&
    !['unresolved', 'restack', 'already-landed'].includes(finding.reason ?? '');
  if (!isAboutMerging) return undefined;
  const [own, other] = finding.sides;
  if (other.source === 'integration') return 'runi sync';
  // Only one of two sessions gives way.
  const givesWay = other.source === 'session' && !isReaderFirst(finding, {}) && mayBorrow(own);
  if (!givesWay && !isUpstream(finding)) return undefined;
  const name = nameInReach(finding, tree, liveHoldings(other)[0]);
  return name && `runi sync --onto ${name}`;
}

/** Undefined where a sync is no way out, or the other side is not in this clone. `finding` has the worktree first. */
export async function previewSync(
  engine: Engine,
  tree: Tree,
  { pieces }: Forecast,
  finding: Finding,
): Promise<SyncPreview | undefined> {
  const { store, merger, checkout } = tree.worktree.readers;
  const [own, other] = finding.sides.map(({ work }) => pieces.find(({ key }) => key === work));
  const head = finding.sides[1].head;
  const [mine] = own?.checkout === tree.id && !own.borrowed ? (own.snapshots ?? []) : [];
  const [theirs] =
    other?.snapshots ?? (finding.sides[1].source === 'integration' ? [snapshotOf(head)] : []);
  const command = syncCommandFor(tree, finding);
  if (!command || !mine || !theirs?.head || !(await isGitAtLeast(store, '2.38.0')))
    return undefined;
  const alternates = theirs.objects ? [theirs.objects] : [];
  const git: Git = (args, options) =>
    runGit(store, args, { answers: options?.answers, alternates, withAttributes: true });
  const policy = tree.worktree.scanner.historyWatch.targets?.policy ?? DEFAULT_POLICY;
  const mayRun = (typed: string): boolean => isApproved(engine.world.files.home, checkout, typed);
  const sort = async (): Promise<Sorted> => {
    const merge = await mergeTrees(
      git,
      await merger.writeCommit(mine),
      await merger.writeCommit(theirs),
    );
    return sortConflicts(git, policy, merge, mayRun);
  };
  // As in a partial clone, which lacks a blob.
  const { settled, generated, open } = (await sort().catch(() => undefined)) ?? {};
  if (!settled || !generated || !open) return undefined;
  const all = [
    ...settled,
    ...(open.length > 0 ? [] : generated.map((one) => ({ ...one, how: 'regenerated' as const }))),
  ];
  const stops = (open.length > 0 ? [...open, ...generated] : []).map(({ path }) => spelled(path));
  const door = await doorOf(tree, [...all.map(({ path }) => spelled(path)), ...stops]);
  const conflicts = door.showAll(stops);
  return {
    command,
    settled: all
      .map(({ path, how }) => ({ path: spelled(path), how }))
      .filter(({ path }) => door.show(path)),
    conflicts,
    untracked: conflicts.find((path) => tree.worktree.scanner.isUntracked(path)),
    hidden: stops.length - conflicts.length || undefined,
  };
}
