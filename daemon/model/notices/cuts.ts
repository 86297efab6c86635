/** What a limit keeps off the lists. */
import { LIMITS } from '../../../shared/limits.js';
import { isLive } from '../../../shared/roster.js';
import type { Problem } from '../../../shared/status.js';
import type { Tracked } from '../tree.js';

const MOST_NAMED = 3;

export function cutsIn({ workspace, repository }: Tracked): Problem[] {
  const problems: Problem[] = [];
  const entries = workspace.roster.inRepository(repository.id);
  const truncated = entries.filter((entry) => isLive(entry) && entry.info.truncated);
  if (truncated.length > 0) {
    const ids = truncated.slice(0, MOST_NAMED).map(({ info }) => info.id);
    problems.push({
      message: `Some sessions hold more files than Runi lists, so overlaps may be missed: ${ids.join(', ')}`,
      fix: 'Have their owners ignore generated files, in .gitignore or .runi-ignore.',
    });
  }
  const own = workspace.roster.ofMachine(workspace.identity.machine).length;
  if (workspace.uplink && own > LIMITS.holdersPerMachine) {
    problems.push({
      message: `This machine has ${own} sessions and unmerged branches, and teammates see only ${LIMITS.holdersPerMachine}, first those with files.`,
      fix: 'End the sessions that are no longer in use.',
    });
  }
  return problems;
}
