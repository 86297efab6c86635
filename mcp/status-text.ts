import type { NonEmpty } from '../shared/collections.js';
import { causeOf, describeSide, marksOf, nameOf } from '../shared/finding-words.js';
import type {
  ClaimStatus,
  PushedStatus,
  RelayState,
  SessionStatus,
  Status,
  UnmergedStatus,
} from '../shared/status.js';
import {
  contrastWith,
  countRows,
  describeLeftOut,
  type Listed,
  noOverlaps,
  rowsOf,
  type SideInRow,
  sidesOfRow,
} from '../shared/status-rows.js';
import {
  describeSharing,
  seesEverything,
  sessionsByRelevance,
  warningsOf,
} from '../shared/status-words.js';
import { inert, quoted } from '../shared/text.js';
import { shortAge } from '../shared/timing.js';
import { DATA_NOTICE, fit, quotedList } from './fit.js';
import { describeProblem, describeSubject } from './forecast-text.js';

/** Characters for each part. The whole stays under about 7,000, however large the team. */
const BUDGET = {
  problems: 500,
  ownRows: 2_400,
  otherRows: 1_000,
  sides: 240,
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
  /** One of the sessions is known to be the caller. */
  knowsSelf: boolean;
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

/** Between live sessions only the caller is the reader, and otherwise its whole worktree. */
function isReaders(
  { self, here }: Listed['sides'][number],
  { sides }: Listed,
  { knowsSelf }: View,
): boolean {
  const isOverlap = sides.every(({ source }) => source === 'session');
  return Boolean(isOverlap && knowsSelf ? self : here);
}

function describeRow(row: NonEmpty<Listed>, view: View): string {
  const [worst] = row;
  const isReader = (side: Listed['sides'][number]): boolean => isReaders(side, worst, view);
  const name = (one: SideInRow): string => {
    const { side, finding } = one;
    const session =
      finding.first === undefined && side.here ? undefined : view.sessions.get(side.session ?? '');
    const who = session ? describeWho(session) : describeSide(side, quoted);
    const notes = contrastWith(worst, one).map((note) => ` (${note})`);
    return (session?.self ? 'you' : who) + notes.join('');
  };
  const [numbered] = worst.sides;
  const whose =
    numbered && isReader(numbered) ? 'your' : `${inert(numbered?.session ?? 'the first')}'s`;
  const [a = '', b = ''] = worst.sides.map((side) =>
    nameOf({ ...side, here: isReader(side) || undefined }, quoted),
  );
  const first = view.sessions.get(worst.first ?? '')?.self ? 'you' : inert(worst.first ?? '');
  const facts = [
    describeSubject(worst, whose, causeOf(worst, [a, b], quoted)),
    ...marksOf(worst).map((mark) => ` (${mark})`),
    `: ${fit(sidesOfRow(row), BUDGET.sides, name).join(', ')}`,
    first ? `; ${first} started first.` : '.',
  ].join('');
  if (worst.muted) return `${facts} Muted by your user.`;
  if (worst.generated) return `${facts} A generated file: make it anew after the merge.`;
  return worst.advice && worst.sides.some(isReader) ? `${facts}\n  ${worst.advice}` : facts;
}

function findingLines(status: Status, view: View): string[] {
  const listed = rowsOf(status);
  const leftOut = describeLeftOut(listed);
  if (listed.rows.length === 0)
    return [
      seesEverything(status) ? noOverlaps(listed) : 'Overlaps are unknown, though none is seen.',
      ...leftOut,
    ];
  const describe = (row: NonEmpty<Listed>): string => describeRow(row, view);
  const own = listed.rows.filter(
    ([worst]) => !worst.bot && worst.sides.some((side) => isReaders(side, worst, view)),
  );
  const others = listed.rows.filter((row) => !own.includes(row));
  return [
    `${countRows(listed)}.`,
    own.length > 0 ? 'Yours, worst first:' : 'None needs you.',
    ...fit(own, BUDGET.ownRows, describe),
    ...(others.length > 0 ? ['The rest:'] : []),
    ...fit(others, BUDGET.otherRows, describe),
    ...leftOut,
  ];
}

function describeFiles({ files, truncated }: Pick<UnmergedStatus, 'files' | 'truncated'>): string {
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

function describeUnmerged(work: PushedStatus): string {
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
  const view = {
    now: Date.parse(status.asOf),
    sessions,
    knowsSelf: status.sessions.some(({ self }) => self),
  };
  const lines = [
    ...opening,
    ...findingLines(status, view),
    ...sessionLines(status, view, paths !== undefined),
    ...(status.unmerged.length > 0 ? ['Unmerged work that no live session holds:'] : []),
    ...fit(status.unmerged, BUDGET.unmerged, describeUnmerged),
    ...(status.pushed?.length ? ['Pushed branches that change files there:'] : []),
    ...fit(status.pushed ?? [], BUDGET.unmerged, describeUnmerged),
  ];
  if (lines.some((line) => /\band \d+ more\b/.test(line))) {
    lines.push('For what was left out, call again with the paths that matter to you.');
  }
  return lines.join('\n');
}
