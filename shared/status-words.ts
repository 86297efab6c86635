/** How a status is read out, alike for a person in a terminal and for a model. */

import { isUncompared, spoilsMerge } from './finding.js';
import type { CheckFinding, Results } from './local-api.js';
import type { Sharing } from './presence.js';
import type { Problem, SessionStatus, Status } from './status.js';
import { counted, firstFew, inert, quoted } from './text.js';

const PAUSED: Problem = {
  message: "Sharing is paused, so teammates cannot see this machine's sessions.",
  fix: 'runi resume',
};

/** What a clean answer rests on. */
export const BUILT = 'built and passed';
export const NOT_BUILT = 'git merges these; not built';

/** Whether an answer that has found nothing may be called all clear. */
export function seesEverything({ relay, problems }: Pick<Status, 'relay' | 'problems'>): boolean {
  return relay !== 'offline' && problems.length === 0;
}

/** What to say where a status has no overlap. Nothing, if its forecast has something to say. */
export function withoutOverlaps(status: Status): 'clear' | 'unknown' | undefined {
  if (status.forecast.length > 0 || status.uncompared?.length) return undefined;
  return seesEverything(status) ? 'clear' : 'unknown';
}

const FAILS_ALONE =
  'No conflict seen, but this worktree fails its trial alone. See why with: runi try';

interface Verdict {
  tone: 'bad' | 'unsure' | 'clear';
  text: string;
}

/** The last word of a check. It is `clear` only where everything could be compared. */
export function checkVerdict(check: Results['check']): Verdict {
  const verdict = verdictOnFindings(check);
  const { ok, borrowed } = check;
  if (!ok || !borrowed) return verdict;
  const whose = `${inert(borrowed.member)}'s unlanded work on ${quoted(borrowed.branch ?? '(detached)')}`;
  const opening = verdict.tone === 'clear' ? 'No conflict seen, but this' : `${verdict.text} This`;
  return {
    tone: 'unsure',
    text: `${opening} branch carries borrowed work: ${whose}. Run runi sync once that has landed.`,
  };
}

function verdictOnFindings(check: Results['check']): Verdict {
  const filesThat = (test: (finding: CheckFinding) => boolean): number =>
    new Set(check.findings.filter(test).map(({ path }) => path)).size;
  if (!check.ok) {
    const hidden = check.hidden ?? 0;
    const isCertain = hidden + filesThat((one) => one.blocking && !isUncompared(one)) > 0;
    const files = hidden + filesThat(({ blocking }) => blocking);
    if (isCertain) return { tone: 'bad', text: `${counted(files, 'file')} to settle first.` };
    if (check.failsAlone) return { tone: 'bad', text: FAILS_ALONE };
    return {
      tone: 'bad',
      text: 'No conflict seen, but one may be hidden: Runi cannot compare everything.',
    };
  }
  const standing = filesThat(spoilsMerge);
  if (standing > 0) {
    return {
      tone: 'unsure',
      text: `Nothing to settle here, though findings stand on ${counted(standing, 'file')}.`,
    };
  }
  const undecided = filesThat(({ kind }) => kind === 'same-file');
  if (undecided > 0) {
    return {
      tone: 'unsure',
      text: `No conflict seen, but ${counted(undecided, 'file')} cannot be compared.`,
    };
  }
  if (!seesEverything(check))
    return { tone: 'unsure', text: 'No conflict seen, but Runi cannot see everything.' };
  const { built, builtByTyped, failsAlone } = check;
  if (failsAlone) return { tone: 'unsure', text: FAILS_ALONE };
  const passed = builtByTyped ? `${BUILT}, by a command given with --run` : BUILT;
  const hasRoutine = check.findings.some(({ routine }) => routine);
  const notBuilt = hasRoutine ? `${NOT_BUILT}. Routine files may need a sync first` : NOT_BUILT;
  const basis = built
    ? `With ${firstFew(built, quoted)}${built.length > 1 ? ' together' : ''}: ${passed}. With any other work: ${notBuilt}`
    : notBuilt;
  return {
    tone: 'clear',
    text: `No conflicts. ${basis}. The integration branch is as last fetched.`,
  };
}

/** What limits Runi's sight of the team, and the team's of this machine. */
export function warningsOf({ problems, paused }: Status): Problem[] {
  return paused ? [...problems, PAUSED] : problems;
}

/** What teammates get: paths always, then whatever the switches add. */
export function describeSharing({ prompts, lines, diffs }: Sharing): string {
  if (diffs) return [lines && 'lines', prompts && 'prompts', 'diffs'].filter(Boolean).join(', ');
  if (prompts && lines) return 'lines and prompts';
  if (prompts) return 'prompts, no lines';
  return lines ? 'lines' : 'paths only';
}

/** The order in which a shortened list keeps sessions: the caller, those that overlap, the rest. */
export function sessionsByRelevance({ sessions, overlaps }: Status): SessionStatus[] {
  const own = new Set(sessions.filter((session) => session.own).map((session) => session.id));
  const near = new Set(
    overlaps
      .filter((overlap) => overlap.sessions.some((id) => own.has(id)))
      .flatMap((overlap) => overlap.sessions),
  );
  const rank = (session: SessionStatus): number => {
    if (session.self) return 0;
    if (session.own) return 1;
    return near.has(session.id) ? 2 : 3;
  };
  return sessions.toSorted(
    (a, b) => rank(a) - rank(b) || Date.parse(b.lastActiveAt) - Date.parse(a.lastActiveAt),
  );
}
