import { formatSpans } from '../../shared/advice.js';
import { uniqueBy } from '../../shared/collections.js';
import { causeOfCheck, describeChecked, isFault, marksOf } from '../../shared/finding-words.js';
import type { CheckFinding, Results } from '../../shared/local-api.js';
import { checkVerdict } from '../../shared/status-words.js';
import { colors } from '../output.js';
import { kindLabel, paragraphs, pathLabel, renderProblems, table } from './layout.js';

const WAY_ON = 'See the other side with: runi why PATH. To go ahead knowingly: runi accept PATH';

const ROUTINE_HAS_LANDED =
  'The target has added such lines too, and git may stop on them. To keep both: runi sync';

function findingRow(finding: CheckFinding): string[] {
  const lines = finding.lines?.length ? ` lines ${formatSpans(finding.lines)}` : '';
  const cause = causeOfCheck(finding, pathLabel);
  const otherPath = finding.otherPath ? `${pathLabel(finding.otherPath)} in ` : '';
  const other = finding.routine
    ? 'with other work that adds lines'
    : `with ${otherPath}${describeChecked(finding, pathLabel)}`;
  const mark = marksOf(finding)
    .map((one) => ` (${one})`)
    .join('');
  return [
    finding.blocking ? colors.red('✗') : ' ',
    kindLabel(finding.kind),
    colors.bold(pathLabel(finding.path)) + lines,
    [!isFault(finding) && other, cause].filter(Boolean).join(': ') + mark,
  ];
}

function verdictOf(forecast: Results['check']): string {
  const { tone, text } = checkVerdict(forecast);
  return { bad: colors.red, unsure: colors.yellow, clear: colors.green }[tone](text);
}

function wayOn({ ok, findings, hidden, failsAlone }: Results['check']): string[] {
  if (findings.some(({ blocking }) => blocking)) return [WAY_ON];
  return ok || hidden || failsAlone
    ? []
    : ['Close the gaps above. To go ahead knowingly: runi accept --gaps'];
}

/** For a `commit` it prints only what fails it, and what limits the check. */
export function renderCheck(forecast: Results['check'], { commit = false } = {}): string[] {
  const problems = renderProblems(forecast.problems);
  if (commit && forecast.ok) return problems;
  const listed = uniqueBy(
    forecast.findings.filter(({ blocking }) => blocking || !commit),
    (finding) => (finding.routine ? finding.path : finding),
  );
  // Who gives way in a conflict is for the prompt to say.
  const mending = listed.filter(
    ({ blocking, kind, situation, advice }) =>
      blocking && (kind !== 'conflict' || situation || advice?.includes('runi sync')),
  );
  // Nothing else can be done before these, since a sync refuses.
  const unresolved = listed.filter(({ blocking, reason }) => blocking && reason === 'unresolved');
  const next = unresolved.length > 0 ? unresolved : mending;
  const advice = new Set(next.map(({ advice = '' }) => advice));
  if (
    !commit &&
    forecast.findings.some(({ routine, against }) => routine && against === 'integration')
  )
    advice.add(ROUTINE_HAS_LANDED);
  return paragraphs(table(listed.map(findingRow)), [...advice], problems, [
    verdictOf(forecast),
    ...wayOn(forecast),
  ]);
}
