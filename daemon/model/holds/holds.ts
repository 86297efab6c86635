/** Which unlanded files are a session's doing. */
import { z } from 'zod';
import type { UnlandedFile } from '../../work/work.js';
import type { Window } from './windows.js';

/** Lines of the base, as hunks count them. */
const range = z.object({ start: z.int(), end: z.int(), subagent: z.string().optional() });

export const holdSchema = z.object({
  since: z.number(),
  editedAt: z.number(),
  uncertain: z.literal(true).optional(),
  /** An edit tool wrote the file, so it is no by-product of a command. */
  named: z.literal(true).optional(),
  /** Which of the file's changed lines are this holder's doing. */
  wrote: z.object({ baseBlob: z.string().optional(), ranges: z.array(range) }).optional(),
});

export type Hold = Readonly<z.infer<typeof holdSchema>>;
export type Range = z.infer<typeof range>;

/** A change that left during a command, which may yet put it back, as commit hooks do. */
export interface Undecided {
  readonly at: number;
  readonly how: 'stashed' | 'reverted' | 'overwrote';
  /** As it was, for as long as nothing of it is left in the tree. */
  readonly file?: UnlandedFile;
  /** Absent where the session did it itself. */
  readonly notice?: { maybeOwn: boolean };
}

export const setAsideSchema = z.object({
  hold: holdSchema,
  /** Of the change, as `digestOf` gives it. Without one, any change to the file is taken for it. */
  digest: z.string().optional(),
  /** Its first hunks, as `partsOf` gives them. */
  parts: z.array(z.string()).optional(),
  /** Stands in for the digest where only the committed part of the change can come back. */
  firstCommit: z.string().optional(),
  /** `taken`: someone else took it out of the tree, and the session gets a notice of that. */
  why: z.enum(['landed', 'taken']).optional(),
  /** When it was reverted or overwritten, which is remembered only for a while. */
  at: z.number().optional(),
});

export interface SetAside extends Readonly<z.infer<typeof setAsideSchema>> {
  /** While it is there, the file is still held. It is not restored from the disk. */
  readonly undecided?: Undecided;
}

/** The stash that has a change, the parts of that, and the worktree in which someone else popped it. */
export const stashedSchema = z.object({
  commit: z.string(),
  hashes: z.array(z.string()),
  into: z.string().optional(),
  /** There: the lines of the base that the pop changed, and the parts that the file had before. */
  places: z.array(z.tuple([z.int(), z.int()])).optional(),
  ownParts: z.array(z.string()).optional(),
  /** A popped one is remembered until its owner has it back, and the other worktree has it no more. */
  isBack: z.boolean().optional(),
  isTakenOut: z.boolean().optional(),
});
export type Stashed = Readonly<z.infer<typeof stashedSchema>>;

/** By path. */
export interface PlaceHolds {
  readonly held: ReadonlyMap<string, Hold>;
  /** Holds whose change was stashed, switched away from, hidden or landed. They return with it. */
  readonly setAside: ReadonlyMap<string, SetAside>;
  /** Until the change is back, whatever else is done to its file. */
  readonly stashed: ReadonlyMap<string, Stashed>;
}

export interface Holds {
  /** By the worktree's root. */
  readonly places: ReadonlyMap<string, PlaceHolds>;
  readonly windows: readonly Window[];
}

export type AllHolds = ReadonlyMap<string, Holds>;

const NO_HOLDS: Holds = { places: new Map(), windows: [] };
const NOTHING_HERE: PlaceHolds = { held: new Map(), setAside: new Map(), stashed: new Map() };

export function holdsOf(all: AllHolds, session: string): Holds {
  return all.get(session) ?? NO_HOLDS;
}

export function holdsAt(all: AllHolds, session: string, root: string): PlaceHolds {
  return holdsOf(all, session).places.get(root) ?? NOTHING_HERE;
}
