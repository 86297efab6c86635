import type {
  ForecastSide,
  ForecastStatus,
  SessionStatus,
  Status,
} from '../../../shared/status.js';

/** While the relay is out of reach, a status with teammates' sessions as they were last seen. */
export function asLastSeen(status: Status): Status {
  if (!status.lastSeen) return status;
  const { at, sessions } = status.lastSeen;
  const sessionAt = (
    work: Pick<ForecastSide, 'member' | 'branch' | 'worktree'>,
  ): SessionStatus | undefined =>
    sessions.find(
      ({ member, branch, worktree }) =>
        member === work.member && branch === work.branch && worktree === work.worktree,
    );
  const sideAsSeen = (side: ForecastSide): ForecastSide => {
    const session = side.source === 'unmerged' && !side.checkout && sessionAt(side);
    return session ? { ...side, source: 'session', session: session.id } : side;
  };
  const findingAsSeen = ({
    sides: [first, second],
    ...finding
  }: ForecastStatus): ForecastStatus => ({
    ...finding,
    sides: [sideAsSeen(first), sideAsSeen(second)],
  });
  return {
    ...status,
    sessions: [...status.sessions, ...sessions.map((session) => ({ ...session, asOf: at }))],
    unmerged: status.unmerged.filter((work) => sessionAt(work)?.machine !== work.machine),
    forecast: status.forecast.map(findingAsSeen),
    uncompared: status.uncompared?.map(findingAsSeen),
  };
}
