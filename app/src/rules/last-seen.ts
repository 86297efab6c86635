import type { Status, UnmergedStatus } from '../../../shared/status.js';

/** While the relay is out of reach, a status with teammates' sessions as they were last seen. */
export function asLastSeen(status: Status): Status {
  if (!status.lastSeen) return status;
  const { at, sessions, ...findings } = status.lastSeen;
  const wasLive = (work: UnmergedStatus): boolean =>
    sessions.some(
      ({ member, machine, branch, worktree }) =>
        member === work.member &&
        machine === work.machine &&
        branch === work.branch &&
        worktree === work.worktree,
    );
  return {
    ...status,
    ...findings,
    sessions: [...status.sessions, ...sessions.map((session) => ({ ...session, asOf: at }))],
    unmerged: status.unmerged.filter((work) => !wasLive(work)),
  };
}
