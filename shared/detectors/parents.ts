/** Two new migrations after one parent. git merges them, and the tool that runs them finds two heads. */

import type { Grade } from '../overlap-kinds.js';
import type { Work } from '../work.js';
import type { Detector, Judgement } from './detector.js';

const SAME_PARENT: Grade = { kind: 'same-number', reason: 'same-parent' };

export const parents: Detector = {
  name: 'parents',
  keysOf: ({ change }) => change?.names?.follows?.map(({ key }) => key) ?? [],
  judge(a, b) {
    const oneHasBoth = a.work.files.has(b.file.path) || b.work.files.has(a.file.path);
    return oneHasBoth ? undefined : SAME_PARENT;
  },
};

/** After a rebase the other migration is in the work's own base, where no comparison meets it. */
export function parentsTaken({ files }: Work): Judgement[] {
  return [...files.values()].flatMap((file): Judgement[] => {
    const path = file.change?.names?.follows?.[0]?.takenBy;
    return path === undefined
      ? []
      : [{ detector: parents.name, files: [file, { path }], grade: SAME_PARENT }];
  });
}
