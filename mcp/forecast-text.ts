/** What a model reads of findings with work that no live session holds, and of a check. */

import { formatSpans } from '../shared/advice.js';
import {
  type Cause,
  causeIn,
  causeOfCheck,
  describeChecked,
  describeSide,
} from '../shared/finding-words.js';
import type { CheckFinding, Results } from '../shared/local-api.js';
import type {
  FindingStatus,
  ForecastSide,
  ForecastStatus,
  Problem,
  Status,
} from '../shared/status.js';
import { checkVerdict } from '../shared/status-words.js';
import { counted, quoted } from '../shared/text.js';
import { DATA_NOTICE, fit } from './fit.js';

const BUDGET = { forecast: 1_200, check: 3_000, problems: 500 };

/** `CONFLICT "src/auth.ts", your lines 4-9`, and the cause if there is one. */
export function describeSubject(
  finding: Cause & Pick<FindingStatus, 'lines'>,
  whose: string,
  cause: string | undefined,
): string {
  if (finding.kind === 'breaks') return `BREAKS ${cause}`;
  return [
    `${finding.kind.toUpperCase()} ${quoted(finding.path)}`,
    finding.otherPath ? ` and ${quoted(finding.otherPath)}` : '',
    finding.lines?.length ? `, ${whose} lines ${formatSpans(finding.lines)}` : '',
    cause ? `, ${cause}` : '',
  ].join('');
}

export function describeProblem({ message, fix }: Problem): string {
  return `Limited sight: ${quoted(message, 300)} Your user can fix it: ${quoted(fix)}`;
}

function describeFinding(finding: ForecastStatus): string {
  const [mine] = finding.sides;
  const subject = describeSubject(
    finding,
    mine.here ? 'your' : "the first's",
    causeIn(finding, quoted),
  );
  const facts = `${subject}: ${finding.sides.map((side) => describeSide(side, quoted)).join(' and ')}.`;
  if (finding.muted) return `${facts} Muted by your user.`;
  return finding.advice ? `${facts}\n  ${finding.advice}` : facts;
}

const isHere = ({ here }: ForecastSide): boolean => here === true;

export function forecastLines({ forecast, uncompared = [] }: Status): string[] {
  const all = [...forecast, ...uncompared];
  if (all.length === 0) return [];
  const hereFirst = all.toSorted(
    (a, b) => Number(!a.sides.some(isHere)) - Number(!b.sides.some(isHere)),
  );
  const heading = `Forecast, ${counted(all.length, 'finding')} with work that no live session holds:`;
  return [heading, ...fit(hereFirst, BUDGET.forecast, describeFinding)];
}

function describeCheckFinding(finding: CheckFinding): string {
  const subject = describeSubject(finding, 'your', causeOfCheck(finding, quoted));
  const facts = `${subject}: with ${describeChecked(finding, quoted)}.`;
  return finding.blocking && finding.advice ? `${facts}\n  ${finding.advice}` : facts;
}

export function checkText(check: Results['check']): string {
  return [
    `Runi: ${checkVerdict(check).text} ${DATA_NOTICE}`,
    ...fit(check.problems, BUDGET.problems, describeProblem),
    ...fit(check.findings, BUDGET.check, describeCheckFinding),
  ].join('\n');
}
