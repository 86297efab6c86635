import { formatSpans } from '../../shared/advice.js';
import { causeOfCheck, describeChecked } from '../../shared/finding-words.js';
import type { CheckFinding, Results } from '../../shared/local-api.js';
import { checkVerdict } from '../../shared/status-words.js';
import { colors } from '../output.js';
import { kindLabel, paragraphs, pathLabel, renderProblems, table } from './layout.js';

const WAY_PAST = 'If a git hook ran this, git commit --no-verify commits all the same.';

function findingRow(finding: CheckFinding): string[] {
  const lines = finding.lines?.length ? ` lines ${formatSpans(finding.lines)}` : '';
  const cause = causeOfCheck(finding, pathLabel);
  const otherPath = finding.otherPath ? `${pathLabel(finding.otherPath)} in ` : '';
  return [
    finding.blocking ? colors.red('✗') : ' ',
    kindLabel(finding.kind),
    colors.bold(pathLabel(finding.path)) + lines,
    `with ${otherPath}${describeChecked(finding, pathLabel)}${cause ? `: ${cause}` : ''}`,
  ];
}

function verdictOf(forecast: Results['check']): string {
  const { tone, text } = checkVerdict(forecast);
  return { bad: colors.red, unsure: colors.yellow, clear: colors.green }[tone](text);
}

export function renderCheck(forecast: Results['check'], isForCommit = false): string[] {
  const findings = table(forecast.findings.map(findingRow));
  return paragraphs(findings, renderProblems(forecast.problems), [
    verdictOf(forecast),
    ...(isForCommit && !forecast.ok ? [WAY_PAST] : []),
  ]);
}
