/** Reads source code: what a piece of work does to names, and which function a line is in. */

import { groupBy } from '../shared/collections.js';
import { noteDefinitions } from './definitions.js';
import { Files, type SourceTree } from './files.js';
import { noteLandedBreaks } from './landed.js';
import { Outlines } from './outlines.js';
import { Program } from './program.js';
import { noteMigrations } from './python/migrations.js';
import { languageOf } from './registry.js';
import { noteRemovals } from './removals.js';
import { readRenames } from './renames.js';
import { scopeChanges } from './scope-changes.js';
import { isBypassed, noteSettings } from './settings.js';
import { Facts, type FileFacts, type Side } from './side.js';
import type { WasmLocator } from './syntax.js';
import { noteUses } from './uses.js';

export { FOLDER, type Listing, type SourceTree } from './files.js';
export type { FunctionSpan } from './language.js';
export type { FileFacts, Meaning } from './side.js';

/** A changed file's blobs. It lacks one if it was added or deleted. */
export interface ChangedFile {
  path: string;
  before?: string;
  after?: string;
}

/** An error that the base has too is valid code that the grammar does not know, and hides no edit. */
async function hasNewErrors({ before, after }: Side, path: string): Promise<boolean> {
  const errors = (await after.file(path))?.errors;
  return Boolean(errors) && errors !== (await before.file(path))?.errors;
}

async function isSkipped(program: Program, path: string): Promise<boolean> {
  return (await program.tree.has(path)) && !(await program.file(path));
}

/** Text that defines and imports nothing, before or after, is no program that could break. */
async function mayHaveNames({ before, after }: Side, path: string): Promise<boolean> {
  for (const program of [before, after]) {
    const file = await program.file(path);
    if (
      file
        ? file.locals.length + file.exports.length + file.stars.length > 0
        : await isSkipped(program, path)
    )
      return true;
  }
  return false;
}

async function globalsIn(program: Program, paths: string[]): Promise<Set<string>> {
  const names = new Set<string>();
  for (const path of paths) {
    const file = await program.file(path);
    for (const { name } of file?.isGlobal ? file.locals : []) names.add(name);
  }
  return names;
}

export class SourceReader {
  private readonly outlines: Outlines;

  constructor(locate: WasmLocator) {
    this.outlines = new Outlines(locate);
  }

  /** `tree` has the files that did not change. */
  async factsOf(tree: SourceTree, changes: ChangedFile[]): Promise<Map<string, FileFacts>> {
    const filesAt = (time: 'before' | 'after'): Files =>
      new Files(
        tree,
        changes.map((change) => [change.path, change[time]]),
      );
    const [older, newer] = [filesAt('before'), filesAt('after')];
    const changed = changes.map(({ path }) => path);
    const facts = new Facts();

    for (const [language, paths] of groupBy(changed, languageOf)) {
      if (!language) continue;
      const before = new Program(language, older, this.outlines);
      const after = new Program(language, newer, this.outlines);
      const globals = await globalsIn(after, paths);
      const side: Side = {
        before,
        after,
        paths,
        renames: await readRenames(before, after, paths),
        globals,
        unread: new Set(),
        withdrawn: new Set(),
        facts,
      };
      for (const path of paths) {
        const isDamaged = await hasNewErrors(side, path);
        if (isDamaged || (await isSkipped(before, path)) || (await isSkipped(after, path))) {
          side.unread.add(path);
          facts.of(path).isUnread = await mayHaveNames(side, path);
        } else facts.of(path).functions = (await after.file(path))?.functions ?? [];
      }

      const former = await noteSettings(side, changed.filter(language.isSettings));
      const scopes = (await scopeChanges(side)).filter((scope) => !isBypassed(scope, former));
      for (const scope of scopes) await noteDefinitions(side, scope);
      await noteRemovals(side, scopes, tree);
      await noteUses(side, tree);
      await noteLandedBreaks(side, scopes, tree);
    }
    const added = changes.filter(({ before, after }) => !before && after).map(({ path }) => path);
    await noteMigrations(newer, added, facts);
    return facts.hashed();
  }
}
