/** Which unlanded files are a session's doing. */
import type { UnlandedFile } from '../../work/work.js';
import type { Window } from './windows.js';

export interface Hold {
  readonly since: number;
  readonly editedAt: number;
  readonly uncertain?: true;
  /** An edit tool wrote the file, so it is no by-product of a command. */
  readonly named?: true;
  readonly wrote?: Written;
}

/** Which of a file's changed lines are this holder's doing. */
export interface Written {
  readonly baseBlob?: string;
  /** Counted in the base, as hunks are. */
  readonly ranges: readonly { start: number; end: number; subagent?: string }[];
}

/** A change that left during a command, which may yet put it back, as commit hooks do. */
export interface Undecided {
  readonly at: number;
  readonly how: 'stashed' | 'reverted' | 'overwrote';
  /** As it was, for as long as nothing of it is left in the tree. */
  readonly file?: UnlandedFile;
  /** Absent where the session did it itself. */
  readonly notice?: { maybeOwn: boolean };
}

export interface SetAside {
  readonly hold: Hold;
  /** Of the change, as `digestOf` gives it. Without one, any change to the file is taken for it. */
  readonly digest?: string;
  /** Stands in for the digest where only the committed part of the change can come back. */
  readonly firstCommit?: string;
  /** `taken`: someone else took it out of the tree, and the session gets a notice of that. */
  readonly why?: 'landed' | 'taken';
  /** When it was reverted or overwritten, which is remembered only for a while. */
  readonly at?: number;
  /** While it is there, the file is still held. It is not restored from the disk. */
  readonly undecided?: Undecided;
}

/** By path. */
export interface PlaceHolds {
  readonly held: ReadonlyMap<string, Hold>;
  /** Holds whose change was stashed, switched away from, hidden or landed. They return with it. */
  readonly setAside: ReadonlyMap<string, SetAside>;
}

export interface Holds {
  /** By the worktree's root. */
  readonly places: ReadonlyMap<string, PlaceHolds>;
  readonly windows: readonly Window[];
}

export type AllHolds = ReadonlyMap<string, Holds>;

const NO_HOLDS: Holds = { places: new Map(), windows: [] };
const NOTHING_HERE: PlaceHolds = { held: new Map(), setAside: new Map() };

export function holdsOf(all: AllHolds, session: string): Holds {
  return all.get(session) ?? NO_HOLDS;
}

export function holdsAt(all: AllHolds, session: string, root: string): PlaceHolds {
  return holdsOf(all, session).places.get(root) ?? NOTHING_HERE;
}
