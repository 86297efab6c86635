/** A pull request is for the branch that CI names with `--base`, wherever its own branch has forked. */

import { lines } from '../../shared/detectors/lines.js';
import { isFault } from '../../shared/finding-words.js';
import { INTEGRATION } from '../../shared/gaps.js';
import { inert, quoted } from '../../shared/text.js';
import type { Engine } from '../engine/engine.js';
import type { Forecast } from '../model/findings/find.js';
import type { Piece } from '../model/findings/piece.js';
import { findingOf } from '../model/findings/sides.js';
import type { Tree } from '../model/tree.js';
import { snapshotOf } from '../work/snapshot.js';
import { branchesIn } from './work-commits.js';

/** A workspace's base is only the default for all of its work, backports included. */
export function hasOwnBase({ workspaces }: Engine, { repository, workspace }: Tree): boolean {
  return repository.base !== undefined && workspace === workspaces.alone;
}

/** `forecast`, with git's verdict on the base in place of the findings with another target. */
export async function againstBase(
  engine: Engine,
  tree: Tree,
  forecast: Forecast,
): Promise<Forecast> {
  const own = forecast.pieces.find(({ checkout }) => checkout === tree.id);
  const { tips, targets } = await branchesIn(engine, tree);
  const target = targets.all[0]?.branch;
  const tip = tips.get(target ?? '')?.tip;
  if (!own?.snapshots || !tip || own.target === target) return forecast;

  const { merger } = tree.worktree.readers;
  const merges = await Promise.all(
    own.snapshots.map((snapshot) => merger.merge([snapshot, snapshotOf(tip.commit)])),
  );
  const base: Piece = {
    key: INTEGRATION,
    origin: 'integration',
    member: inert(tip.author),
    branch: inert(tip.name),
    target,
    changedAt: tip.committedAt,
    work: { base: own.work.base, files: new Map() },
    lineage: { head: tip.commit, commits: [], replaced: [], clean: true },
    entries: [],
    gaps: [],
  };
  const paths = new Set(merges.flatMap((conflicts = []) => conflicts.flat()));
  const conflicts = Array.from(paths, (path) =>
    findingOf([own, base], {
      detector: lines.name,
      files: [own.work.files.get(path) ?? { path }, { path }],
      grade: { kind: 'conflict' },
    }),
  );
  const others = forecast.findings.filter(
    (one) => one.sides[1].source !== 'integration' || isFault(one),
  );
  const unmerged = {
    message: `git cannot try the merge with ${quoted(tip.name)} here.`,
    fix: 'Fetch its whole history, with git 2.39 or later.',
    of: own.key,
  };
  return {
    ...forecast,
    findings: [...others, ...conflicts],
    gaps: forecast.gaps.concat(merges.includes(undefined) ? unmerged : []),
    // They were of merges with the other target.
    tried: [],
  };
}
