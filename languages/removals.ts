/** Names and modules that a side removed, and what it did about each. */
import { groupBy } from '../shared/collections.js';
import { foldersAround, nameOf, type SourceTree, stemOf } from './files.js';
import type { Program, Scope } from './program.js';
import { languageOf } from './registry.js';
import { neighboursOf, type ScopeChange } from './scope-changes.js';
import { keyOf, type Side, valueKeyOf } from './side.js';
import { trace, wordOf } from './trace.js';

const MOST_SEARCHED_FILES = 20;

interface Gone {
  path: string;
  key: string;
  symbol: string;
  /** How a reference to it would spell it. */
  word: string;
  /** An import or a private name, which no other file refers to. */
  isLocal?: boolean;
  moved: boolean;
  replaced: boolean;
  /** The definition that took its place. */
  successor?: string | undefined;
  typeOnly?: true;
  madeLocal?: true | undefined;
  /** Other files that its key gives away. */
  paths?: string[];
}

/** Names that turned up as definitions or under an alias, with the modules that gained them. */
type Arrivals = Map<string, { module: string }[]>;

function arrivalsIn(changes: ScopeChange[]): Arrivals {
  const arrivals = changes.flatMap(({ kind, id, gained }) =>
    gained
      .filter(() => kind === 'module')
      .filter(({ name, target }) => target?.from === undefined || target.name !== name)
      .map(({ name }) => ({ name, module: id })),
  );
  return groupBy(arrivals, ({ name }) => name);
}

function goneModule(change: ScopeChange, before: Scope, changes: ScopeChange[]): Gone {
  const [path = ''] = change.paths;
  const own = [...before.names].filter(([, [first]]) => first?.target?.from === undefined);
  const moved = changes.some(({ kind, id, before: existed, after }) => {
    if (kind !== 'module' || existed || !after) return false;
    const shared = own.filter(([name]) => after.names.has(name));
    return nameOf(id) === nameOf(change.id) || shared.length * 2 > own.length;
  });
  const symbol = path.startsWith(`${change.id}/`) && before.paths.length > 1 ? change.id : path;
  return {
    path,
    key: keyOf(change),
    symbol,
    word: wordOf(change.id),
    moved,
    replaced: false,
  };
}

/** Whether the scope may still answer to a name that it does not list. */
async function mayRemain({ after, globals }: Side, scope: Scope, name: string): Promise<boolean> {
  const [type = '', member] = name.split('.');
  if (member !== undefined) return !scope.names.get(type)?.every(({ closed }) => closed);
  const seenUnqualified = scope.kind === 'file' || after.language.seesOwnModule;
  if (seenUnqualified && after.language.isBuiltin(name)) return true;
  if (scope.kind === 'file')
    return globals.has(name) || (await after.findInFile(scope.id, name)) !== undefined;
  return ((await after.submodule(scope.id, name)) ?? (await after.find(scope, name))) !== undefined;
}

/** Whether the file has gained a parameter or a local variable of that name. */
async function isMadeLocal({ before, after }: Side, path: string, name: string): Promise<boolean> {
  const countIn = async (program: Program): Promise<number> =>
    (await program.file(path))?.innerNames?.filter((one) => one === name).length ?? 0;
  return (await countIn(after)) > (await countIn(before));
}

/** Whether all that the scope holds is known. */
async function isComplete({ after, unread }: Side, scope: Scope): Promise<boolean> {
  if (scope.kind === 'module' && (await after.hasStandIn(scope.id))) return false;
  return [...(await after.reachedFrom(scope))].every(
    (one) => one && !one.open && !one.paths.some((path) => unread.has(path)),
  );
}

async function goneNames(side: Side, change: ScopeChange, arrivals: Arrivals): Promise<Gone[]> {
  const { before, after, paths, gained } = change;
  if (!before || !after) return [];
  const complete = await isComplete(side, after);
  const byPlace = groupBy(
    gained.filter(({ target }) => target?.from === undefined),
    (one) => [one.path, ...neighboursOf(one, after, before)].join(),
  );

  const starsChanged = JSON.stringify(before.stars) !== JSON.stringify(after.stars);
  const sources = starsChanged ? [...(await side.before.reachedFrom(before))] : [before];
  const gone: Gone[] = [];
  for (const name of new Set(sources.flatMap((scope) => [...(scope?.names.keys() ?? [])]))) {
    if (after.names.has(name) || !(complete || name.includes('.'))) continue;
    const [definition] = (await side.before.find(before, name))?.definitions ?? [];
    if (!definition || (await mayRemain(side, after, name))) continue;
    const imported = definition.target?.from !== undefined;
    const inItsPlace = byPlace.get(
      [definition.path, ...neighboursOf(definition, before, after)].join(),
    );
    const [successor, second] =
      inItsPlace?.filter((one) => one.name.includes('.') === name.includes('.')) ?? [];
    gone.push({
      path: paths.includes(definition.path) ? definition.path : (paths[0] ?? ''),
      key: keyOf(change, name),
      symbol: name,
      word: name.slice(name.indexOf('.') + 1),
      isLocal:
        !name.includes('.') &&
        (change.kind === 'file' || (imported && side.after.language.seesOwnModule)),
      moved:
        !imported &&
        (arrivals.get(name) ?? []).some(
          ({ module }) => module !== side.after.language.moduleOf(definition.path),
        ),
      replaced: inItsPlace !== undefined,
      madeLocal: (await isMadeLocal(side, definition.path, name)) || undefined,
      successor: second ? undefined : successor?.name,
    });
  }
  return gone;
}

