/** Marks the two halves of each rename, whichever of them a scan looked at. */
import { isDeepStrictEqual } from 'node:util';
import type { Change } from '../../../shared/presence.js';
import type { Readers } from '../../changes/readers.js';
import { marksOf, type RenameMarks, renamesOnDisk } from '../../changes/renames.js';
import type { Measurement } from './file-state.js';

export class Renames {
  private last = { question: '', marks: new Map<string, RenameMarks>() };

  constructor(private readonly readers: Readers) {}

  /** Those of `all` whose marks have to change, with the new ones. */
  async remarked<File extends Measurement>(
    all: ReadonlyMap<string, File>,
    base: string,
  ): Promise<Map<string, File>> {
    const changes = new Map<string, Change>();
    for (const [path, { change }] of all) if (change) changes.set(path, change);
    const marks = await this.marks(base, changes);
    const remarked = new Map<string, File>();
    for (const [path, file] of all) {
      const wanted = marks.get(path);
      if (!file.change || !(wanted || file.change.renamed || file.change.renamedFrom)) continue;
      const { renamed: _renamed, renamedTo: _to, renamedFrom: _from, ...bare } = file.change;
      const change = { ...bare, ...wanted };
      if (!isDeepStrictEqual(change, file.change)) remarked.set(path, { ...file, change });
    }
    return remarked;
  }

  private async marks(
    base: string,
    changes: ReadonlyMap<string, Change>,
  ): Promise<Map<string, RenameMarks>> {
    const halves = [...changes].filter(([, { kind }]) => kind !== 'modified');
    const kinds = new Set(halves.map(([, { kind }]) => kind));
    if (kinds.size < 2) return new Map();
    const question = JSON.stringify([base, halves.map(([path, { digest }]) => [path, digest])]);
    if (question !== this.last.question) {
      const renames = await renamesOnDisk(this.readers, base, changes);
      this.last = { question, marks: marksOf(renames, changes) };
    }
    return this.last.marks;
  }
}
