/** Runs every detector on two pieces of work. */

import { ensure } from '../collections.js';
import { mirrored } from '../overlap-kinds.js';
import { type Work, type WorkFile, workWith } from '../work.js';
import { DETECTORS } from './all.js';
import type { Detector, Facts, Judgement } from './detector.js';
import { keysThatMeet, meetings } from './keys.js';

function judgeAll(detector: Detector, a: Work, b: Work, facts: Facts): Judgement[] {
  return meetings(a, b, detector).flatMap((files): Judgement[] => {
    let isUnanswered = false;
    const isSame: Facts['isSame'] = (mine, theirs) => {
      const answer = facts.isSame(mine, theirs);
      isUnanswered ||= answer === undefined;
      return answer;
    };
    const grade = detector.judge(
      { work: a, file: files[0] },
      { work: b, file: files[1] },
      { ...facts, isSame },
    );
    if (!grade) return [];
    const maybeSame = isUnanswered && grade.kind === 'conflict';
    return [{ detector: detector.name, files, grade: maybeSame ? { ...grade, maybeSame } : grade }];
  });
}

export function idOfJudgement({ detector, files }: Judgement): string {
  return [detector, files[0].path, files[1].path].join('\0');
}

export function turnedJudgement({ detector, files, grade }: Judgement): Judgement {
  return { detector, files: [files[1], files[0]], grade: mirrored(grade) };
}

/** At most one judgement for each detector and pair of files, with the side of `a` first. */
export function compareWork(a: Work, b: Work, facts: Facts): Judgement[] {
  return DETECTORS.flatMap((detector) => {
    const forwards = judgeAll(detector, a, b, facts);
    if (!detector.seeks) return forwards;
    const judged = new Set(forwards.map(idOfJudgement));
    const backwards = judgeAll(detector, b, a, facts).map(turnedJudgement);
    return [...forwards, ...backwards.filter((one) => !judged.has(idOfJudgement(one)))];
  });
}

/** What is wrong between work and its own base, which is the second side. */
export function compareWithBase({ files }: Work): Judgement[] {
  const judgements: Judgement[] = [];
  for (const { name, judgeWithBase } of DETECTORS) {
    for (const file of judgeWithBase ? files.values() : []) {
      for (const { path, grade } of judgeWithBase?.(file) ?? [])
        judgements.push({ detector: name, files: [file, { path }], grade });
    }
  }
  return judgements;
}

/** Each pair of files that some detector would judge, with that of `a` first. */
export function allMeetings(a: Work, b: Work): [WorkFile, WorkFile][] {
  return DETECTORS.flatMap((detector) => [
    ...meetings(a, b, detector),
    ...(detector.seeks ? meetings(b, a, detector) : []).map(([x, y]): [WorkFile, WorkFile] => [
      y,
      x,
    ]),
  ]);
}

const knownToMeet = new WeakMap<Work['files'], WeakMap<Work['files'], boolean>>();

/** Whether `allMeetings` has any. Most pairs have none, and each look asks about all of them again. */
export function doMeet(a: Work, b: Work): boolean {
  const seeksIn = (seeker: Work, other: Work, detector: Detector): boolean =>
    !keysThatMeet(seeker, other, detector).next().done;
  const known = ensure(knownToMeet, a.files, () => new WeakMap());
  return ensure(known, b.files, () =>
    DETECTORS.some((one) => seeksIn(a, b, one) || (one.seeks && seeksIn(b, a, one))),
  );
}

/** A detector also looks at the old name of a file that it judges, and at where imports lead. */
function partOf(work: Work, met: WorkFile[]): Work {
  const paths = new Set(met.flatMap(({ path, change }) => [path, change?.renamedFrom]));
  const files = [...work.files.values()];
  return workWith(
    work,
    files.filter(({ path, change }) => paths.has(path) || change?.names?.redirected),
  );
}

/** All of the two that their comparison depends on. */
export function partsThatMeet(a: Work, b: Work): [Work, Work] {
  const met = allMeetings(a, b);
  return [
    partOf(
      a,
      met.map(([file]) => file),
    ),
    partOf(
      b,
      met.map(([, file]) => file),
    ),
  ];
}