/** Imports that now give a type alone. */
function goneValues(change: ScopeChange): Gone[] {
  const { before, after } = change;
  return [...(after?.names ?? [])].flatMap(([name, [definition]]): Gone[] => {
    if (!definition?.isTypeOnly || before?.names.get(name)?.[0]?.isTypeOnly !== false) return [];
    const [path, key] = [definition.path, valueKeyOf(keyOf(change, name))];
    return [{ path, key, symbol: name, word: name, moved: false, replaced: true, typeOnly: true }];
  });
}

/** Files of a module that remains, to which an import that names the very file no longer leads. */
function goneFiles({ before, after, paths }: ScopeChange): Gone[] {
  const stems = new Set(after?.paths.map(stemOf));
  return paths
    .filter((path) => before?.paths.includes(path) && !stems.has(stemOf(path)))
    .map((path) => {
      const key = keyOf({ kind: 'file', id: stemOf(path) });
      return { path, key, symbol: path, word: wordOf(path), moved: false, replaced: true };
    });
}

/** A moved name, in the modules of the folders around it that passed it on by a star and no longer do. */
async function goneFromIndexes(side: Side, { id }: ScopeChange, gone: Gone): Promise<Gone[]> {
  const found: Gone[] = [];
  for (const folder of foldersAround(id)) {
    const [before, after] = [await side.before.module(folder), await side.after.module(folder)];
    if (folder === id || !before?.stars.length || !after) continue;
    const source = (await side.before.find(before, gone.symbol))?.scopes.at(-1);
    if (source?.id !== id || (await mayRemain(side, after, gone.symbol))) continue;
    if (await isComplete(side, after))
      found.push({ ...gone, key: keyOf(after, gone.symbol), paths: after.paths });
  }
  return found;
}

async function goneIn(
  side: Side,
  change: ScopeChange,
  changes: ScopeChange[],
  arrivals: Arrivals,
): Promise<Gone[]> {
  const { kind, id, before, after } = change;
  const gone = await goneNames(side, change, arrivals);
  if (kind === 'file') return [...gone, ...goneValues(change)];
  if (!before || change.isRenamed || (await side.after.hasStandIn(id))) return gone;
  if (!after) return [goneModule(change, before, changes)];
  for (const one of gone.filter(({ moved }) => moved)) {
    gone.push(...(await goneFromIndexes(side, change, one)));
  }
  return side.after.language.stemNamedBy ? [...gone, ...goneFiles(change)] : gone;
}

/** The words of `gone` at which a reference in the side's own tree leads nowhere. */
async function danglingAmong(side: Side, tree: SourceTree, gone: Gone[]): Promise<Set<string>> {
  const dangling = new Set<string>();
  if (gone.length === 0) return dangling;
  const wanted = new Set(gone.map(({ word }) => word));
  const sought = new Set(gone.filter(({ isLocal }) => !isLocal).map(({ word }) => word));
  const unchanged = sought.size > 0 ? await tree.search([...sought].sort()) : [];
  for (const path of new Set([...side.paths, ...unchanged.slice(0, MOST_SEARCHED_FILES)])) {
    if (languageOf(path) !== side.after.language) continue;
    for (const reference of (await side.after.file(path))?.references ?? []) {
      const { names, member = '', from = '' } = reference;
      if (![...names, member, wordOf(from)].some((word) => wanted.has(word))) continue;
      const { missing } = await trace(side.after, path, reference);
      if (missing !== undefined) dangling.add(missing);
    }
  }
  return dangling;
}

export async function noteRemovals(
  side: Side,
  changes: ScopeChange[],
  tree: SourceTree,
): Promise<void> {
  const arrivals = arrivalsIn(changes);
  const gone: Gone[] = [];
  for (const change of changes) gone.push(...(await goneIn(side, change, changes, arrivals)));

  const dangling = await danglingAmong(
    side,
    tree,
    gone.filter(({ replaced, moved }) => moved || !replaced),
  );
  for (const {
    path,
    key,
    symbol,
    word,
    moved,
    replaced,
    successor,
    typeOnly,
    madeLocal,
    paths = [],
  } of gone) {
    const removal = {
      key,
      moved: moved || undefined,
      replaced: (replaced && !moved) || undefined,
      stillUsed: dangling.has(word) || undefined,
      typeOnly,
      madeLocal,
    };
    side.withdrawn.add(word);
    side.facts.add(path, 'removed', removal, {
      symbol,
      paths,
      successor: moved ? undefined : successor,
    });
  }
}
