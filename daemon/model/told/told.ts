/** What a session has heard, and what waits for it. */
import type { OverlapKind } from '../../../shared/overlap-kinds.js';
import type { LeftReason } from '../../../shared/roster.js';
import type { Source } from '../../../shared/work.js';
import type { Action } from '../effects.js';

export interface ToldOverlap {
  readonly root: string;
  readonly path: string;
  readonly otherPath?: string;
  /** Both are empty where the other side is a ref. */
  readonly machine: string;
  readonly holder: string;
  readonly member: string;
  /** The other side's piece of work. Unknown for what an older Runi told. */
  readonly work?: string;
  readonly branch?: string;
  readonly source?: Source;
  /** The worst that the session has been told, since the overlap was last harmless. */
  readonly kind: OverlapKind;
  /** Why the other side let go, noted when it did. */
  readonly left?: Exclude<LeftReason, 'withdrawn'>;
  /** The two conflicted when the other landed, and this was the base blob of the session's change. */
  readonly conflictedOn?: string;
}

/** Something that happened to a session, kept for its next prompt. */
export type Pending<Path = string> =
  /** `maybeOwn`: a command of the session's own was running too. */
  | { type: 'switched'; from: string | null; to: string | null; maybeOwn?: boolean }
  | {
      type: 'vanished';
      root: string;
      paths: Path[];
      /** `removed`: the whole worktree went. */
      how: 'stashed' | 'reverted' | 'overwrote' | 'removed';
      maybeOwn?: boolean;
    }
  /** Edits that it was told had vanished. */
  | { type: 'returned'; root: string; paths: Path[] }
  /** The second of two subagents undid what the first wrote. */
  | { type: 'subagents'; root: string; paths: Path[]; first: string; second: string }
  /** `holder` of `member` asked for `patterns`, and was refused over this session's claim. */
  | { type: 'claim-wanted'; root: string; patterns: Path[]; member: string; holder: string }
  | {
      type: 'claim-lost';
      root: string;
      patterns: Path[];
      member?: string;
      witness?: Path;
      failure?: string;
    };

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
  onReceipt?: Action[];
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

/** A session is told once per path and holder. */
export function toldKey(holder: { key: string }, path: string): string {
  return `${holder.key}\0${path}`;
}
