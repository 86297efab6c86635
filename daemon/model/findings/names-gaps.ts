/** Where the parser's answer is missing, and so a merge that would not build may be. */

import type { Gap } from '../../../shared/gaps.js';
import type { Work } from '../../../shared/work.js';
import { mayBreakWith } from './names.js';
import type { NamesLack } from './piece.js';

const LACKS: Record<NamesLack, Pick<Gap, 'message' | 'fix' | 'isPassing'>> = {
  reading: {
    message: 'Runi is still parsing changes, so merges that would not build may be missed.',
    fix: 'Ask again in a moment.',
    isPassing: true,
  },
  failed: {
    message: 'Runi could not parse some changes, so merges that would not build may be missed.',
    fix: 'In a partial clone, fetch the files with git diff. Otherwise run: runi daemon restart',
  },
  'too-large': {
    message:
      'A branch is too large to parse, or too far behind, so merges with it that would not build are missed.',
    fix: 'If yours is far behind, rebase it. Otherwise build the merge.',
  },
  unshared: {
    message:
      "The names in a teammate's changes are not known here, so merges that would not build may be missed.",
    fix: 'Ask again in a moment. If it lasts, one of you has a shallow clone, or they share no lines.',
  },
};

const UNREAD = {
  message:
    'The parser rejects or skips some changed files, so merges that would not build may be missed.',
  fix: 'Correct any syntax error, or build the merge.',
};

/** A side as the parser has read it. */
export interface Parsed {
  key: string;
  work: Work;
  namesLack?: NamesLack | undefined;
}

function unreadIn({ files }: Work): string[] {
  return [...files.values()].flatMap(({ path, change }) => (change?.names?.unread ? path : []));
}

/** The gaps of `side`, for those of `others` that have something which it could break. */
export function namesGaps(side: Parsed, others: Parsed[]): Gap[] {
  const gapFor = (words: Pick<Gap, 'message' | 'fix'>, path?: string): Gap[] => {
    const isExposed = (other: Parsed): unknown => other.namesLack || mayBreakWith(other.work, path);
    const exposed = others.filter((other) => other !== side && isExposed(other));
    if (exposed.length === 0) return [];
    const sides = { of: side.key, with: new Set(exposed.map(({ key }) => key)) };
    return [{ ...words, ...sides, isOfNames: true, ...(path !== undefined && { paths: [path] }) }];
  };
  if (side.namesLack) return gapFor(LACKS[side.namesLack]);
  return unreadIn(side.work).flatMap((path) => gapFor(UNREAD, path));
}
