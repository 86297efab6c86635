/** What limits Runi's view, so that silence or an empty answer is not taken for "all clear". */

import type { Problem } from '../../../shared/status.js';
import { quoted } from '../../../shared/text.js';
import type { Scope, Tree } from '../tree.js';
import { TEAM } from './compose.js';
import { cutsIn } from './cuts.js';
import type { BlindSpot } from './items.js';

const NO_CLONE: Problem = {
  message:
    'This machine has no clone of the repository in use, so its ignore rules are unknown and no file is named.',
  fix: 'Run runi status in a clone.',
};

function problemWith({ label, worktree }: Tree): Problem | undefined {
  const { error } = worktree.health();
  if (!error) return undefined;
  return { message: `Runi cannot see ${quoted(label)}: ${error}`, fix: 'runi doctor' };
}

/** Those that a session in these worktrees is told of. */
export function blindSpotsOf(trees: Tree[], [teamLost]: Problem[]): BlindSpot[] {
  const spots = trees.flatMap((tree): BlindSpot[] => {
    const problem = problemWith(tree) ?? tree.workspace.replica.problems[0] ?? cutsIn(tree)[0];
    return problem ? [{ key: tree.root, of: 'machine', problem }] : [];
  });
  const offline = trees.flatMap(({ workspace: { uplink } }) =>
    uplink?.connected === false ? uplink : [],
  );
  const problem = teamLost ?? offline.find(({ lostSight }) => lostSight)?.whyOffline;
  return problem || offline.length > 0 ? [...spots, { key: TEAM, of: 'team', problem }] : spots;
}

/** Those that a status or a check lists. `trees` are all of the repository's. */
export function problemsOf({ workspace, repository, tree }: Scope, trees: Tree[]): Problem[] {
  const problems = trees.flatMap((one) => problemWith(one) ?? []);
  if (workspace.uplink?.connected === false) problems.unshift(workspace.uplink.whyOffline);
  const { replica } = workspace;
  problems.push(...replica.problems.concat(replica.gaps, replica.storeProblem ?? []));
  problems.push(...cutsIn({ workspace, repository }), ...(tree?.submoduleProblems ?? []));
  return tree ? problems : [...problems, NO_CLONE];
}
