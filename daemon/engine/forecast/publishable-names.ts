/** Turns the parser's answer into what may be compared with a teammate's. */
import { isDeepStrictEqual } from 'node:util';
import type { FileFacts } from '../../../languages/index.js';
import type { Names } from '../../../shared/names/facts.js';
import { mapKeys } from '../../../shared/names/map-keys.js';
import type { NamesByPath, ReadNames } from '../../model/findings/names.js';

interface Terms {
  /** Ignored files. Not even a hash may point at one. */
  hidden: ReadonlySet<string>;
  salted(hash: string): string;
  previous: NamesByPath;
}

function readNamesOf({ names, meanings, functions }: FileFacts, terms: Terms): ReadNames {
  const { hidden, salted } = terms;
  const isVisible = ({ key }: { key: string }): boolean =>
    !meanings.get(key)?.paths.some((path) => hidden.has(path));
  const visible = {
    ...names,
    uses: names.uses?.filter(isVisible),
    calls: names.calls?.filter(isVisible),
  };
  const lists = Object.entries(mapKeys(visible, salted)).filter(([, list]) => list?.length);
  return {
    names: Object.fromEntries(lists) as Names,
    symbols: new Map(Array.from(meanings, ([key, { symbol }]) => [salted(key), symbol])),
    functions,
  };
}

/** A syntax error takes nothing back: what was known before it stands. */
function completed(partial: ReadNames, previous: ReadNames | undefined): ReadNames | undefined {
  if (!previous) return Object.keys(partial.names).length > 0 ? partial : undefined;
  return {
    names: { ...previous.names, ...partial.names },
    symbols: new Map([...previous.symbols, ...partial.symbols]),
    functions: partial.functions,
  };
}

/** What has not changed keeps its object, and so is not sent or judged again. */
export function publishable(answer: ReadonlyMap<string, FileFacts>, terms: Terms): NamesByPath {
  const byPath = new Map<string, ReadNames>();
  for (const [path, facts] of answer) {
    const previous = terms.previous.get(path);
    const fresh = readNamesOf(facts, terms);
    const read = facts.partial ? completed(fresh, previous) : fresh;
    if (read) byPath.set(path, previous && isDeepStrictEqual(read, previous) ? previous : read);
  }
  return byPath;
}
