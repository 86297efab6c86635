/** Two new migrations after one parent. git merges them, and the tool that runs them finds two heads. */

import type { Grade } from '../overlap-kinds.js';
import type { Detector } from './detector.js';

const SAME_PARENT: Grade = { kind: 'same-number', reason: 'same-parent' };

export const parents: Detector = {
  name: 'parents',
  keysOf: ({ change }) => change?.names?.follows?.map(({ key }) => key) ?? [],
  judge(a, b) {
    const oneHasBoth = a.work.files.has(b.file.path) || b.work.files.has(a.file.path);
    return oneHasBoth ? undefined : SAME_PARENT;
  },
  judgeWithBase({ change }) {
    const path = change?.names?.follows?.[0]?.takenBy;
    return path === undefined ? [] : [{ path, grade: SAME_PARENT }];
  },
};
