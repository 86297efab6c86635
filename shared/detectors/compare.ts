/** Runs every detector on two pieces of work. */
import { type Grade, mirrored } from '../overlap-kinds.js';
import type { Work, WorkFile } from '../work.js';
import { DETECTORS } from './all.js';
import type { Detector, Facts } from './detector.js';
import { meetings } from './keys.js';

export interface Judgement {
  detector: string;
  files: [WorkFile, WorkFile];
  grade: Grade;
}

function judgeAll(detector: Detector, a: Work, b: Work, facts: Facts): Judgement[] {
  return meetings(a, b, detector).flatMap((files) => {
    const grade = detector.judge({ work: a, file: files[0] }, { work: b, file: files[1] }, facts);
    return grade ? [{ detector: detector.name, files, grade }] : [];
  });
}

function turned({ detector, files, grade }: Judgement): Judgement {
  return { detector, files: [files[1], files[0]], grade: mirrored(grade) };
}

/** At most one judgement for each detector and pair of files, with the side of `a` first. */
export function compareWork(a: Work, b: Work, facts: Facts): Judgement[] {
  return DETECTORS.flatMap((detector) => {
    const forwards = judgeAll(detector, a, b, facts);
    if (!detector.seeks) return forwards;
    const pathsOf = ({ files }: Judgement): string => `${files[0].path}\0${files[1].path}`;
    const judged = new Set(forwards.map(pathsOf));
    const backwards = judgeAll(detector, b, a, facts).map(turned);
    return [...forwards, ...backwards.filter((one) => !judged.has(pathsOf(one)))];
  });
}
