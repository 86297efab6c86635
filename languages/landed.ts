/**
 * After a rebase or a merge, the change that breaks a piece of work is in its own base, where no
 * comparison meets it. A reference that leads nowhere counts only if it did lead somewhere in an
 * earlier commit, since a name may also be generated, or not yet written.
 */
import { groupBy } from '../shared/collections.js';
import type { LandedBreak } from '../shared/names/facts.js';
import { fails, type Held, heldIn, isInDoubt, lacksHead, type Traced } from './failing.js';
import { Files, type SourceTree } from './files.js';
import type { Found, Placed, Program } from './program.js';
import { languageOf } from './registry.js';
import { pathInBase } from './renames.js';
import type { ScopeChange } from './scope-changes.js';
import { keyOf, type Side } from './side.js';
import { type Trace, trace } from './trace.js';
import { newReferences, shownAs, spellingOf, verbOf } from './uses.js';

/** How many commits back the base's history is tried. */
const DISTANCES = [1, 2, 3, 4, 6, 8, 12, 16, 32, 64, 128, 256];
const MOST_TRACED = 20;

interface Lost {
  symbol: string;
  definedIn: string | undefined;
  isModule?: true;
}

/** The file that has lost a name, which is an index where its star no longer leads to the definition. */
async function fileLacking(now: Program, found: Found): Promise<string | undefined> {
  for (const scope of found.scopes.toReversed()) {
    const current = await now.scope(scope);
    if (current && (await now.find(current, found.name))) continue;
    if (scope !== found.scopes.at(-1)) return scope.paths[0];
    break;
  }
  return found.definitions[0]?.path;
}

/** What the trace `then` reached in `program`, and `now` does not. */
async function lostSince(
  { after }: Side,
  { program, then }: Held,
  { missing }: Trace,
): Promise<Lost> {
  const isMissing = (one: Found | undefined): boolean => one?.name.split('.').at(-1) === missing;
  const found =
    missing === undefined
      ? then.end
      : [then.head, ...then.named].findLast((one) => one && isMissing(one));
  if (found) return { symbol: found.name, definedIn: await fileLacking(after, found) };
  const [path] = (await program.module(then.modules.at(-1)))?.paths ?? [];
  return { symbol: path ?? '', definedIn: path, isModule: true };
}

function reasonOf({ reference, now }: Traced): LandedBreak['reason'] {
  if (now.missing === undefined) return 'signature';
  return now.head && lacksHead(reference, now) ? 'type-only' : 'removed';
}

/** The latest of the earlier trees in which the reference holds, if it fails in the base. */
async function lastHeld(side: Side, base: SourceTree, traced: Traced): Promise<Held | undefined> {
  // Where it holds in the base, this side has broken it itself.
  if (await heldIn(side, base, traced)) return undefined;
  for (const distance of DISTANCES) {
    const tree = await base.earlier(distance);
    const held = tree && (await heldIn(side, tree, traced));
    if (held || !tree) return held;
  }
  return undefined;
}

async function failingReferences(side: Side): Promise<Traced[]> {
  const { before, after, paths, unread, renames } = side;
  const failing: Traced[] = [];
  for (const path of paths.filter((one) => !unread.has(one))) {
    const older = await before.file(pathInBase(renames, path));
    const file = await after.file(path);
    const usedBefore = new Set(older?.references.map(({ names }) => names[0]));
    for (const reference of file ? newReferences(file, older) : []) {
      const now = await trace(after, path, reference);
      if (!fails(now, reference)) continue;
      const { from, names } = reference;
      const isGlobal =
        from === undefined &&
        !now.head &&
        (usedBefore.has(names[0]) || (!older && !after.language.seesOwnModule));
      if (isGlobal || (await isInDoubt(after, path, reference, now))) continue;
      failing.push({ path, reference, now });
    }
  }
  return failing.slice(0, MOST_TRACED);
}

