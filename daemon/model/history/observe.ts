/** Follows each record through a forecast. A finding ends only where Runi can see that it has. */

import { areSame } from '../../../shared/collections.js';
import { type Finding, isMinor, type Side, spoilsMerge } from '../../../shared/finding.js';
import { type Complete, completeBetween } from '../../../shared/gaps.js';
import { LIMITS } from '../../../shared/limits.js';
import type { Outcome } from '../../../shared/report.js';
import { TIMING } from '../../../shared/timing.js';
import type { Forecast } from '../findings/find.js';
import {
  type FindingRecord,
  idOfSide,
  isSetAside,
  type RecordedSide,
  type Records,
  wasPushed,
} from './records.js';

export interface Observation {
  repository: string;
  forecast: Forecast;

  isOutOfSight(machine: string): boolean;
  isPaused(machine: string): boolean;
  lastFetch(): number;
}

/** One on a hidden file is left out, since the history is stored. */
function counts(finding: Finding): boolean {
  const isSerious = spoilsMerge(finding) || finding.kind === 'same-checkout';
  return isSerious && !isMinor(finding) && !finding.sides.some(({ file }) => file.hidden);
}

function completeFor({ sides, kind }: FindingRecord, seen: Observation): Complete | undefined {
  if (sides.some(({ machine }) => machine && seen.isOutOfSight(machine))) return undefined;
  const [a = '', b = ''] = sides.map(({ work }) => work);
  const paths = sides.map(({ path }) => path);
  return completeBetween(seen.forecast.gaps, [a, b], { kind, paths });
}

function isCommitted({ file }: Side): boolean {
  return file.change?.firstCommit !== undefined;
}

/** It is newly committed, or differs from the record in whether it is pushed. */
function hasChanged(side: Side, { sides }: FindingRecord): boolean {
  const before = sides.find(({ work, path }) => work === side.work && path === side.path);
  return (
    (isCommitted(side) && !before?.wasCommitted) ||
    wasPushed(side.file.change) !== before?.wasPushed
  );
}

function sidesOf({ sides }: Finding, before: RecordedSide[] = []): RecordedSide[] {
  return sides.map((side) => {
    const { work, member, branch, path, holdings } = side;
    const wasCommitted = isCommitted(side) || before.find((one) => one.work === work)?.wasCommitted;
    const machine = holdings[0]?.entry.machine;
    return {
      work,
      member,
      branch,
      path,
      machine,
      wasCommitted,
      wasPushed: wasPushed(side.file.change),
    };
  });
}

/** It outlasts an id, which changes when a worktree's branch is left to be known only as pushed. */
function branchesOf({ sides }: { sides: RecordedSide[] }): string {
  const names = sides.map(({ branch, path }) => `${branch}\0${path}`);
  return names.sort().join('\0');
}

function newRecord(finding: Finding, repository: string, now: number): FindingRecord {
  const { id, kind, sides } = finding;
  const edits = sides.map(({ holdings, changedAt }) => holdings[0]?.file.editedAt ?? changedAt);
  const times = { editedAt: Math.min(now, Math.max(...edits)), foundAt: now };
  return { id, repository, kind, sides: sidesOf(finding), ...times, outcome: 'open' };
}

