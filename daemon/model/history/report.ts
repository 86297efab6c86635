import { groupBy } from '../../../shared/collections.js';
import type { Report, ReportRow } from '../../../shared/report.js';
import { inert } from '../../../shared/text.js';
import { isoTime } from '../../../shared/timing.js';
import type { Door } from '../../privacy/reader-door.js';
import type { FindingRecord, Records } from './records.js';

const FILES_LISTED = 10;

function rowOf(record: FindingRecord, door: Door): ReportRow {
  const { id, kind, sides, foundAt, toldAt, endedAt, outcome, left } = record;
  const [path, otherPath] = sides.map((side) => door.show(side.path));
  return {
    id,
    path: otherPath && left !== 'withdrawn' ? path : undefined,
    kind,
    sides: sides.map(({ member, branch }) => ({
      member: inert(member),
      branch: branch && inert(branch),
    })),
    foundAt: isoTime(foundAt),
    toldAt: toldAt === undefined ? undefined : isoTime(toldAt),
    endedAt: endedAt === undefined ? undefined : isoTime(endedAt),
    outcome,
  };
}

export function reportOf(
  records: Records,
  door: Door,
): Omit<Report, 'since' | 'untold' | 'problems'> {
  const rows = records.map((record) => rowOf(record, door)).reverse();
  const count = (wanted: ReportRow['outcome']): number =>
    rows.filter(({ outcome }) => outcome === wanted).length;
  const delays = records
    .flatMap(({ toldAt, editedAt }) => (toldAt === undefined ? [] : Math.max(0, toldAt - editedAt)))
    .sort((a, b) => a - b);
  const files = [...groupBy(rows, ({ path }) => path)]
    .flatMap(([path, all]) => (path ? [{ path, count: all.length }] : []))
    .sort((a, b) => b.count - a.count || (a.path < b.path ? -1 : 1));
  return {
    found: rows.length,
    told: delays.length,
    gone: count('gone'),
    landed: count('landed'),
    open: count('open'),
    medianWarningMs: delays[Math.floor(delays.length / 2)],
    files: files.slice(0, FILES_LISTED),
    rows,
  };
}
