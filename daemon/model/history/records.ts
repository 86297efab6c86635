/** What was found and what became of it. A finding ends only where Runi can see that it has. */
import { type Finding, type Side, spoilsMerge } from '../../../shared/finding.js';
import { LIMITS } from '../../../shared/limits.js';
import type { OverlapKind } from '../../../shared/overlap-kinds.js';
import type { Outcome } from '../../../shared/report.js';
import type { RosterChange } from '../../../shared/roster.js';
import { TIMING } from '../../../shared/timing.js';
import type { Forecast } from '../findings/find.js';

export interface RecordedSide extends Pick<Side, 'work' | 'member' | 'branch' | 'path'> {
  machine?: string;
}

export interface FindingRecord {
  readonly id: string;
  readonly repository: string;
  readonly kind: OverlapKind;
  readonly sides: RecordedSide[];
  /** The later of the two edits that made it. */
  readonly editedAt: number;
  readonly foundAt: number;
  readonly toldAt?: number;
  readonly endedAt?: number;
  readonly outcome: Outcome;
  /** Why a side let go of its file. One that is `withdrawn` may still stand, and is not named. */
  readonly left?: 'landed' | 'withdrawn';
}

export type Records = readonly FindingRecord[];

export interface Observation {
  repository: string;
  forecast: Forecast;
  /** Whether it has every finding of the repository, so that one that it lacks is over. */
  isWhole: boolean;
  isOutOfSight(machine: string): boolean;
}

function counts(finding: Finding): boolean {
  return spoilsMerge(finding) || finding.kind === 'same-checkout';
}

function sidesOf({ sides }: Finding): RecordedSide[] {
  return sides.map(({ work, member, branch, path, holdings }) => ({
    work,
    member,
    branch,
    path,
    machine: holdings[0]?.entry.machine,
  }));
}

/** It outlasts an id, which changes when a worktree's branch is left to be known only as pushed. */
function branchesOf({ sides }: { sides: RecordedSide[] }): string {
  return sides
    .map(({ branch, path }) => `${branch}\0${path}`)
    .sort()
    .join('\0');
}

function newRecord(finding: Finding, repository: string, now: number): FindingRecord {
  const edits = finding.sides.map(
    ({ holdings, changedAt }) => holdings[0]?.file.editedAt ?? changedAt,
  );
  const { id, kind } = finding;
  const times = { editedAt: Math.min(now, Math.max(...edits)), foundAt: now };
  return { id, repository, kind, sides: sidesOf(finding), ...times, outcome: 'open' };
}

function outcomeOf(record: FindingRecord, forecast: Forecast, fresh: Finding[]): Outcome {
  const isWithIntegration = ({ sides: [own, other] }: Finding): boolean =>
    other.source === 'integration' &&
    record.sides.some(({ work, path }) => work === own.work && path === own.path);
  const hasLanded =
    record.left === 'landed' ||
    record.sides.some(({ work, path }) => forecast.hasLanded(work, path)) ||
    // A branch that is merged on a server just goes, and its conflict is then with what landed.
    fresh.some(isWithIntegration);
  return hasLanded ? 'landed' : 'gone';
}

export function observe(records: Records, seen: Observation, now: number): Records {
  const { repository, forecast, isWhole } = seen;
  const isOpen = (record: FindingRecord): boolean =>
    record.repository === repository && record.outcome === 'open';
  const foundAt = new Map(records.filter(isOpen).map((record) => [record.id, record.foundAt]));
  const present = new Map(forecast.findings.map((finding) => [finding.id, finding]));
  const unrecorded = new Set(
    forecast.findings.filter((one) => counts(one) && !foundAt.has(one.id)),
  );
  const heirs = new Map(Array.from(unrecorded, (finding) => [branchesOf(finding), finding]));

  const foundSince = (record: FindingRecord): Finding[] =>
    forecast.findings.filter((one) => counts(one) && (foundAt.get(one.id) ?? now) > record.foundAt);

  const follow = (record: FindingRecord): FindingRecord => {
    const finding = present.get(record.id) ?? (isWhole ? heirs.get(branchesOf(record)) : undefined);
    if (finding && (finding.id === record.id ? counts(finding) : unrecorded.delete(finding))) {
      const isSame =
        finding.id === record.id && finding.kind === record.kind && record.left !== 'withdrawn';
      return isSame
        ? record
        : {
            ...record,
            id: finding.id,
            kind: finding.kind,
            sides: sidesOf(finding),
            left: undefined,
          };
    }
    const isUnseen = record.sides.some(({ machine }) => machine && seen.isOutOfSight(machine));
    if (!isWhole || isUnseen || finding?.kind === 'same-file' || record.left === 'withdrawn')
      return record;
    return { ...record, outcome: outcomeOf(record, forecast, foundSince(record)), endedAt: now };
  };
  const followed = records.map((record) => (isOpen(record) ? follow(record) : record));
  const fresh = Array.from(unrecorded, (finding) => newRecord(finding, repository, now));
  const kept = withinLimits(followed, fresh, now);
  return kept.length === records.length && kept.every((one, index) => one === records[index])
    ? records
    : kept;
}

/** Those that have ended make room, oldest first. With none left, what is new is not recorded. */
function withinLimits(old: Records, fresh: Records, now: number): Records {
  const recent = old.filter(({ foundAt }) => now - foundAt < TIMING.historyKept);
  const excess = Math.max(0, recent.length + fresh.length - LIMITS.findingsRecorded);
  const dropped = new Set(recent.filter(({ outcome }) => outcome !== 'open').slice(0, excess));
  return [...recent.filter((record) => !dropped.has(record)), ...fresh].slice(
    0,
    LIMITS.findingsRecorded,
  );
}

function withOpen(
  records: Records,
  change: (record: FindingRecord) => Partial<FindingRecord> | undefined,
): Records {
  const changes = records.map((record) => (record.outcome === 'open' ? change(record) : undefined));
  return changes.some(Boolean)
    ? records.map((record, index) => (changes[index] ? { ...record, ...changes[index] } : record))
    : records;
}

export function markTold(records: Records, ids: ReadonlySet<string>, now: number): Records {
  return withOpen(records, ({ id, toldAt }) =>
    ids.has(id) && toldAt === undefined ? { toldAt: now } : undefined,
  );
}

/** A holder says only once why it lets go of a file. */
export function markLeft(records: Records, changes: RosterChange[]): Records {
  const reasons = new Map<string, FindingRecord['left']>();
  for (const { entry, file, left } of changes) {
    if (left !== 'landed' && left !== 'withdrawn') continue;
    reasons.set(
      [entry.info.repository, entry.machine, entry.info.branch, file.path].join('\0'),
      left,
    );
  }
  if (reasons.size === 0) return records;
  return withOpen(records, ({ repository, sides }) => {
    const left = sides
      .map(({ machine, branch, path }) =>
        reasons.get([repository, machine, branch, path].join('\0')),
      )
      .find(Boolean);
    return left && { left };
  });
}
