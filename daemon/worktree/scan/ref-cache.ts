/** A worktree's refs and history, read again only when the files behind them have changed. */

import { type History, type Position, readHistory } from '../../changes/history.js';
import type { Readers } from '../../changes/readers.js';
import { type JjHead, readJjHeads } from '../../git/jj.js';
import {
  findIntegration,
  type Integration,
  integrationRefNames,
  type Refs,
  readRefs,
} from '../../git/refs.js';
import { stampFiles } from '../../platform/stamp.js';
import { checkoutFiles, historyFiles } from '../watch/git-stamps.js';

const NO_JJ =
  "jj log fails or is not on the daemon's PATH, so work that jj keeps off the disk is unknown.";

export class RefCache {
  refs: Refs = new Map();
  integration: Integration | undefined;
  history: History | undefined;
  jjHeads: JjHead[] = [];
  /** Why some of the clone's work is out of sight, if it is. */
  jjProblem: string | undefined;
  files: string[];
  private stamp = '';
  private checkouts = '';

  constructor(
    private readonly readers: Readers,
    private chosenBase: string | undefined,
  ) {
    this.files = historyFiles(readers.checkout, []);
  }

  choose(base: string | undefined): void {
    this.chosenBase = base;
  }

  isCurrent(): boolean {
    return this.stamp === this.stampOf(this.files);
  }

  /** Whether a branch was checked out, or left, in another worktree of the clone. */
  haveSiblingsMoved(): boolean {
    return this.checkouts !== stampFiles(checkoutFiles(this.readers.checkout));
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
    const siblingsMatter = branches.length > 0 && this.haveSiblingsMoved();
    const own = [...(position.branch ? [position.branch] : []), ...branches].map(
      (name) => `refs/heads/${name}`,
    );
    const isWatched = this.filesFor(own).every((file) => this.files.includes(file));
    if (isSamePlace && isWatched && !siblingsMatter && this.isCurrent()) return known;

    const { checkout } = this.readers;
    this.checkouts = stampFiles(checkoutFiles(checkout));
    let files: string[];
    let stamp: string;
    // The stamp has to be older than the reading, and the reading decides which files to stamp.
    do {
      files = this.filesFor(own);
      stamp = this.stampOf(files);
      this.refs = await readRefs(checkout);
    } while (this.filesFor(own).join() !== files.join());
    const jjHeads = await readJjHeads(checkout);
    this.jjHeads = jjHeads ?? this.jjHeads;
    this.jjProblem = jjHeads ? undefined : NO_JJ;
    this.integration =
      findIntegration(this.refs, this.chosenBase) ?? findIntegration(this.refs, undefined);
    this.history = await readHistory(this.readers, position, this.integration, known);
    [this.files, this.stamp] = [files, stamp];
    return this.history;
  }

  /** While git is in the middle of something there is no history to read, only a stamp to keep. */
  hold(): void {
    this.stamp = this.stampOf(this.files);
  }

  private filesFor(own: string[]): string[] {
    const choices = new Set([this.chosenBase, undefined]);
    const names = [...choices].flatMap((choice) => integrationRefNames(this.refs, choice));
    return historyFiles(this.readers.checkout, [...new Set([...own, ...names])]);
  }

  private stampOf(files: string[]): string {
    return `${this.chosenBase} ${stampFiles(files)}`;
  }
}
