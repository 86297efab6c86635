import type { Report, ReportRow } from '../../shared/report.js';
import { counted, inert } from '../../shared/text.js';
import { shortAge } from '../../shared/timing.js';
import { describeUntold, type Untold } from '../../shared/untold.js';
import { colors } from '../output.js';
import {
  branchLabel,
  kindLabel,
  paragraphs,
  pathLabel,
  renderProblems,
  section,
  table,
} from './layout.js';

const OPEN_LISTED = 20;

function openRow({ kind, path, sides }: ReportRow): string[] {
  const names = sides.map(({ member, branch }) => `${inert(member)} on ${branchLabel(branch)}`);
  return [
    kindLabel(kind),
    path ? pathLabel(path) : '(a file that is not shared)',
    names.join(' and '),
  ];
}

function renderUntold(untold: Untold): string[] {
  if (untold.sessions === 0) return [];
  return [`${describeUntold(untold)}.`, ...(untold.fix ? [`Fix: ${untold.fix}`] : [])];
}

export function renderReport(report: Report): string[] {
  const { since, found, told, gone, landed, open, medianWarningMs, files, rows } = report;
  const heading = `${counted(found, 'finding')} since ${since.slice(0, 'YYYY-MM-DD'.length)}, among the work that this machine saw`;
  const closing = [renderUntold(report.untold), renderProblems(report.problems)];
  if (found === 0) return paragraphs([`${heading}.`], ...closing);
  const delay =
    medianWarningMs === undefined ? '' : `, typically ${shortAge(medianWarningMs)} after the edit`;
  const counts = table([
    [String(gone), 'gone before the merge'],
    [String(landed), 'still stood when one side landed'],
    [String(open), 'still open'],
    [String(told), `told to a session on this machine${delay}`],
  ]);
  const openRows = rows.filter(({ outcome }) => outcome === 'open').slice(0, OPEN_LISTED);
  const more = open > OPEN_LISTED ? [`And ${open - OPEN_LISTED} more: runi status`] : [];
  return paragraphs(
    [colors.bold(heading), ...counts],
    section(
      'Files that collide most',
      table(files.map(({ path, count }) => [String(count), pathLabel(path)])),
    ),
    section('Still open', [...table(openRows.map(openRow)), ...more]),
    ...closing,
  );
}
