/** What a session has heard, and what waits for it. */
import { z } from 'zod';
import { OVERLAP_KINDS } from '../../../shared/overlap-kinds.js';
import type { Effect } from '../effects.js';

const text = z.string();
const optional = text.optional();
const names = z.array(text);
const LEFT = [
  'reverted',
  'landed',
  'set-aside',
  'ended',
  'unknown',
  'worktree-removed',
  'cut',
] as const;

export const toldOverlapSchema = z.object({
  root: text,
  path: text,
  otherPath: optional,
  /** Both are empty where the other side is a ref. */
  machine: text,
  holder: text,
  member: text,
  /** The other side's piece of work. Unknown for what an older Runi told. */
  work: optional,
  branch: optional,
  source: z.enum(['session', 'unmerged', 'pushed', 'integration']).optional(),
  /** The worst that the session has been told, since the overlap was last harmless. */
  kind: z.enum(OVERLAP_KINDS),
  /** A merge driver would drop one side, so its end may be the loss itself. */
  hasDriver: z.literal(true).optional(),
  /** It was only with what the other side has from main, so one with its own lines is news. */
  isStale: z.literal(true).optional(),
  /** For lost work: the piece of work that had lost it. */
  lostBy: optional,
  /** Why the other side let go, and of what content, noted when it did. */
  left: z.enum(LEFT).optional(),
  leftDigest: optional,
  /** The two conflicted when the other landed, and this was the base blob of the session's change. */
  conflictedOn: optional,
});

export type ToldOverlap = Readonly<z.infer<typeof toldOverlapSchema>>;

/** A command of the session's own was running too. */
const maybeOwn = z.boolean().optional();
const files = z.object({ root: text, paths: names });
const claims = z.object({ root: text, patterns: names });
/** `removed`: the whole worktree went. */
const how = z.enum(['stashed', 'reverted', 'overwrote', 'removed', 'committed']);

/** Something that happened to a session, kept for its next prompt. */
export const pendingSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('switched'), from: text.nullable(), to: text.nullable(), maybeOwn }),
  // Its clone has new remotes, which no tracked repository has.
  z.object({ type: z.literal('untracked') }),
  files.extend({ type: z.literal('vanished'), how, maybeOwn }),
  // Edits that it was told had vanished.
  files.extend({ type: z.literal('returned') }),
  // The second of two subagents undid what the first wrote.
  files.extend({ type: z.literal('subagents'), first: text, second: text }),
  // `holder` of `member` asked for `patterns`, and was refused over this session's claim.
  claims.extend({ type: z.literal('claim-wanted'), member: text, holder: text }),
  claims.extend({ type: z.literal('claim-handed'), member: text }),
  claims.extend({
    type: z.literal('claim-lost'),
    member: optional,
    witness: optional,
    failure: optional,
  }),
]);

export type Pending = z.infer<typeof pendingSchema>;

/** The briefing of a first prompt, or the news after an edit or a shell command. */
export type Due = 'briefing' | 'news';

/** What a session hears in one answer. None of it counts until the hook has taken the answer. */
export interface Heard {
  overlaps?: ReadonlyMap<string, ToldOverlap>;
  /** Keys of overlaps. */
  cleared?: string[];
  /** Pending notices that it tells, or of which nothing may be told. */
  settled?: Pending[];
  blindSpots?: string[];
  noted?: string[];
  /** What is no longer due. */
  done?: Due[];
  /** It carries the guard's warnings that were unheard. */
  unheard?: boolean;
  onReceipt?: Effect[];
}

export interface Told {
  /** By `toldKey`. */
  readonly overlaps: ReadonlyMap<string, ToldOverlap>;
  readonly pending: readonly Pending[];
  /** The keys of what it knows that Runi cannot see. */
  readonly blindSpots: readonly string[];
  /** By `noteKey`: what is said once and never withdrawn, to the model, a subagent or the person. */
  readonly noted: ReadonlySet<string>;
  readonly due: readonly Due[];
  /** Under `deny`: the files that it has been warned of, each with the call that was warned. */
  readonly guarded: ReadonlyMap<string, string>;
  /** Guard warnings that wait for an event at which the model can hear them. */
  readonly unheard: readonly string[];
  /** The answer that is on its way. Never stored, so after a crash it is told again. */
  readonly sending?: Heard;
}

export type AllTold = ReadonlyMap<string, Told>;

const NOTHING: Told = {
  overlaps: new Map(),
  pending: [],
  blindSpots: [],
  noted: new Set(),
  due: [],
  guarded: new Map(),
  unheard: [],
};

export function toldTo(all: AllTold, session: string): Told {
  return all.get(session) ?? NOTHING;
}

/** Starts with whom the note is for. */
export function noteKey(...parts: string[]): string {
  return parts.join('\0');
}

/** Begins the keys of what has kept a turn from ending. Compaction does not make a session forget them. */
export const STOP_CHECKED = 'stop-check';

/** A session is told once per path and holder. */
export function toldKey(holder: { key: string }, path: string): string {
  return `${holder.key}\0${path}`;
}
