/**
 * After a rebase or a merge, the change that breaks a piece of work is in its own base, where no
 * comparison meets it. A reference that leads nowhere counts only if it did lead somewhere in an
 * earlier commit, since a name may also be generated, or not yet written.
 */
import { groupBy } from '../shared/collections.js';
import type { LandedBreak } from '../shared/names/facts.js';
import { accepts } from '../shared/names/signature.js';
import { parentOf } from '../shared/paths.js';
import { signaturesOf } from './definitions.js';
import { Files, type SourceTree } from './files.js';
import type { Reference } from './language.js';
import type { Found, Placed, Program } from './program.js';
import type { ScopeChange } from './scope-changes.js';
import { keyOf, type Side } from './side.js';
import { type Trace, trace } from './trace.js';
import { newReferences, shownAs, verbOf } from './uses.js';

/** How many commits back the base's history is tried. */
const DISTANCES = [1, 2, 3, 4, 6, 8, 12, 16, 32, 64, 128, 256];
const MOST_TRACED = 20;

/** Whether it leads nowhere, or to a function that does not take its arguments. */
function fails({ missing, end }: Trace, { arguments: given }: Reference): boolean {
  const signatures = given && end && signaturesOf(end.definitions);
  return missing !== undefined || Boolean(signatures && !accepts(signatures, given));
}

/** Whether the name may be somewhere that is not read, or that is not known. */
async function isInDoubt(
  program: Program,
  path: string,
  { from }: Reference,
  { missing, soughtIn }: Trace,
): Promise<boolean> {
  const { language, tree } = program;
  if (missing === undefined) return false;
  if (typeof soughtIn === 'object') return !soughtIn.definitions.every(({ closed }) => closed);
  if (soughtIn !== undefined) return mayHaveMore(program, soughtIn);
  if (from === undefined)
    return (
      language.isBuiltin(missing) ||
      (language.seesOwnModule && mayHaveMore(program, await program.moduleOf(path)))
    );
  const [id] = await language.candidates(tree, path, from);
  if (id === undefined || (await program.hasStandIn(id))) return true;
  // Any name but a relative one may be a library's, unless it is within a folder that the tree has.
  const isInTree =
    from.includes(language.hasSubmodules ? '.' : '/') && (await tree.list(parentOf(id))).size > 0;
  return !from.startsWith('.') && !isInTree;
}

async function mayHaveMore(program: Program, soughtIn: string): Promise<boolean> {
  if (await program.hasStandIn(soughtIn)) return true;
  const module = await program.module(soughtIn);
  for (const scope of module ? await program.reachedFrom(module) : []) {
    if (!scope || scope.open) return true;
    for (const path of scope.paths) if ((await program.file(path))?.errors !== '') return true;
  }
  return false;
}

interface Lost {
  symbol: string;
  definedIn: string | undefined;
  isModule?: true;
}

/** What the trace `then` reached in `program`, and `now` does not. */
async function lostSince(program: Program, then: Trace, { missing }: Trace): Promise<Lost> {
  const isMissing = (one: Found | undefined): boolean => one?.name.split('.').at(-1) === missing;
  const found =
    missing === undefined
      ? then.end
      : [then.head, ...then.named].findLast((one) => one && isMissing(one));
  if (found) return { symbol: found.name, definedIn: found.definitions[0]?.path };
  const [path] = (await program.module(then.modules.at(-1)))?.paths ?? [];
  return { symbol: path ?? '', definedIn: path, isModule: true };
}

interface Traced {
  path: string;
  reference: Reference;
  now: Trace;
}

function lacksHead({ from, names }: Reference, { missing, soughtIn }: Trace): boolean {
  return from === undefined && soughtIn === undefined && missing === names[0];
}

function reasonOf({ reference, now }: Traced): LandedBreak['reason'] {
  if (now.missing === undefined) return 'signature';
  return now.head && lacksHead(reference, now) ? 'type-only' : 'removed';
}

/** The latest of the earlier trees in which the reference holds, if it fails in the base. */
async function lastHeld(
  { after }: Side,
  base: SourceTree,
  { path, reference, now }: Traced,
): Promise<{ program: Program; then: Trace } | undefined> {
  // The file's own imports lead the way, unless it is one of them that is gone.
  const own = lacksHead(reference, now)
    ? []
    : [[path, await after.tree.blobOf(path)] as [string, string | undefined]];
  for (const distance of [0, ...DISTANCES]) {
    const tree = distance === 0 ? base : await base.earlier(distance);
    if (!tree) return undefined;
    const program = after.over(new Files(tree, own));
    const then = await trace(program, path, reference);
    // Where it holds in the base, this side has broken it itself.
    if (!fails(then, reference)) return distance === 0 ? undefined : { program, then };
  }
  return undefined;
}

async function failingReferences({ before, after, paths, unread }: Side): Promise<Traced[]> {
  const failing: Traced[] = [];
  for (const path of paths.filter((one) => !unread.has(one))) {
    const [older, file] = [await before.file(path), await after.file(path)];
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

async function noteReferences(side: Side, base: SourceTree): Promise<void> {
  const noted = new Set<string>();
  for (const traced of await failingReferences(side)) {
    const { path, reference, now } = traced;
    // A partial clone may lack the earlier files, and so has no evidence.
    const held = await lastHeld(side, base, traced).catch(() => undefined);
    if (!held) continue;
    const { symbol, definedIn, isModule } = await lostSince(held.program, held.then, now);
    const key = `landed\0${definedIn}\0${symbol}`;
    if (definedIn === undefined || noted.has(path + key)) continue;
    noted.add(path + key);
    const references = (await side.after.file(path))?.references ?? [];
    const shown = shownAs(
      reference,
      groupBy(references, ({ from, names }) => from === undefined && names[0]),
    );
    const fact: LandedBreak = {
      key,
      definedIn,
      line: shown.line,
      verb: isModule ? 'imports module' : verbOf(shown, shown === reference),
      reason: reasonOf(traced),
    };
    side.facts.add(path, 'landed', fact, { symbol, paths: [definedIn] });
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
  for (const change of changes) noteDuplicates(side, change);
}
