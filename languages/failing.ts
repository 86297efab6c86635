/** References that lead nowhere, or to a function that does not take their arguments. */
import { accepts } from '../shared/names/signature.js';
import { signaturesOf } from './definitions.js';
import { Files, type SourceTree } from './files.js';
import type { Reference } from './language.js';
import type { Program } from './program.js';
import { languageOf } from './registry.js';
import { formerPathOf } from './renames.js';
import type { Side } from './side.js';
import { type Trace, trace } from './trace.js';

export interface Traced {
  path: string;
  reference: Reference;
  now: Trace;
}

export interface Held {
  program: Program;
  then: Trace;
  /** What the reference's file is called there. */
  path: string;
}

export function fails({ missing, end }: Trace, { arguments: given }: Reference): boolean {
  const signatures = given && end && signaturesOf(end.definitions);
  return missing !== undefined || Boolean(signatures && !accepts(signatures, given));
}

/** Whether the name may be somewhere that is not read, or that is not known. */
export async function isInDoubt(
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
  const depth = from.split(language.hasSubmodules ? '.' : '/').length - 1;
  const top = id.split('/').slice(0, -depth).join('/');
  const isInTree = depth > 0 && (await tree.list(top)).size > 0;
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

export function lacksHead({ from, names }: Reference, { missing, soughtIn }: Trace): boolean {
  return from === undefined && soughtIn === undefined && missing === names[0];
}

/** What `tree`, whose files are `stored`, calls a file that has been renamed in the base since. */
async function pathIn(
  { before, after }: Side,
  tree: SourceTree,
  stored: Files,
  { path, reference }: Traced,
): Promise<string> {
  const file = await before.file(path);
  if (!file || (await stored.has(path))) return path;
  const word = reference.names[0] ?? '';
  const search = async (): Promise<string | undefined> => {
    const candidates = (await tree.search([word])).filter(
      (one) => languageOf(one) === after.language,
    );
    const kept = new Set(await before.tree.existing(candidates));
    const gone = candidates.filter((one) => !kept.has(one));
    return formerPathOf(file, after.over(stored), gone);
  };
  // One search serves for all earlier trees.
  return (await before.tree.once(`was ${path}\0${word}`, search)) ?? path;
}

/** The trace of a failing reference of the side's among the files of `tree`, if it holds there. */
export async function heldIn(
  side: Side,
  tree: SourceTree,
  traced: Traced,
): Promise<Held | undefined> {
  const { path, reference, now } = traced;
  const stored = new Files(tree, []);
  const overlay = new Map<string, string | undefined>();
  for (const [to, from] of side.renames.paths) overlay.set(to, await stored.blobOf(from));
  const there = await pathIn(side, tree, stored, traced);
  // The file's own imports lead the way, unless what it fails at may be in the file itself.
  const type = typeof now.soughtIn === 'object' ? now.soughtIn : undefined;
  const isWithin =
    lacksHead(reference, now) ||
    now.end?.definitions[0]?.path === path ||
    type?.scopes.at(-1)?.paths.includes(path);
  if (!isWithin) overlay.set(there, await side.after.tree.blobOf(path));
  const program = side.after.over(new Files(tree, overlay));
  const then = await trace(program, there, reference);
  return fails(then, reference) ? undefined : { program, then, path: there };
}
