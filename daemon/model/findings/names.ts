/** Joins what the parser found to the changes that it is about, and reads `breaks` findings. */

import type { FunctionSpan, Meaning } from '../../../languages/index.js';
import { ensure } from '../../../shared/collections.js';
import { type Finding, isRef, type Side } from '../../../shared/finding.js';
import type { Names } from '../../../shared/names/facts.js';
import { coveredLanguageOf } from '../../../shared/names/languages.js';
import type { BrokenName } from '../../../shared/overlap-kinds.js';
import { parentOf } from '../../../shared/paths.js';
import type { Change } from '../../../shared/presence.js';
import type { FindingStatus } from '../../../shared/status.js';
import { TIMING } from '../../../shared/timing.js';
import type { Work } from '../../../shared/work.js';

/** A file's keyed facts, and what only this machine may know of them. */
export interface ReadNames {
  names: Names;
  /** By key. */
  meanings: ReadonlyMap<string, Meaning>;
  /** The files whose names it has begun to use. */
  refersTo: ReadonlySet<string>;
  functions: FunctionSpan[];
}

export type NamesByPath = ReadonlyMap<string, ReadNames>;

/** Kept beside the change and not in it, so that no identifier is ever in what is published. */
const privateParts = new WeakMap<Change, ReadNames>();
const namedChanges = new WeakMap<Change, Change>();
const namedWorks = new WeakMap<Work, { names: NamesByPath; work: Work }>();

/** The same two give the same object. */
export function changeWithNames(change: Change, read: ReadNames | undefined): Change {
  if (!read) return change;
  const known = namedChanges.get(change);
  if (known && privateParts.get(known) === read) return known;
  const named = { ...change, names: read.names };
  privateParts.set(named, read);
  namedChanges.set(change, named);
  return named;
}

/** Where `work` is only a part of `whole`, it gains the files that have names. */
export function workWithNames(work: Work, names: NamesByPath, whole: Work = work): Work {
  if (names.size === 0) return work;
  if (namedWorks.get(work)?.names !== names) namedWorks.delete(work);
  return ensure(namedWorks, work, () => {
    const files = new Map(work.files);
    for (const [path, read] of names) {
      const file = work.files.get(path) ?? whole.files.get(path);
      if (file?.change) files.set(path, { ...file, change: changeWithNames(file.change, read) });
    }
    return { names, work: { ...work, files } };
  }).work;
}

/** Whether a change to the file at `path`, or else to any, could keep a merge with `work` from building. */
export function mayBreakWith({ files }: Work, path?: string): boolean {
  return [...files.values()].some(({ path: own, change }) => {
    const { removed, narrowed, added, uses, calls, follows, unread } = change?.names ?? {};
    if (removed || narrowed || unread) return true;
    if (path === undefined) return Boolean(added ?? uses ?? calls ?? follows);
    // In Go, the files of a folder share one scope.
    const sharesScope =
      own === path || (coveredLanguageOf(own) === 'Go' && parentOf(own) === parentOf(path));
    if (sharesScope) return Boolean(added ?? uses ?? calls);
    const refersTo = change && privateParts.get(change)?.refersTo;
    return Boolean(uses ?? calls) && (refersTo?.has(path) ?? true);
  });
}

/** The keys of the new references that fail in the work's own tree. */
export function danglingIn({ files }: Work): Set<string> {
  const references = [...files.values()].flatMap(({ change }) => [
    ...(change?.names?.uses ?? []),
    ...(change?.names?.calls ?? []),
  ]);
  return new Set(references.filter(({ isDangling }) => isDangling).map(({ key }) => key));
}

/** Only for work on this machine, and for refs in its clones. */
function namesReadOf({ file }: Side): ReadNames | undefined {
  return file.change && privateParts.get(file.change);
}

type Explained = Pick<FindingStatus, 'symbol' | 'successor' | 'signatures'>;

/** A third party learns no name that a teammate's work has. */
export function explainBreak({ sides, actor = 0 }: Finding, { keys }: BrokenName): Explained {
  const isParty = sides.some((side) => !isRef(side) && namesReadOf(side)) || sides.every(isRef);
  const meaningIn = (side: Side): Meaning | undefined =>
    keys.map((key) => namesReadOf(side)?.meanings.get(key)).find(Boolean);
  const known = isParty
    ? (meaningIn(sides[actor]) ?? sides.map(meaningIn).find(Boolean))
    : undefined;
  return { symbol: known?.symbol, successor: known?.successor, signatures: known?.signatures };
}

/** The innermost function around the side's first lines in conflict. */
export function enclosingFunction(side: Side): string | undefined {
  const [first, last] = side.lines?.[0] ?? [0, 0];
  const functions = isRef(side) ? [] : namesReadOf(side)?.functions;
  return functions?.findLast((span) => span.first <= first && last <= span.last)?.name;
}

/**
 * Whether the finding may be only the first half of a move. To tell it now would be to take it back
 * at the next prompt, so it waits for the end of its author's turn, or for a while.
 */
export function isHalfDone({ broken, actor, sides }: Finding, now: number): boolean {
  if (!broken || actor === undefined) return false;
  const working = sides[actor].holdings.filter(({ entry }) => entry.info.state === 'working');
  return broken.every(({ removal }) => {
    if (!removal || removal.replaced) return false;
    const patience = removal.stillUsed ? TIMING.usedRemovalSettles : TIMING.removalSettles;
    return working.some(({ file }) => now - file.editedAt < patience);
  });
}

/** Whether `user` has begun to use names from a file that `definer` changes. Only for work on this machine. */
export function importsFrom(user: Work, definer: Work): boolean {
  const sources = [...user.files.values()].flatMap(({ change }) => [
    ...((change && privateParts.get(change)?.refersTo) ?? []),
  ]);
  return sources.some((path) => definer.files.has(path));
}
