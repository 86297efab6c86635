/** A worktree's history, and the files whose stamps say that it has to be scanned again. */

import { type JjHead, readJjHeads } from '../../git/jj.js';
import type { CloneState } from '../../git/ref-reader.js';
import { type Refs, refNamesBehind } from '../../git/refs.js';
import { stampFiles } from '../../platform/stamp.js';
import { type History, type Position, readHistory, withOwnHistory } from '../../work/history.js';
import type { Readers } from '../../work/readers.js';
import { readTargets, type Targets } from '../../work/targets.js';
import { historyFiles } from '../watch/git-watcher.js';

const NO_JJ =
  "jj log fails or is not on the daemon's PATH, so work that jj keeps off the disk is unknown.";

export class HistoryWatch {
  private refs: Refs = new Map();
  targets: Targets | undefined;
  history: History | undefined;
  jjHeads: JjHead[] = [];
  /** Why some of the clone's work is out of sight, if it is. */
  jjProblem: string | undefined;
  files: string[];
  private stamp = '';

  constructor(
    private readonly readers: Readers,
    public chosenBase: string | undefined,
  ) {
    this.files = historyFiles(readers.checkout, []);
  }

  isCurrent(): boolean {
    return this.stamp === this.stampOf(this.files);
  }

  /** Returns a test of whether nothing has moved since this call. */
  mark(): () => boolean {
    const { files } = this;
    const stamp = this.stampOf(files);
    return () => stamp === this.stampOf(files);
  }

  /** `branches` are those besides the integration branch whose moves matter. */
  async take(position: Position, branches: string[]): Promise<History> {
    const known = this.history;
    const isSamePlace = known && known.head === position.head && known.branch === position.branch;

    const own = branches.concat(position.branch ?? [], known?.target ?? []);
    const isWatched = this.filesFor(own).every((file) => this.files.includes(file));
    const { checkout, refs } = this.readers;

    const readClone = (): Promise<CloneState> => {
      refs.check();
      return refs.read(checkout);
    };
    if (isSamePlace && isWatched && this.isCurrent()) {
      const now = await readClone();
      // The upstream can decide the target.
      const factsOf = ({ remote, objectsId, refs: all }: CloneState): string =>
        `${remote.id} ${objectsId} ${all.get(`refs/heads/${position.branch}`)?.upstream}`;
      if (factsOf(now) === factsOf(known.clone)) return known;
    }

    let files: string[];
    let stamp: string;
    let clone: CloneState;
    // The stamp has to be older than the reading, and the reading decides which files to stamp.
    do {
      files = this.filesFor(own);
      stamp = this.stampOf(files);
      clone = await readClone();
      this.refs = clone.refs;
    } while (this.filesFor(own).join() !== files.join());
    const jjHeads = await readJjHeads(checkout);
    this.jjHeads = jjHeads ?? this.jjHeads;
    this.jjProblem = jjHeads ? undefined : NO_JJ;
    const targets = await readTargets(this.readers, clone, this.chosenBase);
    const history = await readHistory(this.readers, { ...position, clone, targets });
    this.targets = targets;
    this.history = await withOwnHistory(this.readers, history);
    [this.files, this.stamp] = [files, stamp];
    return this.history;
  }

  /** While git is in the middle of something there is no history to read, only a stamp to keep. */
  hold(): void {
    this.stamp = this.stampOf(this.files);
  }

  private filesFor(own: string[]): string[] {
    const choices = new Set([this.chosenBase, undefined]);
    const names = [...choices].flatMap((choice) => refNamesBehind(this.refs, choice, own));
    return historyFiles(this.readers.checkout, [...new Set(names)]);
  }

  private stampOf(files: string[]): string {
    return `${this.chosenBase} ${stampFiles(files)}`;
  }
}
