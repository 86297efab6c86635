/** Two sides' changes to one base, judged in one process with the real parsers. */

import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { FOLDER, SourceReader, type SourceTree } from '../../languages/index.js';
import { ensure } from '../../shared/collections.js';
import { compareWithBase, compareWork } from '../../shared/detectors/compare.js';
import { WITHOUT_GIT } from '../../shared/detectors/detector.js';
import type { BrokenName } from '../../shared/overlap-kinds.js';
import type { Change } from '../../shared/presence.js';
import type { Work } from '../../shared/work.js';

export type Texts = Record<string, string>;
/** `null` deletes a file. */
export type Edits = Record<string, string | null>;

export interface BreakCase {
  base: Texts;
  a: Edits;
  b: Edits;
}

export function locateWasm(file: string): string {
  const home = file.startsWith('web-') ? 'web-tree-sitter' : '@vscode/tree-sitter-wasm/wasm';
  return fileURLToPath(new URL(`../../node_modules/${home}/${file}`, import.meta.url));
}

const reader = new SourceReader(locateWasm);

const texts = new Map<string, string>();
const trees = new WeakMap<Texts, SourceTree>();

function blobOf(text: string | null | undefined): string | undefined {
  if (typeof text !== 'string') return undefined;
  const blob = createHash('sha1').update(text).digest('hex');
  texts.set(blob, text);
  return blob;
}

function treeOf(base: Texts, parent?: Texts): SourceTree {
  const folders = new Map<string, Map<string, string>>();
  for (const [path, text] of Object.entries(base)) {
    const segments = path.split('/');
    for (const [depth, name] of segments.entries()) {
      const listing = ensure(folders, segments.slice(0, depth).join('/'), () => new Map());
      listing.set(name, depth === segments.length - 1 ? blobOf(text) : FOLDER);
    }
  }
  return {
    list: async (folder) => folders.get(folder) ?? new Map(),
    read: async (blob) => texts.get(blob),
    earlier: async (commits) => (parent && commits === 1 ? treeOf(parent) : undefined),
    former: () => parent && treeOf(parent),
    search: async (words) =>
      Object.keys(base).filter((path) => words.some((word) => base[path]?.includes(word))),
  };
}

async function workOf(base: Texts, edits: Edits, symbols: Map<string, string>): Promise<Work> {
  const changes = Object.entries(edits).map(([path, text]) => ({
    path,
    before: blobOf(base[path]),
    after: blobOf(text),
  }));
  const facts = await reader.factsOf(
    ensure(trees, base, () => treeOf(base)),
    changes,
  );
  const files = changes.map(({ path, before, after }) => {
    const { names, meanings = [] } = facts.get(path) ?? {};
    for (const [key, { symbol }] of meanings) symbols.set(key, symbol);
    const change: Change = { kind: before ? 'modified' : 'added', names };
    if (!after) change.kind = 'deleted';
    return [path, { path, change }] as const;
  });
  return { base: undefined, files: new Map(files) };
}

export type Verdict = BrokenName & { symbol: string | undefined; paths: string[] };

export async function breaksIn({ base, a, b }: BreakCase): Promise<Verdict[]> {
  const symbols = new Map<string, string>();
  const works = [await workOf(base, a, symbols), await workOf(base, b, symbols)] as const;
  return compareWork(...works, WITHOUT_GIT).flatMap(({ files, grade }) =>
    (grade.broken ?? []).map((broken) => ({
      ...broken,
      symbol: symbols.get(broken.keys[0] ?? ''),
      paths: files.map(({ path }) => path),
    })),
  );
}

export function applied(base: Texts, edits: Edits): Texts {
  const entries = Object.entries({ ...base, ...edits });
  return Object.fromEntries(
    entries.filter((entry): entry is [string, string] => entry[1] !== null),
  );
}

/** The names that stay broken once `a` has landed and `b` is rebased onto it. */
export async function breaksAfterRebase({ base, a, b }: BreakCase): Promise<string[]> {
  const landed = applied(base, a);
  trees.set(landed, treeOf(landed, base));
  const symbols = new Map<string, string>();
  return compareWithBase(await workOf(landed, b, symbols)).flatMap(
    ({ grade: { broken = [] }, files }) =>
      broken.map(({ reason, keys }) => `${reason} ${symbols.get(keys[0] ?? '')} ${files[1].path}`),
  );
}

export interface LabelledCase extends BreakCase {
  id: string;
  lang: string;
  why: string;
  breaks: boolean;
  symbol?: string;
}

export function casesIn(fixture: string): LabelledCase[] {
  const text = readFileSync(new URL(`../fixtures/${fixture}`, import.meta.url), 'utf8');
  return text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

/** The second side's edits on top of the first's, as git merges them. */
export function rebased({ base, a, b }: BreakCase): Edits {
  const merged = Object.entries(b).map(([path, text]) => {
    const other = a[path];
    if (!text || !other) return [path, text];
    const folder = mkdtempSync(join(tmpdir(), 'runi-merge-'));
    const versions = Object.entries({ b: text, base: base[path] ?? '', a: other });
    for (const [name, content] of versions) writeFileSync(join(folder, name), content);
    const options = { cwd: folder, env: { PATH: process.env.PATH }, encoding: 'utf8' } as const;
    const result = execFileSync('git', ['merge-file', '-p', 'b', 'base', 'a'], options);
    rmSync(folder, { recursive: true });
    return [path, result];
  });
  return Object.fromEntries(merged);
}
