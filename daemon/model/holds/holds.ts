/** Which unlanded files are a session's doing. */
import type { Window } from './windows.js';

export interface Hold {
  readonly since: number;
  readonly editedAt: number;
  readonly uncertain?: true;
}

export interface SetAside {
  readonly hold: Hold;
  readonly digest?: string;
}

/** By path. */
export interface PlaceHolds {
  readonly held: ReadonlyMap<string, Hold>;
  /** Holds whose change was stashed, switched away from or hidden. They return with it. */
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
