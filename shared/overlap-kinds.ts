import type { Removal, Use } from './names/facts.js';

/** Worst first. */
export const OVERLAP_KINDS = [
  'same-checkout',
  'conflict',
  'breaks',
  'undoes',
  'misplaced',
  'same-number',
  'same-file',
  'apart',
  'identical',
] as const;
export type OverlapKind = (typeof OVERLAP_KINDS)[number];

/** Negative when `a` is worse than `b`, so that a sort puts the worst first. */
export function compareKinds(a: OverlapKind, b: OverlapKind): number {
  return OVERLAP_KINDS.indexOf(a) - OVERLAP_KINDS.indexOf(b);
}

/** First and last line, counted from 1. */
export type LineSpan = [first: number, last: number];

export type BreakReason = 'removed' | 'moved' | 'signature' | 'duplicate' | 'type-only';

/** A reference, on the side that is not the actor, that would not compile after a merge. */
export interface BrokenName {
  reason: BreakReason;
  /** Each side knows the name under one of these. */
  keys: string[];
  line: number;
  verb: Use['verb'] | 'defines';
  removal?: Removal;
  /** For a duplicate, the actor's line. */
  definedAt?: number;
  /** The key of the work that has both sides already, since it builds on the other. */
  failsIn?: string | undefined;
}

/** What a grade rests on, where the kind alone does not say. */
export type GradeReason =
  | BreakReason
  | 'both-added'
  | 'edit-against-delete'
  | 'binary'
  | 'submodule'
  | 'two-names'
  | 'rename-against-delete'
  | 'directory-moved'
  | 'file-against-directory'
  | 'two-spellings'
  | 'version'
  | 'same-parent'
  | 'keeps-ours'
  | 'keeps-theirs'
  | 'dropped-in-merge'
  | 'duplicate-key'
  | 'stash-taken'
  | 'others-stash'
  | 'force-pushed'
  | 'finished-branch'
  | 'trial'
  | 'borrowed-changed'
  | 'borrowed-gone'
  | 'borrowed-merged'
  | 'restack'
  | 'unresolved'
  | 'already-landed'
  | 'stacked'
  | 'renamed'
  | 'different-bases'
  | 'rebase-first'
  | 'lines-unknown';

export interface Grade {
  kind: OverlapKind;
  reason?: GradeReason;
  /** Per side, in its own copy: the lines in conflict or, for other kinds, all that it changed. */
  lines?: [LineSpan[], LineSpan[]];
  /** Per side, all that it changed, in the lines of one common base. */
  ranges?: [LineSpan[], LineSpan[]];
  /** The side that `reason` is about: the one that renamed, or that has to rebase. */
  actor?: 0 | 1;
  /** The name that the actor gave the file or, for `directory-moved`, its directory. */
  renamedTo?: string;
  /** For `breaks`, where the actor has the definitions. The first gives `reason` and `lines`. */
  broken?: BrokenName[];
  /** A conflict in which both change the very same lines, and no machine has said whether alike. */
  maybeSame?: true;
  /** Both only add lines to a file that the policy calls routine. */
  routine?: true;
  /** It is harmless, and the same two pieces of work break elsewhere. */
  besideBreak?: true;
  /** For lost work: a commit that has it, and a command that gets it back. */
  commit?: string;
  command?: string | undefined;
  /** For a trial that ran on this machine: the end of its log. */
  output?: string | undefined;
}

/** The same grade, for the two sides in the other order. */
export function mirrored({ lines, ranges, actor, ...verdict }: Grade): Grade {
  return {
    ...verdict,
    ...(lines && { lines: [lines[1], lines[0]] }),
    ...(ranges && { ranges: [ranges[1], ranges[0]] }),
    ...(actor !== undefined && { actor: actor === 0 ? 1 : 0 }),
  };
}
