/** Live overlaps and the forecast in one shape, so that one row and one dialog show both. */
import type { Mutes } from '../../../shared/local-api.js';
import { covers } from '../../../shared/patterns/covers.js';
import type {
  FindingStatus,
  ForecastStatus,
  OverlapStatus,
  Status,
} from '../../../shared/status.js';
import { type Side, sideOf } from './sides.js';

export interface Finding extends FindingStatus {
  /** Names it in a link. Unlike `id`, it tells apart the sessions of one checkout. */
  key: string;
  /** Two, or all the holders of a crowded file. */
  sides: Side[];
  /** The session that started first. */
  first?: string;
}

/** A session as a side, by its id. */
type Sessions = Map<string, Side>;

function fromOverlap({ sessions: ids, ...overlap }: OverlapStatus, sessions: Sessions): Finding {
  const sides = ids.flatMap((id) => sessions.get(id) ?? []);
  const id = overlap.id ?? overlap.path;
  return { ...overlap, id, key: ids.length > 2 ? id : [id, ...ids.toSorted()].join('~'), sides };
}

function fromForecast(forecast: ForecastStatus, sessions: Sessions): Finding {
  const sides = forecast.sides.map((side): Side => {
    const session = sessions.get(side.session ?? '');
    return session ?? { ...side, own: side.own ?? false };
  });
  return { ...forecast, key: forecast.id, sides };
}

export function listFindings(
  status: Pick<Status, 'sessions' | 'overlaps' | 'forecast' | 'uncompared' | 'checkout'>,
): Finding[] {
  const sessions: Sessions = new Map();
  for (const session of status.sessions) {
    const isHere = session.checkout !== undefined && session.checkout === status.checkout;
    sessions.set(session.id, { ...sideOf(session), ...(isHere && { here: true }) });
  }
  return [
    ...status.overlaps.map((overlap) => fromOverlap(overlap, sessions)),
    ...[...status.forecast, ...(status.uncompared ?? [])].map((forecast) =>
      fromForecast(forecast, sessions),
    ),
  ];
}

/** A link still opens its finding after a session has ended, or a new one has taken the work up. */
export function findByKey(findings: Finding[], key: string): Finding | undefined {
  const [id] = key.split('~');
  return findings.find((each) => each.key === key) ?? findings.find((each) => each.id === id);
}

/** The file that one side changed. */
export function pathOn({ path, otherPath }: Finding, side: number): string {
  return side === 1 ? (otherPath ?? path) : path;
}

/** The side in that worktree, or else any on this machine, or else -1. */
export function nearSide({ sides }: Finding, worktree: string | undefined): number {
  const here = sides.findIndex(({ checkout }) => checkout !== undefined && checkout === worktree);
  return here >= 0 ? here : sides.findIndex(({ checkout }) => checkout !== undefined);
}

/** The mutes that keep it quiet, as `runi unmute` takes them. */
export function mutesOn(finding: Finding, { patterns, sessions }: Mutes): string[] {
  const paths = [pathOn(finding, 0), pathOn(finding, 1)];
  const ids = finding.sides.map(({ session }) => session?.split('.')[0]);
  return [
    ...patterns.filter((pattern) => paths.some((path) => covers(pattern, path))),
    ...sessions.filter((session) => ids.includes(session)),
  ];
}
