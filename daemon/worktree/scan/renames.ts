/** Marks the deletions that are one half of a rename, which git merges unlike other deletions. */
import type { Differ } from '../../git/diff.js';
import type { Entry } from '../../git/objects.js';
import { MAX_PATHSPECS } from '../../git/run.js';
import type { FileState } from './file-state.js';

export class Renames {
  private last = { question: '', answer: new Set<string>() };

  constructor(private readonly differ: Differ) {}

  async mark(states: Map<string, FileState>, base: string): Promise<void> {
    const deleted = new Map<string, FileState>();
    const added = new Map<string, Entry>();
    for (const [path, state] of states) {
      const change = state.unlanded?.change;
      if (change?.kind === 'deleted') deleted.set(path, state);
      else if (change?.kind === 'added' && change.digest && state.entry)
        added.set(path, state.entry);
    }
    if (deleted.size === 0) return;
    const addedBlobs = new Set([...added.values()].map(({ blob }) => blob));
    const isMoved = (path: string): boolean =>
      addedBlobs.has(deleted.get(path)?.change?.baseBlob ?? '');
    const similar = await this.similar(
      base,
      [...deleted.keys()].filter((path) => !isMoved(path)),
      added,
    );
    for (const [path, state] of deleted) {
      const renamed = isMoved(path) || similar.has(path) || undefined;
      const { unlanded } = state;
      if (!unlanded || unlanded.change.renamed === renamed) continue;
      states.set(path, {
        ...state,
        unlanded: { ...unlanded, change: { ...unlanded.change, renamed } },
      });
    }
  }

  /** Comparing by content takes quadratic time, so among many files only exact moves are found. */
  private async similar(
    base: string,
    deleted: string[],
    added: Map<string, Entry>,
  ): Promise<Set<string>> {
    if (deleted.length === 0 || deleted.length + added.size > MAX_PATHSPECS) return new Set();
    const question = JSON.stringify([base, deleted, [...added]]);
    if (question !== this.last.question) {
      this.last = { question, answer: await this.differ.renamed(base, deleted, added) };
    }
    return this.last.answer;
  }
}
