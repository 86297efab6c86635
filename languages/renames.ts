/** git follows a renamed file, so its names go on under the keys of its old path. */

import { ensure, groupBy } from '../shared/collections.js';
import type { ParsedFile } from './outlines.js';
import type { Program, ScopeId } from './program.js';
import { keyOf } from './side.js';

/** Somewhat below git's half, since git weighs bytes and this counts lines. */
const RENAME_SHARE = 0.4;

interface RenamedScope {
  from: ScopeId;
  to: ScopeId;
  paths: string[];
}

export interface Renames {
  /** From each new path to the old one. */
  paths: ReadonlyMap<string, string>;
  /** By the key of the new one. Only those that come from one file, and have gone to one. */
  scopes: ReadonlyMap<string, RenamedScope>;
}

/** The one of `paths` that has most of the file's lines, if git would call that a rename. */
export async function formerPathOf(
  file: ParsedFile,
  program: Program,
  paths: string[],
): Promise<string | undefined> {
  const lines = new Set(file.lines);
  let [best, bestShare]: [string | undefined, number] = [undefined, RENAME_SHARE];
  for (const path of paths) {
    const { lines: older = [] } = (await program.file(path)) ?? {};
    const shared = older.filter((line) => lines.has(line)).length;
    const share = shared / Math.max(older.length, file.lines.length);
    if (share >= bestShare) [best, bestShare] = [path, share];
  }
  return best;
}

async function scopesOf(program: Program, path: string, other: Program): Promise<ScopeId[]> {
  const id = await program.moduleOf(path);
  const isOwnModule =
    (await program.module(id))?.paths.length === 1 && !(await other.hasModule(id));
  const file: ScopeId = { kind: 'file', id: path };
  return isOwnModule ? [file, { kind: 'module', id }] : [file];
}

export async function readRenames(
  before: Program,
  after: Program,
  changed: string[],
): Promise<Renames> {
  const kept = new Set(await after.tree.existing(changed));
  const deleted = changed.filter((path) => !kept.has(path));
  const byBlob = new Map<string | undefined, string[]>();
  for (const path of deleted) ensure(byBlob, await before.tree.blobOf(path), () => []).push(path);
  const paths = new Map<string, string>();
  for (const path of deleted.length > 0 ? kept : []) {
    const file = !(await before.tree.has(path)) && (await after.file(path));
    // Most files of a moved folder are unchanged, and need no search among all.
    const same = byBlob.get(await after.tree.blobOf(path));
    const former = file && (await formerPathOf(file, before, same ?? deleted));
    if (former) paths.set(path, former);
  }

  const scopes = new Map<string, RenamedScope>();
  for (const [old, [[path], another]] of groupBy(paths, ([, former]) => former)) {
    if (another) continue;
    const older = await scopesOf(before, old, after);
    for (const to of await scopesOf(after, path, before)) {
      const from = older.find(({ kind }) => kind === to.kind);
      if (from) scopes.set(keyOf(to), { from, to, paths: [old, path] });
    }
  }
  return { paths, scopes };
}

export function pathInBase({ paths }: Renames, path: string): string {
  return paths.get(path) ?? path;
}

export function scopeInBase({ scopes }: Renames, scope: ScopeId): ScopeId {
  return scopes.get(keyOf(scope))?.from ?? scope;
}
