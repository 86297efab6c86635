/** What a detector found between two pieces of work. Every answer of Runi's is made from these. */

import { compareKinds, type Grade, type LineSpan, mirrored } from './overlap-kinds.js';
import type { Holding } from './roster.js';
import { namesOf, type Source, type WorkFile } from './work.js';

export interface Side {
  /** Names the piece of work: a branch in one worktree, a pushed branch or the integration branch. */
  work: string;
  /** `session` if a live session holds the file. */
  source: Source;
  /** For a pushed branch or the integration branch, the author of its last commit. */
  member: string;
  branch: string | null;
  path: string;
  /** As numbered in this side's copy. */
  lines?: LineSpan[] | undefined;
  file: WorkFile;
  /** The live sessions that hold the file, or else its unmerged work. None for a ref. */
  holdings: Holding[];
  /** A ref's commit, or a worktree's HEAD. */
  head?: string | undefined;
  /** For the branch that is checked out in a worktree of this machine: that worktree's id. */
  checkout?: string | undefined;
  /** For such a branch: the `work` of the pushed branch that it follows. */
  upstream?: string | undefined;
  /** This version of the file is on a branch that this clone has fetched. */
  isPushed?: boolean;
  /** A pushed branch that a local one is pushed to. */
  isOwn?: boolean | undefined;
  /** Its branch is a local copy of its target. */
  isOnTarget?: boolean;
  /** It builds on other work, by a hand-off. */
  borrows?: boolean;
  /** When the piece of work last changed. */
  changedAt: number;
}

export interface Finding extends Omit<Grade, 'lines'> {
  /** From the detector, the two pieces of work and their paths: it outlasts grades and sessions. */
  id: string;
  /** Of the findings that say the same and were left out for this one. Which is left out changes with the sessions. */
  repeatIds?: string[] | undefined;
  detector: string;
  sides: [Side, Side];
  /** One side is a bot's branch. */
  bot?: true | undefined;
  /** For `restack`: a third branch is between the two. */
  isIndirect?: true;
  /** A side is in a gap, so this is the finding as it was last seen, at this time. */
  asOf?: number | undefined;
}

/** The same finding, with its sides in the other order. */
export function turned({ sides, ...finding }: Finding): Finding {
  return { ...finding, ...mirrored(finding), sides: [sides[1], sides[0]] };
}

/** Its files under every name, since whoever has renamed one asks about the new name. */
export function namesIn({ sides }: Finding): string[] {
  return sides.flatMap(({ path, file }) => [path, ...namesOf(file)]);
}

/** What decides how much a finding matters. */
export type Weight = Pick<Finding, 'kind' | 'reason' | 'actor' | 'routine' | 'bot'>;

/** It is listed, and neither warns nor blocks. */
export function isMinor({ routine, bot }: Weight): boolean {
  return Boolean(routine || bot);
}

/** Negative when `a` matters more. */
export function compareFindings(a: Weight, b: Weight): number {
  const rank = ({ routine, bot }: Weight): number => (bot ? 2 : Number(Boolean(routine)));
  return rank(a) - rank(b) || compareKinds(a.kind, b.kind);
}

/** Whether merging the two would fail, or would do harm. */
export function spoilsMerge({ kind }: Pick<Grade, 'kind'>): boolean {
  return kind !== 'same-checkout' && compareKinds(kind, 'same-file') < 0;
}

/** Whether the first side has nothing to do about it: the other has commits that were rewritten or squashed, or is what conflicts with main. */
export function isTheirsToFix({ reason, actor }: Pick<Grade, 'reason' | 'actor'>): boolean {
  return (
    (reason === 'restack' || reason === 'already-landed' || reason === 'rebase-first') &&
    actor === 1
  );
}

/** Whether the two sides' versions of a file cannot be compared, which is a gap in that one path. */
export function isUncompared(finding: Weight): boolean {
  return finding.kind === 'same-file' && finding.reason !== 'two-spellings' && !isMinor(finding);
}

/** Whether work has been lost or put in the wrong place already, with no merge to come. */
export function isLoss({ kind }: Weight): boolean {
  return kind === 'undoes' || kind === 'misplaced';
}

export function dropsASide({ reason }: Weight): boolean {
  return reason === 'keeps-ours' || reason === 'keeps-theirs';
}

export function failsCheck(finding: Weight): boolean {
  if (isMinor(finding) || isTheirsToFix(finding)) return false;
  return spoilsMerge(finding) || isUncompared(finding);
}

/** Whether a side is known by a ref, and not by a worktree. */
export function isRef({ source }: Pick<Side, 'source'>): boolean {
  return source === 'pushed' || source === 'integration';
}