function continued(record: FindingRecord, finding: Finding): FindingRecord {
  const { endedAt: _at, left: _why, ...same } = record;
  const { id, kind } = finding;
  return {
    ...same,
    id,
    formerId: record.id,
    kind,
    sides: sidesOf(finding, record.sides),
    outcome: 'open',
  };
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

/** For a side that went without a word, a fetch counts from now. An ended record waits for no second one. */
function withFetchesNoted(record: FindingRecord, seen: Observation): FindingRecord {
  const sides = record.sides.map((side): RecordedSide => {
    const { gone, ...unmarked } = side;
    // It can be pushed at any time until the pause ends, so only a fetch after that counts.
    if (gone && record.left === 'withdrawn' && seen.isPaused(side.machine ?? '')) return unmarked;
    if (seen.forecast.unfetched.has(idOfSide(side)))
      return gone ? side : { ...side, gone: { mayBePushed: true, lastFetch: seen.lastFetch() } };
    const isOver = gone?.mayBePushed && record.outcome !== 'open';
    return isOver ? { ...side, gone: { ...gone, mayBePushed: false } } : side;
  });
  return areSame(sides, record.sides) ? record : { ...record, sides };
}

export function observe(records: Records, seen: Observation, now: number): Records {
  const { repository, forecast } = seen;
  const isOpen = (record: FindingRecord): boolean =>
    record.repository === repository && record.outcome === 'open';
  const foundAt = new Map(records.filter(isOpen).map((record) => [record.id, record.foundAt]));
  const present = new Map(forecast.findings.map((finding) => [finding.id, finding]));
  const counted = forecast.findings.filter(counts);
  const unrecorded = new Set(counted.filter(({ id }) => !foundAt.has(id)));
  const byBranches = new Map(Array.from(unrecorded, (finding) => [branchesOf(finding), finding]));
  const foundSince = (record: FindingRecord): Finding[] =>
    counted.filter((one) => (foundAt.get(one.id) ?? now) > record.foundAt);
  /** The finding that a record stands for, if it has none of its own yet. */
  const takeSuccessor = (record: FindingRecord): Finding | undefined => {
    const finding = present.get(record.id) ?? byBranches.get(branchesOf(record));
    const works = record.sides.map(({ work }) => work);
    const isSame = forecast.isOfAll || finding?.sides.some(({ work }) => works.includes(work));
    return finding && isSame && unrecorded.delete(finding) ? finding : undefined;
  };

  const follow = (record: FindingRecord): FindingRecord => {
    const finding = present.get(record.id);
    if (finding && counts(finding)) {
      const hasLeft =
        record.left !== 'landed' && (record.left || record.sides.some(({ gone }) => gone));
      const isOutdated = finding.sides.some((side) => hasChanged(side, record));
      const isSame = finding.kind === record.kind && !hasLeft && !isOutdated;
      return isSame ? record : continued(record, finding);
    }
    if (record.sides.some((side) => forecast.unfetched.has(idOfSide(side)))) return record;
    if (!completeFor(record, seen)) return record;
    const successor = record.left !== 'landed' && takeSuccessor(record);
    if (successor) return continued(record, successor);
    const isUnknown =
      finding && (finding.kind === 'same-file' || finding.sides.some(({ file }) => file.hidden));
    if (!forecast.isOfAll || isUnknown || record.left === 'withdrawn') return record;
    return { ...record, outcome: outcomeOf(record, forecast, foundSince(record)), endedAt: now };
  };
  const reopen = (record: FindingRecord): FindingRecord => {
    const finding =
      record.repository === repository && isSetAside(record, now) && takeSuccessor(record);
    return finding ? continued(record, finding) : record;
  };
  const followed = records
    .map((record) => (isOpen(record) ? follow(record) : record))
    .map(reopen)
    .map((record) => (record.repository === repository ? withFetchesNoted(record, seen) : record));
  const fresh = Array.from(unrecorded, (finding) => newRecord(finding, repository, now));
  const kept = withinLimits(followed, fresh, now);
  return areSame(kept, records) ? records : kept;
}

/** Those that have ended make room, oldest first. With none left, what is new is not recorded. */
function withinLimits(old: Records, fresh: Records, now: number): Records {
  const recent = old.filter(({ foundAt }) => now - foundAt < TIMING.historyKept);
  const excess = Math.max(0, recent.length + fresh.length - LIMITS.findingsRecorded);
  const dropped = new Set(recent.filter(({ outcome }) => outcome !== 'open').slice(0, excess));
  const kept = recent.filter((record) => !dropped.has(record));
  return [...kept, ...fresh].slice(0, LIMITS.findingsRecorded);
}
