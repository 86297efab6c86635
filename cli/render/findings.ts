/** The findings of a status, a file to a row. */

import { formatSpans, meaningOf } from '../../shared/advice.js';
import type { NonEmpty } from '../../shared/collections.js';
import { causeOf, describeSide, marksOf, nameOf } from '../../shared/finding-words.js';
import type { ForecastSide, SessionStatus, Status } from '../../shared/status.js';
import {
  contrastWith,
  countRows,
  describeLeftOut,
  type Listed,
  noOverlaps,
  rowsOf,
  sidesOfRow,
} from '../../shared/status-rows.js';
import { seesEverything } from '../../shared/status-words.js';
import { inert } from '../../shared/text.js';
import { colors } from '../output.js';
import { branchLabel, kindLabel, pathLabel, section, table } from './layout.js';

/** How much the text shows without `--all`. */
const SHOWN = { rows: 15, sides: 4 };

type Sessions = Map<string, SessionStatus>;

function heading(finding: Listed): string[] {
  const [a = '', b = ''] = finding.sides.map((side) => nameOf(side, pathLabel));
  const marks = [finding.generated && 'generated', finding.muted && 'muted', ...marksOf(finding)];
  const subject = [
    colors.bold(pathLabel(finding.path)),
    finding.otherPath &&
      finding.otherPath !== finding.path &&
      `and ${colors.bold(pathLabel(finding.otherPath))}`,
    finding.lines?.length && `lines ${formatSpans(finding.lines)}`,
    finding.function && `in ${pathLabel(finding.function)}`,
    colors.dim(`(${causeOf(finding, [a, b], pathLabel) ?? meaningOf(finding)})`),
    ...marks.map((mark) => mark && colors.dim(`(${mark})`)),
  ];
  return [kindLabel(finding.kind), subject.filter(Boolean).join(' ')];
}

function describeHolder(side: ForecastSide, { first }: Listed, sessions: Sessions): string {
  const session = sessions.get(side.session ?? '');
  if (!session || (first === undefined && side.here)) return describeSide(side, pathLabel);
  const owner = session.own ? 'your' : `${inert(session.member)}'s`;
  const who = `${owner} ${inert(session.agent)} session ${colors.cyan(inert(session.id))}`;
  return `${who} on ${branchLabel(session.branch)}${first === session.id ? ', started first' : ''}`;
}

function firstOf<Item>(items: Item[], most: number, lines: (item: Item) => string[][]): string[][] {
  const more =
    items.length > most
      ? [['', colors.dim(`and ${items.length - most} more (runi status --all)`)]]
      : [];
  return [...items.slice(0, most).flatMap(lines), ...more];
}

function renderRow(row: NonEmpty<Listed>, sessions: Sessions, all: boolean): string[][] {
  const [worst] = row;
  const sides = firstOf(sidesOfRow(row), all ? Infinity : SHOWN.sides, (one) => {
    const { side, finding } = one;
    const marks = marksOf(finding).filter((mark) => !marksOf(worst).includes(mark));
    const notes = [...contrastWith(worst, one), ...marks];
    return [
      [
        '',
        describeHolder(side, finding, sessions) +
          notes.map((note) => colors.dim(` (${note})`)).join(''),
      ],
    ];
  });
  return [heading(worst), ...sides];
}

export function renderFindings(status: Status, all: boolean): string[] {
  const listed = rowsOf(status, { all });
  const leftOut = describeLeftOut(listed).map((line) => colors.dim(line));
  if (listed.rows.length === 0) {
    const isClear = seesEverything(status);
    const unknown = 'Overlaps unknown: none seen, but Runi cannot see everything.';
    return [isClear ? colors.green(noOverlaps(listed)) : colors.yellow(unknown), ...leftOut];
  }
  const sessions = new Map(status.sessions.map((session) => [session.id, session]));
  const rows = firstOf(listed.rows, all ? Infinity : SHOWN.rows, (row) =>
    renderRow(row, sessions, all),
  );
  return section(countRows(listed), [...table(rows), ...leftOut]);
}
