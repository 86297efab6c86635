import { LIMITS } from '../../../shared/limits.js';
import type { Grade } from '../../../shared/overlap-kinds.js';
import { inDirectory } from '../../../shared/shell.js';
import { inert } from '../../../shared/text.js';

/** Work that one worktree has lost, or has put in the wrong place. It needs no other side to be found. */
export interface Mishap {
  path: string;
  grade: Grade;
  /** For one that stays the same finding under another reason. */
  name?: string;
}

/** How many of a branch's latest resets, merges or pushes are looked at. */
export const MOST_EVENTS = 5;

/** A command for `root`, from any terminal. None where a name in it could pose as Runi's own words. */
export function commandIn(root: string, command: string): string | undefined {
  const whole = `(${inDirectory(root, command)})`;
  return inert(whole, LIMITS.commandLength) === whole && !whole.includes('<') ? whole : undefined;
}
