/** References that lead nowhere, or to a function that does not take their arguments. */
import { accepts } from '../shared/names/signature.js';
import { parentOf } from '../shared/paths.js';
import { signaturesOf } from './definitions.js';
import { Files, type SourceTree } from './files.js';
import type { Reference } from './language.js';
import type { Program } from './program.js';
import { type Trace, trace } from './trace.js';

export interface Traced {
  path: string;
  reference: Reference;
  now: Trace;
}

export interface Held {
  program: Program;
  then: Trace;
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

export function lacksHead({ from, names }: Reference, { missing, soughtIn }: Trace): boolean {
  return from === undefined && soughtIn === undefined && missing === names[0];
}

/** The trace of a failing reference of `program` among the files of `tree`, if it holds there. */
export async function heldIn(
  program: Program,
  tree: SourceTree,
  { path, reference, now }: Traced,
): Promise<Held | undefined> {
  // The file's own imports lead the way, unless what it fails at may be in the file itself.
  const type = typeof now.soughtIn === 'object' ? now.soughtIn : undefined;
  const isWithin =
    lacksHead(reference, now) ||
    now.end?.definitions[0]?.path === path ||
    type?.scopes.at(-1)?.paths.includes(path);
  const own = new Map(isWithin ? [] : [[path, await program.tree.blobOf(path)]]);
  const other = program.over(new Files(tree, own));
  const then = await trace(other, path, reference);
  return fails(then, reference) ? undefined : { program: other, then };
}
