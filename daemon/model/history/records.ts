/** What was found and what became of it. A finding ends only where Runi can see that it has. */

import { z } from 'zod';
import { areSame } from '../../../shared/collections.js';
import { type Finding, isMinor, spoilsMerge } from '../../../shared/finding.js';
import { awaitsFetch, type Complete, completeBetween } from '../../../shared/gaps.js';
import { LIMITS } from '../../../shared/limits.js';
import { OVERLAP_KINDS } from '../../../shared/overlap-kinds.js';
import type { Outcome } from '../../../shared/report.js';
import { TIMING } from '../../../shared/timing.js';
import type { Forecast } from '../findings/find.js';

const text = z.string();
const time = z.number();
const side = z.object({
  work: text,
  member: text,
  branch: text.nullable(),
  path: text,
  machine: text.optional(),
  /** Its holder has let go of the file. `lastFetch` is the time of this machine's last fetch before that. */
  gone: z.object({ mayBePushed: z.boolean(), lastFetch: time }).optional(),
});

export const recordSchema = z.object({
  id: text,
  repository: text,
  kind: z.enum(OVERLAP_KINDS),
  sides: z.array(side),
  /** The later of the two edits that made it. */
  editedAt: time,
  foundAt: time,
  toldAt: time.optional(),
  endedAt: time.optional(),
  outcome: z.enum(['gone', 'landed', 'open']),
  /**
   * Why a side let go of its file. One that is `withdrawn` may still stand, and is not named. One
   * that is `set-aside`, as in a stash, is the same finding if it comes back.
   */
  left: z.enum(['landed', 'withdrawn', 'set-aside']).optional(),
});

export type RecordedSide = z.infer<typeof side>;

export interface FindingRecord extends Readonly<z.infer<typeof recordSchema>> {
  /** The id that it had until a side came to be known in another way. */
  readonly formerId?: string;
}

export type Records = readonly FindingRecord[];

export interface Observation {
  repository: string;
  forecast: Forecast;

  isOutOfSight(machine: string): boolean;
  lastFetch(): number;
}

export function isOpenIn(repository: string, record: FindingRecord): boolean {
  return record.repository === repository && record.outcome === 'open';
}

/** One on a hidden file is left out, since the history is stored. */
function counts(finding: Finding): boolean {
  const isSerious = spoilsMerge(finding) || finding.kind === 'same-checkout';
  return isSerious && !isMinor(finding) && !finding.sides.some(({ file }) => file.hidden);
}

/** Whether it may come back as the same finding, with whatever was accepted of it. */
export function isSetAside({ outcome, left, endedAt = 0 }: FindingRecord, now: number): boolean {
  return outcome === 'gone' && left === 'set-aside' && now - endedAt < TIMING.unmergedKept;
}

function completeFor({ sides, kind }: FindingRecord, seen: Observation): Complete | undefined {
  if (sides.some(({ machine }) => machine && seen.isOutOfSight(machine))) return undefined;
  const [a = '', b = ''] = sides.map(({ work }) => work);
  const paths = sides.map(({ path }) => path);
  return completeBetween(seen.forecast.gaps, [a, b], { kind, paths });
}

function sidesOf({ sides }: Finding): RecordedSide[] {
  return sides.map(({ work, member, branch, path, holdings: [holding] }) => {
    return { work, member, branch, path, machine: holding?.entry.machine };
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
  return { ...same, id, formerId: record.id, kind, sides: sidesOf(finding), outcome: 'open' };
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

/** For a side that went without a word, a fetch counts from now. */
function withOtherGone(record: FindingRecord, own: RecordedSide, seen: Observation): FindingRecord {
  const other = record.sides.find((side) => side !== own);
  if (!other?.machine || other.gone) return record;
  const gone = { mayBePushed: true, lastFetch: seen.lastFetch() };
  return {
    ...record,
    sides: record.sides.map((side) => (side === other ? { ...side, gone } : side)),
  };
}

export function observe(records: Records, seen: Observation, now: number): Records {
  const { repository, forecast } = seen;
  const isOpen = (record: FindingRecord): boolean => isOpenIn(repository, record);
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
      return finding.kind === record.kind && !hasLeft ? record : continued(record, finding);
    }
    const waiting = record.sides.find(({ work, path }) => awaitsFetch(forecast.gaps, work, path));
    if (waiting) return withOtherGone(record, waiting, seen);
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
  const followed = records.map((record) => (isOpen(record) ? follow(record) : record)).map(reopen);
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

export function withOpen(
  records: Records,
  change: (record: FindingRecord) => FindingRecord,
): Records {
  const changed = records.map((record) => (record.outcome === 'open' ? change(record) : record));
  return areSame(changed, records) ? records : changed;
}

export function markTold(records: Records, ids: ReadonlySet<string>, now: number): Records {
  const isNewlyTold = ({ id, toldAt }: FindingRecord): boolean =>
    ids.has(id) && toldAt === undefined;
  return withOpen(records, (record) => (isNewlyTold(record) ? { ...record, toldAt: now } : record));
}
