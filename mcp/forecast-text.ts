/** What a model reads of a check, and of any finding's subject. */

import { formatSpans } from '../shared/advice.js';
import {
  type Cause,
  causeOfCheck,
  describeChecked,
  isFault,
  marksOf,
} from '../shared/finding-words.js';
import type { CheckFinding, Results } from '../shared/local-api.js';
import type { FindingStatus, Problem } from '../shared/status.js';
import { checkVerdict } from '../shared/status-words.js';
import { quoted } from '../shared/text.js';
import { DATA_NOTICE, fit } from './fit.js';

const BUDGET = { check: 3_000, problems: 500 };

/** `CONFLICT "src/auth.ts", your lines 4-9`, and the cause if there is one. */
export function describeSubject(
  finding: Cause & Pick<FindingStatus, 'lines'>,
  whose: string,
  cause: string | undefined,
): string {
  if (finding.kind === 'breaks' && !isFault(finding)) return `BREAKS ${cause}`;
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

function describeCheckFinding(finding: CheckFinding): string {
  const subject = describeSubject(finding, 'your', causeOfCheck(finding, quoted));
  const marks = marksOf(finding).map((mark) => ` (${mark})`);
  const facts = `${subject}: with ${describeChecked(finding, quoted)}${marks.join('')}.`;
  return finding.blocking && finding.advice ? `${facts}\n  ${finding.advice}` : facts;
}

export function checkText(check: Results['check']): string {
  return [
    `Runi: ${checkVerdict(check).text} ${DATA_NOTICE}`,
    ...fit(check.problems, BUDGET.problems, describeProblem),
    ...fit(check.findings, BUDGET.check, describeCheckFinding),
  ].join('\n');
}
