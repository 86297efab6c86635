/** Where the parser's answer is missing, and so a merge that would not build may be. */

import { ensure, keysWhere } from '../../../shared/collections.js';
import type { Gap } from '../../../shared/gaps.js';
import type { Problem } from '../../../shared/status.js';
import type { Work } from '../../../shared/work.js';
import { mayBreakWith } from './names.js';
import type { NamesLack } from './piece.js';

type Words = Pick<Gap, 'message' | 'fix' | 'isPassing'>;

const LACKS: Record<Exclude<NamesLack, 'unshared'>, Words> = {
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
};

function wordsFor(lack: NamesLack, member = 'a teammate'): Words {
  if (lack !== 'unshared') return LACKS[lack];
  return {
    message: `The names in ${member}'s changes are not known here, so merges that would not build may be missed.`,
    fix: 'Ask again in a moment. If it lasts, one of you has a shallow clone, or they share no lines.',
  };
}

const UNREAD = {
  message:
    'The parser rejects some changed files or finds them too large, so merges that would not build may be missed.',
  fix: 'Correct any syntax error. If there is none, build the merge and accept this gap.',
};

/** A side as the parser has read it. */
export interface Parsed {
  key: string;
  member?: string;
  work: Work;
  namesLack?: NamesLack | undefined;
}

const unread = new WeakMap<Work, string[]>();

function unreadIn(work: Work): string[] {
  return ensure(unread, work, () => keysWhere(work.files, ({ change }) => change?.names?.unread));
}

/** The gaps of each of `sides`, for those of `others` that have something which it could break. */
export function namesGaps(sides: Parsed[], others: Parsed[] = sides): Gap[] {
  const exposedTo = new Map<string | undefined, Set<string>>();
  const gapFor = (of: string, words: Problem, path?: string): Gap[] => {
    const isExposed = (one: Parsed): unknown => one.namesLack || mayBreakWith(one.work, path);
    const find = (): Set<string> => new Set(others.filter(isExposed).map(({ key }) => key));
    const exposed = ensure(exposedTo, path, find);
    if (exposed.size === Number(exposed.has(of))) return [];
    const paths = path === undefined ? undefined : [path];
    return [{ ...words, of, with: exposed, isOfNames: true, paths }];
  };
  return sides.flatMap(({ key, member, work, namesLack }) =>
    namesLack
      ? gapFor(key, wordsFor(namesLack, member))
      : unreadIn(work).flatMap((path) => gapFor(key, UNREAD, path)),
  );
}
