/** References that a side added, to what its base already had. */
import { ensure, groupBy } from '../shared/collections.js';
import type { Use } from '../shared/names/facts.js';
import { signaturesOf, targetsOf } from './definitions.js';
import { fails, heldIn } from './failing.js';
import type { SourceTree } from './files.js';
import type { Reference } from './language.js';
import type { ParsedFile } from './outlines.js';
import type { Found } from './program.js';
import { pathInBase, scopeInBase } from './renames.js';
import { keyOf, type Meaning, SETTINGS_KEY, type Side, valueKeyOf } from './side.js';
import { type Trace, trace } from './trace.js';

function identityOf(file: ParsedFile, reference: Reference): string {
  const { from, names, member, line } = reference;
  // An import's line also changes when a name beside it does.
  const text = from === undefined ? file.lines[line - 1] : undefined;
  return JSON.stringify([from, names, member, reference.arguments, text]);
}

function added(file: ParsedFile, older: ParsedFile | undefined): Reference[] {
  if (!older) return file.references;
  const known = groupBy(older.references, (reference) => identityOf(older, reference));
  return file.references.filter((reference) => !known.get(identityOf(file, reference))?.pop());
}

export function spellingOf({ line: _line, ...spelling }: Reference): string {
  return JSON.stringify(spelling);
}

const compared = new WeakMap<ParsedFile, { older?: ParsedFile; references: Reference[] }>();

/** The first new one of each kind. Most files are the same from one edit to the next. */
export function newReferences(file: ParsedFile, older: ParsedFile | undefined): Reference[] {
  if (compared.get(file)?.older !== older) compared.delete(file);
  return ensure(compared, file, () => {
    const kinds = groupBy(added(file, older), spellingOf);
    return { older, references: [...kinds.values()].flatMap((same) => same.slice(0, 1)) };
  }).references;
}

/** If not, this side has a definition of its own, which the other side's changes leave alone. */
async function isInBase(
  { before, renames }: Side,
  { name, scopes, definitions }: Found,
): Promise<boolean> {
  const scope = scopes[0] && (await before.scope(scopeInBase(renames, scopes[0])));
  const older = scope && (await before.find(scope, name))?.definitions;
  const path = definitions[0]?.path ?? '';
  if (!older || older[0]?.path !== pathInBase(renames, path)) return false;
  return targetsOf(older) === targetsOf(definitions);
}

function meaningOf({ name, scopes, definitions }: Found): Meaning {
  const passedOnBy = scopes.slice(0, -1).flatMap(({ paths }) => paths);
  return { symbol: name, paths: [...passedOnBy, ...definitions.map(({ path }) => path)] };
}

/** An import is best shown by the line that needs it. */
export function shownAs(reference: Reference, byHead: Map<unknown, Reference[]>): Reference {
  const users = reference.binds === undefined ? [] : (byHead.get(reference.binds) ?? []);
  return users.find(({ called }) => called) ?? users[0] ?? reference;
}

export function verbOf({ from, called, names, member }: Reference, isLast: boolean): Use['verb'] {
  if (from !== undefined) return 'imports';
  const isWhole = isLast || (names.length === 1 && member === undefined);
  return called && isWhole ? 'calls' : 'uses';
}

/** A reference to what the side itself has withdrawn, as after a merge, is followed in the base. */
async function follow(
  side: Side,
  base: SourceTree,
  path: string,
  reference: Reference,
): Promise<Trace & { isDangling?: true }> {
  const { after, withdrawn } = side;
  const now = await trace(after, path, reference);
  const word = now.missing ?? now.end?.name.split('.').at(-1) ?? '';
  const isSuspect = withdrawn.has(word) && fails(now, reference);
  const held = isSuspect && (await heldIn(side, base, { path, reference, now }));
  return held ? { ...held.then, isDangling: true } : now;
}

async function noteUsesIn(
  side: Side,
  base: SourceTree,
  path: string,
  references: Reference[],
): Promise<void> {
  const { before, facts, renames } = side;
  const keysOf = ({ scopes, name }: Found): string[] =>
    scopes.map((scope) => keyOf(scopeInBase(renames, scope), name));
  const noted = new Set<string>();
  const isFirst = (key: string): boolean => !noted.has(key) && noted.add(key).has(key);
  const byHead = groupBy(references, ({ from, names }) => from === undefined && names[0]);

  for (const reference of references) {
    const { head, modules, named, passed, end, isDangling } = await follow(
      side,
      base,
      path,
      reference,
    );
    const { line, from } = reference;
    const oldHead = head && (await isInBase(side, head)) ? head : undefined;
    const through = oldHead?.definitions[0]?.target && keysOf(oldHead)[0];

    for (const id of modules) {
      const key = keyOf({ kind: 'module', id });
      const paths = await before.language.filesOf(before.tree, id);
      if (!paths || !isFirst(key)) continue;
      const route = from === undefined || from.startsWith('.') ? through : SETTINGS_KEY;
      const meaning = { symbol: paths.length === 1 ? (paths[0] ?? id) : id, paths };
      const stem = from && before.language.stemNamedBy?.(path, from);
      const via = stem ? [keyOf({ kind: 'file', id: stem })] : undefined;
      facts.add(
        path,
        'uses',
        { key, line, verb: 'imports module', via, through: route, isDangling },
        meaning,
      );
    }

    const needsValue = reference.isValue && reference.member === undefined;
    if (oldHead?.definitions[0]?.isTypeOnly === false && needsValue) {
      const use = {
        key: valueKeyOf(keysOf(oldHead)[0] ?? ''),
        line,
        verb: verbOf(reference, false),
        isDangling,
      };
      if (isFirst(use.key)) facts.add(path, 'uses', use, meaningOf(oldHead));
    }

    const shown = shownAs(reference, byHead);
    for (const found of oldHead ? [oldHead, ...named] : named) {
      const [key = '', ...via] = keysOf(found);
      if (!isFirst(key) || !(await isInBase(side, found))) continue;
      const use = {
        key,
        line: shown.line,
        verb: verbOf(shown, shown === reference && found === named.at(-1)),
        via: via.length > 0 ? via : undefined,
        through: found === oldHead ? undefined : through,
        isDangling,
      };
      facts.add(path, 'uses', use, meaningOf(found));
    }

    if (!end || !reference.arguments || !signaturesOf(end.definitions)) continue;
    const route = [...passed.filter((one) => one !== head), end];
    const via = route.flatMap(keysOf);
    const key = via.pop() ?? '';
    const given = reference.arguments;
    if (isFirst(key + JSON.stringify([given, via])) && (await isInBase(side, end))) {
      const call = {
        key,
        line,
        arguments: given,
        through,
        via: via.length > 0 ? via : undefined,
        isDangling,
      };
      const paths = route.flatMap((found) => meaningOf(found).paths);
      facts.add(path, 'calls', call, { symbol: end.name, paths });
    }
  }
}

export async function noteUses(side: Side, base: SourceTree): Promise<void> {
  const { before, after, unread, renames } = side;
  for (const path of side.paths) {
    const file = unread.has(path) ? undefined : await after.file(path);
    if (!file) continue;
    // What a renamed file brings along gets the other side's corrections.
    const older = await before.file(pathInBase(renames, path));
    await noteUsesIn(side, base, path, newReferences(file, older));
  }
}
