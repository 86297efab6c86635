/** Turns the parser's answer into what may be compared with a teammate's. */

import { isDeepStrictEqual } from 'node:util';
import type { FileFacts } from '../../../languages/index.js';
import type { Names } from '../../../shared/names/facts.js';
import { mapKeys } from '../../../shared/names/map-keys.js';
import type { NamesByPath, ReadNames } from '../../model/findings/names.js';

interface Terms {
  /** Ignored files. Not even a hash may point at one. */
  hidden: ReadonlySet<string>;
  keyed(hash: string): string;
  previous: NamesByPath;
}

function readNamesOf({ names, meanings, functions }: FileFacts, terms: Terms): ReadNames {
  const { hidden, keyed } = terms;
  const isVisible = ({ key }: { key: string }): boolean =>
    !meanings.get(key)?.paths.some((path) => hidden.has(path));
  const visible = {
    ...names,
    removed: names.removed?.filter(isVisible),
    landed: names.landed?.filter(isVisible),
    uses: names.uses?.filter(isVisible),
    calls: names.calls?.filter(isVisible),
    follows: names.follows?.filter(isVisible),
  };
  const lists = Object.entries(mapKeys(visible, keyed)).filter(
    ([, list]) => Array.isArray(list) && list.length > 0,
  );
  return {
    names: Object.fromEntries(lists) as Names,
    refersTo: new Set([...meanings.values()].flatMap(({ paths }) => paths)),
    meanings: new Map(Array.from(meanings, ([key, meaning]) => [keyed(key), meaning])),
    functions,
  };
}

/** A syntax error takes nothing back: what was known before it stands. */
function completed(partial: ReadNames, previous: ReadNames | undefined): ReadNames {
  if (!previous) return partial;
  const { unread: _, ...known } = previous.names;
  return {
    names: { ...known, ...partial.names },
    meanings: new Map([...previous.meanings, ...partial.meanings]),
    refersTo: new Set([...previous.refersTo, ...partial.refersTo]),
    functions: partial.functions,
  };
}

/** What has not changed keeps its object, and so is not sent or judged again. */
export function publishable(answer: ReadonlyMap<string, FileFacts>, terms: Terms): NamesByPath {
  const byPath = new Map<string, ReadNames>();
  for (const [path, facts] of answer) {
    const previous = terms.previous.get(path);
    const fresh = readNamesOf(facts, terms);
    if (facts.isUnread) fresh.names.unread = true;
    const read = facts.partial ? completed(fresh, previous) : fresh;
    byPath.set(path, previous && isDeepStrictEqual(read, previous) ? previous : read);
  }
  return byPath;
}
