/** What was found, and what became of it. */

import { z } from 'zod';
import { areSame } from '../../../shared/collections.js';
import { OVERLAP_KINDS } from '../../../shared/overlap-kinds.js';
import { type Change, isToken } from '../../../shared/presence.js';
import { TIMING } from '../../../shared/timing.js';

const text = z.string();
const time = z.number();
const side = z.object({
  work: text,
  member: text,
  branch: text.nullable(),
  path: text,
  machine: text.optional(),
  /** Its change was in a commit at some time, and so could have been pushed. */
  wasCommitted: z.boolean().optional(),
  /** For a teammate's: it was pushed when it was last seen. */
  wasPushed: z.boolean().optional(),
  /** Its holder has let go of the file. */
  gone: z
    .object({
      mayBePushed: z.boolean(),
      /** A commit of the integration branch that has it. */
      landedIn: text.optional(),
      /** The time of this machine's last fetch before that. */
      lastFetch: time,
    })
    .optional(),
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

/** A teammate's content has a token until it is pushed. */
export function wasPushed(change: Change | undefined): boolean {
  return change?.digest !== undefined && !isToken(change.digest);
}

export function idOfSide({ work, path }: RecordedSide): string {
  return `${work}\0${path}`;
}

/** Whether it may come back as the same finding, with whatever was accepted of it. */
export function isSetAside({ outcome, left, endedAt = 0 }: FindingRecord, now: number): boolean {
  return outcome === 'gone' && left === 'set-aside' && now - endedAt < TIMING.unmergedKept;
}

/** Whether it still matters what becomes of its sides: the one that has let go may have its change back soon. */
export function isFollowed({ outcome, sides, endedAt = 0 }: FindingRecord, now: number): boolean {
  if (outcome !== 'gone') return outcome === 'open';
  return now - endedAt < TIMING.unmergedKept && sides.some(({ gone }) => gone);
}

export function withEach(
  records: Records,
  change: (record: FindingRecord) => FindingRecord,
): Records {
  const changed = records.map(change);
  return areSame(changed, records) ? records : changed;
}

export function markTold(records: Records, ids: ReadonlySet<string>, now: number): Records {
  const isNewlyTold = ({ id, toldAt, outcome }: FindingRecord): boolean =>
    ids.has(id) && toldAt === undefined && outcome === 'open';
  return withEach(records, (record) => (isNewlyTold(record) ? { ...record, toldAt: now } : record));
}
