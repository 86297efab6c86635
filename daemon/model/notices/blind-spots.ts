/** What limits Runi's view, so that silence or an empty answer is not taken for "all clear". */

import { type Gap, hidesFrom } from '../../../shared/gaps.js';
import { LIMITS } from '../../../shared/limits.js';
import { isLive } from '../../../shared/roster.js';
import type { Problem } from '../../../shared/status.js';
import { firstFew } from '../../../shared/text.js';
import { hiddenFindings, problemOfHidden, unaccepted } from '../findings/hidden.js';
import { sideOfWorktree } from '../findings/piece.js';
import type { View } from '../model.js';
import type { Scope, Tracked, Tree } from '../tree.js';
import { HIDDEN, TEAM } from './compose.js';
import type { BlindSpot } from './items.js';

const NO_CLONE: Problem = {
  message:
    'This machine has no clone of the repository in use, so its ignore rules are unknown and no file is named.',
  fix: 'Run runi status in a clone.',
};

/** What is not known of teammates' work, or of any that is not listed. */
const UNLISTED = 'unlisted';
/** For a gap that fails no check. */
const NO_SIDES: ReadonlySet<string> = new Set();

function spotsIn(view: View, tree: Tree): BlindSpot[] {
  const { gaps, findings } = view.findingsIn(tree);
  const { replica } = tree.workspace;
  const side = sideOfWorktree(tree);
  const hiding = gaps.filter((gap) => !gap.isOfNames && hidesFrom(gap, side));
  const unlisted = [...replica.problems, ...replica.gaps, ...cutsIn(tree)];
  const problem = hiding.find(({ isTold }) => isTold) ?? unlisted[0];
  const accepted = view.acceptedAt(tree.root);
  const [hidden] = problemOfHidden(unaccepted(hiddenFindings(findings, tree), accepted));
  const isReading = hiding.some(({ isPassing }) => isPassing);
  const spots: BlindSpot[] = [];
  if (problem || isReading) spots.push({ key: tree.root, of: 'machine', problem });
  if (hidden || problem || isReading)
    spots.push({ key: tree.root + HIDDEN, of: 'hidden', problem: problem ? undefined : hidden });
  return spots;
}

/** Those that a session in these worktrees is told of. */
export function blindSpotsOf(view: View, trees: Tree[], [teamLost]: Problem[]): BlindSpot[] {
  const spots = trees.flatMap((tree) => spotsIn(view, tree));
  const uplinks = trees.flatMap(({ workspace }) => workspace.uplink ?? []);
  const offline = uplinks.filter(({ connected }) => !connected);
  const problem = teamLost ?? offline.find(({ lostSight }) => lostSight)?.whyOffline;
  return problem || offline.length > 0 ? [...spots, { key: TEAM, of: 'team', problem }] : spots;
}

/** A problem that hides nothing of this worktree's, or is known to pass. */
export function asNote(problem: Problem): Gap {
  return { ...problem, of: UNLISTED, with: NO_SIDES };
}

/** A problem that keeps some work off the list. */
export function asGap(problem: Problem): Gap {
  return { ...problem, of: UNLISTED };
}

/** Those of the relay and of the limits, beside the gaps of a forecast. */
export function gapsAround({ workspace, repository, tree }: Scope): Gap[] {
  const { replica, uplink } = workspace;
  const offline = uplink?.connected === false ? [uplink.whyOffline] : [];
  const unlisted = [...replica.problems, ...replica.gaps, ...cutsIn({ workspace, repository })];
  const awaited = awaitedIn({ workspace, repository });
  const ofClone = tree ? (tree.unseenCheckouts ?? []) : [NO_CLONE];
  const notes = offline.concat(replica.storeProblem ?? [], pausesIn(workspace)).map(asNote);
  return [...notes, ...[...unlisted, ...awaited, ...ofClone].map(asGap)];
}

/** It passes within a minute, so no session is told. */
function awaitedIn({ workspace: { replica }, repository }: Tracked): Problem[] {
  const machines = replica.awaited.machinesIn(repository.id);
  const members = new Set(machines.flatMap((id) => replica.whereabouts(id)?.member ?? []));
  if (members.size === 0) return [];
  const message = `The relay is back in reach, but a machine of ${firstFew([...members])} has yet to reconnect, so its work is as last seen.`;
  return [{ message, fix: 'Ask again in a moment.' }];
}

/** It fails no check, so that nobody's pause holds up the others. */
function pausesIn(workspace: Scope['workspace']): Problem[] {
  const paused = workspace.replica.members.filter(({ machines }) =>
    machines.some(({ id }) => workspace.isPaused(id)),
  );
  if (paused.length === 0 || !workspace.uplink?.connected) return [];
  const message = `Runi is paused on a machine of ${firstFew(paused, ({ name }) => name)}, so work there that is not pushed is not compared.`;
  return [{ message, fix: 'To end that, they run: runi resume' }];
}

/** What a limit keeps off the lists. */
function cutsIn({ workspace, repository }: Tracked): Problem[] {
  const problems: Problem[] = [];
  const entries = workspace.roster.inRepository(repository.id);
  const truncated = entries.filter((entry) => isLive(entry) && entry.info.truncated);
  if (truncated.length > 0) {
    const ids = firstFew(truncated, ({ info }) => info.id);
    problems.push({
      message: `Some sessions hold more files than Runi lists, so overlaps may be missed: ${ids}`,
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
