import { causeOf } from '../shared/finding-words.js';
import type {
  ClaimStatus,
  OverlapStatus,
  RelayState,
  SessionStatus,
  Status,
  UnmergedStatus,
} from '../shared/status.js';
import {
  describeSharing,
  sessionsByRelevance,
  warningsOf,
  withoutOverlaps,
} from '../shared/status-words.js';
import { counted, inert, quoted } from '../shared/text.js';
import { shortAge } from '../shared/timing.js';
import { DATA_NOTICE, fit, quotedList } from './fit.js';
import { describeProblem, describeSubject, forecastLines } from './forecast-text.js';

/** Characters for each part. The whole stays under about 7,000, however large the team. */
const BUDGET = {
  problems: 500,
  ownOverlaps: 1_600,
  otherOverlaps: 600,
  sessions: 2_000,
  unmerged: 500,
  list: 160,
};

const RELAY_LABELS: Record<RelayState, string> = {
  connected: 'relay connected',
  offline: 'relay OFFLINE',
  none: 'this machine only',
};

interface View {
  now: number;
  sessions: Map<string, SessionStatus>;
}

function describeBranch(branch: string | null): string {
  return branch === null ? 'detached' : quoted(branch, 80);
}

function describeWho(session: SessionStatus): string {
  const member = inert(session.member);
  const owner = session.own ? `${member}, your user` : member;
  const about = `${inert(session.agent)}, ${describeBranch(session.branch)}`;
  return `${inert(session.id)} (${session.self ? 'YOU' : owner}, ${about})`;
}

function describeOverlap(overlap: OverlapStatus, view: View): string {
  const isSelf = (id: string | undefined): boolean => view.sessions.get(id ?? '')?.self === true;
  const name = (id: string): string => {
    const session = view.sessions.get(id);
    if (session?.self) return 'you';
    return session ? describeWho(session) : inert(id);
  };
  const [numberedBy = ''] = overlap.sessions;
  const whose = isSelf(numberedBy) ? 'your' : `${inert(numberedBy)}'s`;
  const first = isSelf(overlap.first) ? 'you' : inert(overlap.first ?? '');
  const [a = '', b = ''] = overlap.sessions.map((id) =>
    isSelf(id) ? 'you' : inert(view.sessions.get(id)?.member ?? id),
  );
  const facts = [
    describeSubject(overlap, whose, causeOf(overlap, [a, b], quoted)),
    `: ${fit(overlap.sessions, BUDGET.list, name).join(', ')}`,
    first ? `; ${first} started first.` : '.',
  ].join('');
  if (overlap.muted) return `${facts} Muted by your user.`;
  if (overlap.generated) return `${facts} A generated file: make it anew after the merge.`;
  return overlap.advice && overlap.sessions.some(isSelf) ? `${facts}\n  ${overlap.advice}` : facts;
}

function overlapLines(status: Status, view: View): string[] {
  if (status.overlaps.length === 0) {
    const verdict = withoutOverlaps(status);
    if (!verdict) return [];
    return [verdict === 'clear' ? 'No overlaps.' : 'Overlaps are unknown, though none is seen.'];
  }
  const describe = (overlap: OverlapStatus): string => describeOverlap(overlap, view);
  const isOwn = ({ sessions }: OverlapStatus): boolean =>
    sessions.some((id) => view.sessions.get(id)?.self);
  if (!status.sessions.some((session) => session.self)) {
    const heading = `${counted(status.overlaps.length, 'overlap')}, worst first:`;
    return [heading, ...fit(status.overlaps, BUDGET.ownOverlaps + BUDGET.otherOverlaps, describe)];
  }
  const own = status.overlaps.filter(isOwn);
  const others = status.overlaps.filter((overlap) => !isOwn(overlap));
  return [
    own.length > 0
      ? `You have ${counted(own.length, 'overlap')}, worst first:`
      : 'You have none with another live session.',
    ...fit(own, BUDGET.ownOverlaps, describe),
    ...(others.length > 0 ? [`${counted(others.length, 'overlap')} between others:`] : []),
    ...fit(others, BUDGET.otherOverlaps, describe),
  ];
}

function describeFiles({ files, truncated }: SessionStatus | UnmergedStatus): string {
  const listed = quotedList(
    files.map((file) => file.path),
    BUDGET.list,
  );
  return truncated ? `${listed} (truncated: ${truncated} more are unknown)` : listed;
}

function describeClaim({ pattern, note, confirmed }: ClaimStatus): string {
  return `${quoted(pattern)}${note ? ` for ${quoted(note, 80)}` : ''}${confirmed ? '' : ' (unconfirmed)'}`;
}

function describeSession(session: SessionStatus, view: View): string {
  const age = shortAge(view.now - Date.parse(session.lastActiveAt));
  const parts = [
    `${describeWho(session)}: ${session.state}, active ${age} ago`,
    `shares ${describeSharing(session.sharing)}`,
    session.prompt && `prompt ${quoted(session.prompt)}`,
    session.files.length > 0 && `holds ${describeFiles(session)}`,
    session.claims.length > 0 &&
      `claims ${fit(session.claims, BUDGET.list, describeClaim).join(', ')}`,
  ];
  return parts.filter(Boolean).join('; ');
}

function sessionLines(status: Status, view: View, narrowed: boolean): string[] {
  const concerned = sessionsByRelevance(status).filter(
    ({ self, files, claims }) => !narrowed || self || files.length > 0 || claims.length > 0,
  );
  const scope = narrowed ? ' there' : '';
  const lines = concerned.some((session) => !session.self)
    ? [`Live sessions${scope} (${concerned.length}):`]
    : [`No other live session is in sight${scope}.`];
  lines.push(...fit(concerned, BUDGET.sessions, (session) => describeSession(session, view)));
  if (concerned.some((session) => session.own) && !concerned.some((session) => session.self)) {
    lines.push("Runi cannot tell which of your user's sessions is you, if any.");
  }
  return lines;
}

function describeUnmerged(work: UnmergedStatus): string {
  return `${inert(work.member)} (${describeBranch(work.branch)}): ${describeFiles(work)}`;
}

/** What limits Runi's sight, then the caller's overlaps with advice, then everyone's work. */
export function statusText(status: Status, paths?: string[]): string {
  const scope = paths ? `, only ${quotedList(paths, BUDGET.list)}` : '';
  const opening = [
    `Runi: ${quoted(status.repository.name)}${scope}; ${RELAY_LABELS[status.relay]}. ${DATA_NOTICE}`,
    ...fit(warningsOf(status), BUDGET.problems, describeProblem),
  ];
  if (!status.repository.tracked) return opening.join('\n');

  const sessions = new Map(status.sessions.map((session) => [session.id, session]));
  const view = { now: Date.parse(status.asOf), sessions };
  const lines = [
    ...opening,
    ...overlapLines(status, view),
    ...forecastLines(status),
    ...sessionLines(status, view, paths !== undefined),
    ...(status.unmerged.length > 0 ? ['Unmerged work that no live session holds:'] : []),
    ...fit(status.unmerged, BUDGET.unmerged, describeUnmerged),
  ];
  if (lines.some((line) => /\band \d+ more\b/.test(line))) {
    lines.push('For what was left out, call again with the paths that matter to you.');
  }
  return lines.join('\n');
}
