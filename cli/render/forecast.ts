/** The findings of a status in which a side is not a live session. */
import { formatSpans, KIND_MEANINGS } from '../../shared/advice.js';
import { causeIn, describeSide } from '../../shared/finding-words.js';
import type { FindingStatus, ForecastStatus, Status } from '../../shared/status.js';
import { counted } from '../../shared/text.js';
import { colors } from '../output.js';
import { kindLabel, pathLabel, section, table } from './layout.js';

const SHOWN = 15;

/** The first row of any finding. */
export function findingRow(
  finding: Omit<FindingStatus, 'id'>,
  cause: string | undefined,
): string[] {
  const subject = [
    colors.bold(pathLabel(finding.path)),
    finding.otherPath &&
      finding.otherPath !== finding.path &&
      `and ${colors.bold(pathLabel(finding.otherPath))}`,
    finding.lines?.length && `lines ${formatSpans(finding.lines)}`,
    finding.function && `in ${pathLabel(finding.function)}`,
    colors.dim(`(${cause ?? KIND_MEANINGS[finding.kind]})`),
    finding.generated && colors.dim('(generated)'),
    finding.muted && colors.dim('(muted)'),
  ];
  return [kindLabel(finding.kind), subject.filter(Boolean).join(' ')];
}

function rowsOf(finding: ForecastStatus): string[][] {
  return [
    findingRow(finding, causeIn(finding, pathLabel)),
    ...finding.sides.map((side) => ['', describeSide(side, pathLabel)]),
  ];
}

export function renderForecast({ forecast, uncompared = [] }: Status, all: boolean): string[] {
  const findings = [...forecast, ...uncompared];
  const hereFirst = findings.toSorted(
    (a, b) => Number(!a.sides.some(({ here }) => here)) - Number(!b.sides.some(({ here }) => here)),
  );
  const shown = all ? hereFirst : hereFirst.slice(0, SHOWN);
  const left = findings.length - shown.length;
  return section(
    `Forecast: ${counted(findings.length, 'finding')} with work that no live session holds`,
    [
      ...table(shown.flatMap(rowsOf)),
      ...(left > 0 ? [colors.dim(`and ${left} more (runi status --all)`)] : []),
    ],
  );
}
