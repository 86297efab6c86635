/** What Runi does not know. Whatever reads as an all-clear needs proof that none of it matters. */

import type { OverlapKind } from './overlap-kinds.js';
import type { Problem } from './status.js';

/** The integration branch, as a side. */
export const INTEGRATION = 'integration';
/** Any pushed branch, and how the key of each begins. */
export const PUSHED = 'pushed:';
/** How the key of a local branch begins, if no worktree has it. */
export const LOCAL = 'local:';

/** What has landed, or has been pushed, since this clone last fetched. */
export const UNFETCHED = 'unfetched';

/** Sides are named by the keys of their pieces of work. */
export interface Gap extends Problem<string> {
  /** The side that is not known. Without one, the gap may hide any finding. */
  of?: string;
  /** The sides with which it may hide findings, if not all. */
  with?: ReadonlySet<string>;
  /** It hides only `breaks`. */
  isOfNames?: true;
  /** Runi is still reading, so it closes by itself. */
  isPassing?: true;
  /** A session hears of it at its next prompt. */
  isTold?: true;
}

declare const complete: unique symbol;

/** Proof that no gap can hide the findings in question. Only this file makes one. */
export type Complete = { readonly [complete]: true };

const COMPLETE = {} as Complete;

/** The key of a worktree whose branch is not known ends in a slash, and stands for any branch there. */
function isAbout({ of = '' }: Gap, side: string): boolean {
  const isPrefix = of === PUSHED || of.endsWith('/');
  return isPrefix ? side.startsWith(of) : of === side;
}

function hidesBetween(gap: Gap, a: string, b: string): boolean {
  const hides = (one: string, other: string): boolean =>
    isAbout(gap, one) && (gap.with?.has(other) ?? true);
  return gap.of === undefined || hides(a, b) || hides(b, a);
}

/** Whether it may hide a finding of `side`. One that has no changes has none with anyone. */
export function hidesFrom(gap: Gap, side: { key: string; hasChanges: boolean }): boolean {
  if (gap.of === undefined) return true;
  if (gap.of === side.key) return gap.with?.size !== 0;
  return side.hasChanges && (gap.with?.has(side.key) ?? true);
}

/** Whether it may hide a finding between `side` and its integration branch. */
export function hidesFromTarget(gap: Gap, side: string): boolean {
  return gap.of === UNFETCHED || hidesBetween(gap, side, INTEGRATION);
}

export function completeWithout(gaps: readonly unknown[]): Complete | undefined {
  return gaps.length === 0 ? COMPLETE : undefined;
}

/** For the findings between two sides or, with `about`, for one that they had. */
export function completeBetween(
  gaps: readonly Gap[],
  [a, b]: [string, string],
  about?: { kind: OverlapKind; paths: string[] },
): Complete | undefined {
  const concerns = ({ isOfNames, paths }: Gap): boolean => {
    if (!about) return true;
    if (isOfNames && about.kind !== 'breaks') return false;
    return paths?.some((path) => about.paths.includes(path)) ?? true;
  };
  return completeWithout(gaps.filter((gap) => hidesBetween(gap, a, b) && concerns(gap)));
}
