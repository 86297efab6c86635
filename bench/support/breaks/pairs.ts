/** Constructed pairs: one side changes a real definition, and the other adds a real use or a decoy. */
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { parentOf } from '../../../shared/paths.js';
import type { Edits, Texts } from '../../../test/support/break-cases.js';
import type { Project } from './corpus.js';
import { word } from './dialects.js';
import { Editor, type Statement } from './editor.js';

export interface Pair {
  project: Project;
  recipe: string;
  a: Edits;
  b: Edits;
  merged: Edits;
}

type Pick = <Item>(choices: Item[]) => Item | undefined;
type Sides = [Edits | undefined, Edits | undefined];
type Recipe = (editor: Editor, definition: Statement, pick: Pick) => Sides;

/** Half of the uses go to a new file. */
function someUse(editor: Editor, users: Statement[], pick: Pick): Texts | undefined {
  // A copy of a class cannot hand itself on as the original.
  const user = pick(users.filter(({ text }) => !/\bthis[,)]/.test(text)));
  if (!user) return undefined;
  return pick([true, false])
    ? editor.inNewFile(user)
    : editor.append(user.path, editor.copyOf(user));
}

const useOf = (editor: Editor, name: string, pick: Pick): Texts | undefined =>
  someUse(editor, editor.mentioning(name), pick);

function callOf(editor: Editor, { name, text }: Statement, pick: Pick): Texts | undefined {
  if (!editor.dialect.parameters(name).test(text)) return undefined;
  return someUse(
    editor,
    editor.mentioning(name).filter((one) => one.text.includes(`${name}(`)),
    pick,
  );
}

const BREAKING: Record<string, Recipe> = {
  rename: (editor, { name }, pick) => [editor.rename(name), useOf(editor, name, pick)],
  remove: (editor, one, pick) => [editor.remove(one), useOf(editor, one.name, pick)],
  'remove an import': (editor, user, pick) => {
    const header = editor.header(user.path).map(({ text }) => text);
    const name = pick(
      (header.join().match(/\w+/g) ?? []).filter((one) => word(one).test(user.text)),
    );
    if (!name) return [undefined, undefined];
    return [editor.renameImport(user, name), editor.append(user.path, editor.copyOf(user))];
  },
  'move a module': (editor, { name, path }, pick) => {
    const user = pick(editor.mentioning(name).filter((one) => one.path !== path));
    return [editor.move(path), user && editor.inNewFile(user)];
  },
  narrow: (editor, one, pick) => [editor.narrow(one.name), callOf(editor, one, pick)],
  'add twice': (editor, one, pick) => [
    editor.insertAfter(one, editor.copyOf(one)),
    editor.dialect.grammar === 'go' && pick([true, false])
      ? editor.inNewFile(one)
      : editor.append(one.path, editor.copyOf(one)),
  ],
  'rename a method': (editor, { path }, pick) => {
    const name = pick([...editor.textOf(path).matchAll(editor.dialect.method)])?.[1] ?? '';
    const users = editor.mentioning(name).filter(({ text }) => text.includes(`.${name}(`));
    return name ? [editor.rename(name), someUse(editor, users, pick)] : [undefined, undefined];
  },
};

const DECOYS: Record<string, Recipe> = {
  'keep an alias': (editor, { name, path }, pick) => {
    const alias = editor.dialect.alias(name, `${name}Renamed`);
    const renamed = editor
      .textOf(path)
      .replace(new RegExp(`(?<![."])${word(name).source}`, 'g'), '$&Renamed');
    const users = editor.mentioning(name).filter((one) => one.path !== path);
    return [editor.append(path, alias, renamed), someUse(editor, users, pick)];
  },
  'add an optional parameter': (editor, one, pick) => [
    editor.widen(one),
    callOf(editor, one, pick),
  ],
  shadow: (editor, { name, path }) => [
    editor.rename(name),
    editor.append(path, editor.dialect.shadow(name)),
  ],
  'mention in a comment': (editor, { name, path }) => [
    editor.rename(name),
    editor.append(path, editor.dialect.comment(name)),
  ],
  'take the name from another module': (editor, { name, path }) => {
    const isGo = editor.dialect.grammar === 'go';
    const twins = Object.keys(editor.files)
      .filter((one) => (isGo ? parentOf(one) === parentOf(path) && one !== 'go.mod' : one === path))
      .map((one) => [one.replace(/[^/]+$/, isGo ? 'twin/$&' : 'twin_$&'), editor.textOf(one)]);
    return [editor.rename(name), Object.fromEntries(twins)];
  },
  'rename on both sides': (editor, { name }, pick) => {
    const renamed = editor.rename(name);
    const use = Object.entries(useOf(editor, name, pick) ?? {});
    const fixed = use.map(([path, text]) => [path, text.replace(word(name), '$&Renamed')]);
    return [renamed, use.length > 0 ? { ...renamed, ...Object.fromEntries(fixed) } : undefined];
  },
  'add once, on both sides': (editor, one) => {
    const added = editor.insertAfter(one, editor.copyOf(one));
    const more = editor.append(one.path, editor.dialect.comment(one.name), added[one.path]);
    return [added, more];
  },
  'use a neighbour': (editor, { name, path }, pick) => {
    const neighbour = pick(editor.statements.filter((one) => one.path === path && one.name));
    return [editor.rename(name), neighbour && useOf(editor, neighbour.name, pick)];
  },
};

/** Undefined where git would stop. */
function merge(base: Texts, a: Edits, b: Edits, scratch: string): Edits | undefined {
  const merged = { ...a, ...b };
  const remaining = Object.keys({ ...base, ...a }).filter((path) => a[path] !== null);
  for (const [path, theirs] of Object.entries(b)) {
    const folder = parentOf(path);
    const stays = (paths: string[]): boolean => paths.some((one) => parentOf(one) === folder);
    if (a[path] === null || (stays(Object.keys(base)) && !stays(remaining))) return undefined;
    if (a[path] === undefined) continue;
    const versions = [a[path], base[path], theirs].map((text, index) => {
      writeFileSync(join(scratch, `${index}`), text ?? '');
      return `${index}`;
    });
    const git = spawnSync('git', ['merge-file', '-p', ...versions], {
      cwd: scratch,
      encoding: 'utf8',
    });
    if (git.status !== 0) return undefined;
    merged[path] = git.stdout;
  }
  return merged;
}

const TRIES = 60;

/** About `rounds` pairs for each recipe, all of which git merges. Some sides may not compile. */
export async function pairsOf(project: Project, rounds: number): Promise<Pair[]> {
  const editor = await Editor.open(project);
  const definitions = editor.statements.filter(({ name }) => name);
  const scratch = mkdtempSync(join(tmpdir(), 'runi-'));
  const pairs = new Map<string, Pair>();
  for (const [seed, [recipe, make]] of Object.entries({ ...BREAKING, ...DECOYS }).entries()) {
    const numbers = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: TRIES * rounds * 4 }).values();
    const pick: Pick = (choices) => choices[(numbers.next().value ?? 0) % choices.length];
    const wanted = pairs.size + rounds;
    for (let tries = 0; tries < TRIES * rounds && pairs.size < wanted; tries++) {
      const definition = pick(definitions);
      const [a, b] = definition ? make(editor, definition, pick) : [];
      const changes = Object.entries(a ?? {}).some(([path, text]) => text !== project.files[path]);
      const merged = a && b && changes && merge(project.files, a, b, scratch);
      if (merged) pairs.set(JSON.stringify([a, b]), { project, recipe, a, b, merged });
    }
  }
  rmSync(scratch, { recursive: true });
  return [...pairs.values()];
}
