import { createHash } from 'node:crypto';
import type { ObjectFormat } from './config.js';

/** A file as a tree or the index has it. */
export interface Entry {
  mode: string;
  blob: string;
}

export type ObjectType = 'blob' | 'tree' | 'commit';

export interface GitObject {
  id: string;
  content: Buffer;
}

export const MODES = { file: '100644', executable: '100755', link: '120000', submodule: '160000' };

/** Undefined where there is nothing, or a directory. A submodule's `blob` is its commit. */
export function entryOf(mode: string | undefined, blob: string | undefined): Entry | undefined {
  return blob && mode?.startsWith('1') ? { mode, blob } : undefined;
}

export function isSameEntry(a: Entry | undefined, b: Entry | undefined): boolean {
  return a?.blob === b?.blob && a?.mode === b?.mode;
}

export function objectId(format: ObjectFormat, type: ObjectType, content: Buffer): string {
  return createHash(format).update(`${type} ${content.length}\0`).update(content).digest('hex');
}

const EMPTY_BLOBS = (['sha1', 'sha256'] as const).map((format) =>
  objectId(format, 'blob', Buffer.alloc(0)),
);

export function isEmptyBlob(blob: string): boolean {
  return EMPTY_BLOBS.includes(blob);
}

export function emptyTree(format: ObjectFormat): string {
  return objectId(format, 'tree', Buffer.alloc(0));
}

/** By path, what a tree has there. */
export type Entries = Map<string, Entry | undefined>;
