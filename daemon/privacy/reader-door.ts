/** The one way by which a path reaches a reader: a model, a terminal or the page. */

import type { ShownPath } from '../../shared/paths.js';
import type { PrivacyRules } from './rules.js';

/** `unknown`: the rules cannot be read. It hides and is reported, but is no reason to let go. */
export type Verdict = 'visible' | 'hidden' | 'unknown';

export interface Door {
  /** Undefined for whatever may not be named. */
  show(path: string | undefined): ShownPath | undefined;
  /** Those of `paths` that may be named. */
  showAll(paths: readonly string[]): ShownPath[];
  /** A path that the door was not opened for is `unknown`. */
  verdict(path: string): Verdict;
}

export const CLOSED_DOOR: Door = {
  show: () => undefined,
  showAll: () => [],
  verdict: () => 'unknown',
};

/** With no rules at hand, as for a worktree that is gone, nothing passes. */
export async function openDoor(
  privacy: PrivacyRules | undefined,
  paths: Iterable<string | undefined>,
): Promise<Door> {
  const asked = new Set([...paths].filter((path) => path !== undefined));
  const judged = asked.size > 0 ? await privacy?.judge(asked) : undefined;
  if (!judged) return CLOSED_DOOR;
  const verdict = (path: string): Verdict => (asked.has(path) ? judged(path) : 'unknown');
  const isShown = (path: string | undefined): path is ShownPath =>
    path !== undefined && verdict(path) === 'visible';
  return {
    verdict,
    show: (path) => (isShown(path) ? path : undefined),
    showAll: (paths) => paths.filter(isShown),
  };
}
