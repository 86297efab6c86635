/** What a kind of finding has to provide. Detectors are pure, and `all.ts` lists them. */

import type { BaseDiff } from '../lines/grade.js';
import { type IsSame, isSameHash } from '../lines/hunks.js';
import type { Grade } from '../overlap-kinds.js';
import type { Work, WorkFile } from '../work.js';

export interface FileInWork {
  work: Work;
  file: WorkFile;
}

/** What only git knows. An answer is undefined where the reader's clone cannot give it. */
export interface Facts {
  /** What happened to a file between the bases of two pieces of work. */
  baseDiff(a: FileInWork, b: FileInWork): BaseDiff | undefined;
  /** What the integration branch has changed since the base of some work, without lines. */
  landedSince(work: Work): Work | undefined;
  isSame: IsSame;
}

export const WITHOUT_GIT: Facts = {
  baseDiff: () => undefined,
  landedSince: () => undefined,
  isSame: isSameHash,
};

export interface Detector {
  /** Part of a finding's id, so two detectors can each have a finding on one pair of files. */
  name: string;
  /** The keys under which a file is found. */
  keysOf(file: WorkFile): string[];
  /**
   * For a relation that has a direction, such as a use and a removal: the keys that a file looks
   * for. `judge` then gets the file that sought first. Without it, equal keys meet.
   */
  seeks?(file: WorkFile): string[];
  /** Called once for two files of different work that meet, however many keys they share. */
  judge(a: FileInWork, b: FileInWork, facts: Facts): Grade | undefined;
  /** After a rebase the other file is in the work's own base, where no comparison meets it. */
  judgeWithBase?(file: WorkFile): { path: string; grade: Grade }[];
}

export interface Judgement {
  detector: string;
  files: [WorkFile, WorkFile];
  grade: Grade;
}