/** Notes it under the file that has the reference or, with `isOwnDoing`, under the one that has broken it. */
async function note(side: Side, traced: Traced, held: Held, isOwnDoing = false): Promise<void> {
  const { path, reference, now } = traced;
  const { symbol, isModule, ...lost } = await lostSince(side, held, now);
  const definedIn = lost.definedIn === held.path ? path : lost.definedIn;
  if (definedIn === undefined || (isOwnDoing && !side.paths.includes(definedIn))) return;
  const key = ['landed', definedIn, symbol, path].join('\0');
  const references = (await side.after.file(path))?.references ?? [];
  const shown = shownAs(
    reference,
    groupBy(references, ({ from, names }) => from === undefined && names[0]),
  );
  const fact: LandedBreak = {
    key,
    definedIn,
    usedIn: isOwnDoing ? path : undefined,
    line: shown.line,
    verb: isModule ? 'imports module' : verbOf(shown, shown === reference),
    reason: reasonOf(traced),
  };
  const own = isOwnDoing ? definedIn : path;
  if (side.facts.of(own).names.landed?.some((other) => other.key === key)) return;
  side.facts.add(own, 'landed', fact, { symbol, paths: [definedIn, path] });
}

async function noteReferences(side: Side, base: SourceTree): Promise<void> {
  for (const traced of await failingReferences(side)) {
    // A partial clone may lack the earlier files, and so has no evidence.
    const held = await lastHeld(side, base, traced).catch(() => undefined);
    if (held) await note(side, traced, held);
  }
}

/** Uses that came with a rebase or a merge. An older one that fails is this side's own unfinished work. */
async function noteArrivedUses(side: Side, base: SourceTree): Promise<void> {
  const { before, after, withdrawn } = side;
  const former = withdrawn.size > 0 && base.former();
  if (!former) return;
  const earlier = after.over(new Files(former, []));
  const arrived: string[] = [];
  for (const path of await base.search([...withdrawn].sort())) {
    if (languageOf(path) !== after.language) continue;
    if ((await before.tree.blobOf(path)) !== (await earlier.tree.blobOf(path))) arrived.push(path);
  }
  for (const path of arrived.slice(0, MOST_TRACED)) {
    const [landed, file] = [await before.file(path), await after.file(path)];
    if (!landed || !file || side.unread.has(path)) continue;
    const gained = new Set(newReferences(landed, await earlier.file(path)).map(spellingOf));
    for (const reference of file.references.filter((one) => gained.has(spellingOf(one)))) {
      const now = await trace(after, path, reference);
      if (!fails(now, reference) || (await isInDoubt(after, path, reference, now))) continue;
      const held = await heldIn(side, base, { path, reference, now });
      if (held) await note(side, { path, reference, now }, held, true);
    }
  }
}

function clash(a: Placed, b: Placed): boolean {
  return a !== b && Boolean(a.exclusiveIn?.some((space) => b.exclusiveIn?.includes(space)));
}

/** A definition that this side has added beside one in its base. */
function noteDuplicates({ facts }: Side, change: ScopeChange): void {
  const { before, after, paths } = change;
  for (const [name, definitions] of after?.names ?? []) {
    const older = before?.names.get(name) ?? [];
    if (older.length === 0 || definitions.length <= older.length) continue;
    const isOwn = ({ path }: Placed): boolean => paths.includes(path);
    const own =
      definitions.find((one) => isOwn(one) && one.path !== older[0]?.path) ??
      definitions.findLast(isOwn);
    const other = own && definitions.find((one) => clash(one, own));
    if (!own || !other) continue;
    const fact: LandedBreak = {
      key: `landed\0${keyOf(change, name)}`,
      definedIn: other.path,
      line: own.line,
      verb: 'defines',
      reason: 'duplicate',
    };
    facts.add(own.path, 'landed', fact, { symbol: name, paths: [other.path] });
  }
}

export async function noteLandedBreaks(
  side: Side,
  changes: ScopeChange[],
  base: SourceTree,
): Promise<void> {
  await noteReferences(side, base);
  // git may have pruned that tree, which leaves no evidence either.
  await noteArrivedUses(side, base).catch(() => {});
  for (const change of changes) noteDuplicates(side, change);
}
