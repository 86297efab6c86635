/** A small folder held in memory, to be written out many times. */
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export interface Folder {
  [name: string]: Buffer | Folder;
}

export function readFolder(root: string): Folder {
  const folder: Folder = {};
  for (const entry of readdirSync(root, { withFileTypes: true })) {
    const path = join(root, entry.name);
    folder[entry.name] = entry.isDirectory() ? readFolder(path) : readFileSync(path);
  }
  return folder;
}

export function writeFolder(root: string, folder: Folder): void {
  mkdirSync(root);
  for (const [name, content] of Object.entries(folder)) {
    if (Buffer.isBuffer(content)) writeFileSync(join(root, name), content);
    else writeFolder(join(root, name), content);
  }
}
