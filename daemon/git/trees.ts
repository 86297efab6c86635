/** git's tree objects, which Runi writes itself, since git would need an index of every file. */

import { groupBy, sortedBy } from '../../shared/collections.js';
import { type Entry, emptyTree, type GitObject } from './objects.js';
import { GitFailure, runGit } from './run.js';
import type { ObjectStore } from './store.js';

export const TREE_MODE = '40000';

/** By name, with one character for each byte, so that a name in any encoding is kept. */
export type TreeItems = ReadonlyMap<string, Entry>;

/** Each item is `MODE NAME\0` and an id of `idLength` digits, in bytes. */
export function parseTree(content: Buffer, idLength: number): TreeItems {
  const items = new Map<string, Entry>();
  for (let start = 0; start < content.length; ) {
    const [space, zero] = [content.indexOf(' ', start), content.indexOf(0, start)];
    const mode = content.toString('latin1', start, space);
    start = zero + 1 + idLength / 2;
    const blob = content.toString('hex', zero + 1, start);
    items.set(content.toString('latin1', space + 1, zero), { mode, blob });
  }
  return items;
}

function encodeTree(items: TreeItems): Buffer {
  const orderOf = ([name, { mode }]: [string, Entry]): string =>
    mode === TREE_MODE ? `${name}/` : name;
  const records = sortedBy(items, orderOf).map(([name, { mode, blob }]) => {
    return `${mode} ${name}\0${Buffer.from(blob, 'hex').toString('latin1')}`;
  });
  return Buffer.from(records.join(''), 'latin1');
}

/** A path with its new entry, or with none if it is deleted. */
export type FileEdit = [path: string, entry: Entry | undefined];

interface Source {
  id: string;
  read(tree: string): Promise<TreeItems>;
}

/** The id of a tree that is `source`, or else an empty one, with `edits` made. */
export async function writeTree(
  store: ObjectStore,
  edits: FileEdit[],
  source?: Source,
): Promise<string> {
  const format = await store.open();
  const write = async (id: string | undefined, inside: FileEdit[]): Promise<string> => {
    const items = new Map(id === undefined ? [] : await source?.read(id));
    const files = inside.filter(([path]) => !path.includes('/'));
    const deeper = inside.filter(([path]) => path.includes('/'));
    for (const [name] of files) if (items.get(name)?.mode !== TREE_MODE) items.delete(name);
    const folders = groupBy(deeper, ([path]) => path.slice(0, path.indexOf('/')));
    const writeFolder = async ([name, below]: [string, FileEdit[]]): Promise<void> => {
      const old = items.get(name);
      const relative = below.map(([path, entry]): FileEdit => [path.slice(name.length + 1), entry]);
      const blob = await write(old?.mode === TREE_MODE ? old.blob : undefined, relative);
      if (blob === emptyTree(format)) items.delete(name);
      else items.set(name, { mode: TREE_MODE, blob });
    };
    await Promise.all(Array.from(folders, writeFolder));
    for (const [name, entry] of files) if (entry) items.set(name, entry);
    return store.put(format, 'tree', encodeTree(items));
  };
  const inBytes = (path: string): string => Buffer.from(path).toString('latin1');
  const spelled = edits.map(([path, entry]): FileEdit => [inBytes(path), entry]);
  return write(source?.id, spelled);
}

/** The objects that `names` stand for, in their order. It fails if the clone lacks one. */
export async function readObjects(store: ObjectStore, names: string[]): Promise<GitObject[]> {
  const input = names.map((name) => `${name}\n`).join('');
  let { stdout: rest } = await runGit(store, ['cat-file', '--batch'], { input });
  return names.map((name) => {
    const start = rest.indexOf('\n') + 1;
    const [, id, size] = /^(\w+) \w+ (\d+)\n/.exec(rest.toString('latin1', 0, start)) ?? [];
    if (id === undefined) throw new GitFailure(`The clone in ${store.root} lacks ${name}.`);
    const content = rest.subarray(start, start + Number(size));
    rest = rest.subarray(start + content.length + 1);
    return { id, content };
  });
}
