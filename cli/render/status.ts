import type {
  ClaimStatus,
  RelayState,
  SessionStatus,
  Status,
  UnmergedStatus,
} from '../../shared/status.js';
import { describeSharing, sessionsByRelevance, warningsOf } from '../../shared/status-words.js';
import { counted, inert, quoted } from '../../shared/text.js';
import { colors } from '../output.js';
import { renderFindings } from './findings.js';
import {
  ago,
  branchLabel,
  indent,
  paragraphs,
  pathLabel,
  renderProblems,
  section,
  table,
  timeLeft,
} from './layout.js';

/** How much the text shows without `--all`. */
const SHOWN = {
  sessions: 20,
  unmerged: 10,
  files: 4,
  claims: 4,
  offline: 10,
};

const RELAY_LABELS: Record<RelayState, string> = {
  connected: colors.dim('relay connected'),
  offline: colors.yellow('relay offline'),
  none: colors.dim('this machine only'),
};

interface View {
  now: number;
  all: boolean;
}

function head<T>(items: T[], what: keyof typeof SHOWN, view: View): T[] {
  return view.all ? items : items.slice(0, SHOWN[what]);
}

function rest(items: unknown[], what: keyof typeof SHOWN, view: View): string[] {
  const count = items.length - head(items, what, view).length;
  return count === 0 ? [] : [colors.dim(`and ${count} more (runi status --all)`)];
}

/** One line, or with `--all` a line for each file. */
function listFiles({ files, truncated }: SessionStatus | UnmergedStatus, view: View): string[] {
  const paths = head(files, 'files', view).map(
    ({ path, uncertain }) => pathLabel(path) + (uncertain ? colors.dim(' (uncertain)') : ''),
  );
  const unlisted = files.length - paths.length + (truncated ?? 0);
  const reason = truncated ? ' (truncated at the limit)' : '';
  const more = unlisted === 0 ? [] : [colors.dim(`and ${unlisted} more${reason}`)];
  if (view.all || paths.length === 0) return [...paths, ...more];
  return [[paths.join(', '), ...more].join(' ')];
}

function describeClaim(claim: ClaimStatus, now: number): string {
  const unconfirmed = claim.confirmed ? '' : ', not confirmed by the relay';
  const terms = colors.dim(`(${timeLeft(claim.expiresAt, now)} left${unconfirmed})`);
  return `${pathLabel(claim.pattern)} ${terms}${claim.note ? ` ${quoted(claim.note)}` : ''}`;
}

function labelled(label: string, lines: string[]): string[] {
  return lines.map((line, index) => colors.dim((index === 0 ? label : '').padEnd(8)) + line);
}

function sessionRow(session: SessionStatus, view: View): string[] {
  const mark = session.self ? ' (this session)' : ' (you)';
  const state = session.state === 'working' ? colors.green('working') : 'idle';
  return [
    colors.cyan(inert(session.id)),
    colors.bold(inert(session.member)) + (session.own ? mark : ''),
    inert(session.agent),
    branchLabel(session.branch),
    `${state}, ${ago(session.lastActiveAt, view.now)}`,
    colors.dim(`${inert(session.machine)}:${inert(session.worktree)}`),
    colors.dim(`shares ${describeSharing(session.sharing)}`),
  ];
}

function sessionDetails(session: SessionStatus, view: View): string[] {
  const claims = head(session.claims, 'claims', view).map((claim) =>
    describeClaim(claim, view.now),
  );
  return [
    ...labelled('prompt', session.prompt ? [quoted(session.prompt)] : []),
    ...labelled('holds', listFiles(session, view)),
    ...labelled('claims', [...claims, ...rest(session.claims, 'claims', view)]),
  ];
}

function renderSessions(status: Status, view: View): string[] {
  if (status.sessions.length === 0) return ['No live sessions in sight.'];
  const shown = head(sessionsByRelevance(status), 'sessions', view);
  const rows = table(shown.map((session) => sessionRow(session, view)));
  const lines = shown.flatMap((session, index) => [
    rows[index] ?? '',
    ...indent(sessionDetails(session, view)),
  ]);
  return section(counted(status.sessions.length, 'live session'), [
    ...lines,
    ...rest(status.sessions, 'sessions', view),
  ]);
}

function renderUnmerged({ unmerged }: Status, view: View): string[] {
  const rows = head(unmerged, 'unmerged', view).flatMap((work) => {
    const owner = colors.bold(inert(work.member)) + (work.own ? ' (you)' : '');
    const about = [owner, branchLabel(work.branch), ago(work.lastActiveAt, view.now)];
    return listFiles(work, view).map((files, index) => [
      ...(index === 0 ? about : ['', '', '']),
      files,
    ]);
  });
  return section('Unmerged work', [...table(rows), ...rest(unmerged, 'unmerged', view)]);
}

function renderOffline({ members, relay }: Status, view: View): string[] {
  // Without the relay everyone looks offline, which says nothing about them.
  if (relay !== 'connected') return [];
  const absent = members.filter(
    ({ machines }) => machines.length > 0 && !machines.some((machine) => machine.online),
  );
  const rows = head(absent, 'offline', view).map(({ name, machines }) => {
    const seen = machines.map((machine) => machine.lastSeenAt).sort();
    return [colors.bold(inert(name)), `last seen ${ago(seen.at(-1) ?? '', view.now)}`];
  });
  return section('Offline', [...table(rows), ...rest(absent, 'offline', view)]);
}

/** What needs the reader first, then who is where, then whatever limits Runi's sight. */
export function renderStatus(status: Status, all = false): string[] {
  const name = colors.bold(inert(status.repository.name));
  const warnings = renderProblems(warningsOf(status));
  if (!status.repository.tracked) return paragraphs([name], warnings);

  const view = { now: Date.parse(status.asOf), all };
  return paragraphs(
    [`${name}  ${RELAY_LABELS[status.relay]}`],
    renderFindings(status, all),
    renderSessions(status, view),
    renderUnmerged(status, view),
    renderOffline(status, view),
    warnings,
  );
}
