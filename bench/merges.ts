/** How often the forecast is git's verdict. Usage: merges [CASES.jsonl | REPOSITORY] */
import { existsSync, statSync } from 'node:fs';
import { RuniError } from '../shared/errors.js';
import type { OverlapStatus } from '../shared/status.js';
import type { MergeCase } from '../test/support/merges.js';
import type { Figure } from './report.js';
import { casesFromFile, casesFromHistory, generatedCases } from './support/merge-cases.js';
import { play, type Verdicts } from './support/merge-play.js';
import { withMovedMain } from './support/moved-main.js';

const GENERATED = 400;
const MOST_FROM_HISTORY = 2_000;

/** One daemon's grade of one file, and whether git stops on that file. */
interface Answer {
  grade: OverlapStatus | undefined;
  conflicts: boolean;
}

function load(source: string | undefined): MergeCase[] {
  if (source === undefined) {
    console.log('Seeded, generated cases. For real ones, name a .jsonl file or a repository.');
    return generatedCases(GENERATED);
  }
  if (!existsSync(source)) throw new RuniError(`There is nothing at ${source}.`);
  const cases = statSync(source).isDirectory()
    ? casesFromHistory(source, MOST_FROM_HISTORY)
    : casesFromFile(source);
  if (cases.length === 0) throw new RuniError(`${source} has no file that two sides modified.`);
  return cases;
}

function answersOf(verdicts: Verdicts[]): Answer[] {
  return verdicts.flatMap(({ runi, conflicts }) => runi.map((grade) => ({ grade, conflicts })));
}

function percent(part: unknown[], whole: unknown[]): number {
  return (100 * part.length) / whole.length;
}

function accuracy(title: string, answers: Answer[], floor: number): Figure[] {
  const real = answers.filter(({ conflicts }) => conflicts);
  const foretold = answers.filter(({ grade }) => grade?.kind === 'conflict');
  const right = foretold.filter(({ conflicts }) => conflicts);
  const figure = (name: string, value: number, sameFile: number): Figure => ({
    label: `${title}: ${name}`,
    value,
    unit: '%',
    baseline: { label: 'calling every shared file a conflict', value: sameFile, unit: '%' },
    target: { text: `at least ${floor}%`, met: value >= floor },
  });
  return [
    figure('precision', percent(right, foretold), percent(real, answers)),
    figure('recall', percent(right, real), percent(real, real)),
  ];
}

function isAllClear(grade: OverlapStatus | undefined): boolean {
  return grade?.kind === 'apart' || grade?.kind === 'identical';
}

function falseAlarmsIn({ runi, conflicts }: Verdicts): Verdicts['runi'] {
  return conflicts ? [] : runi.filter((grade) => grade?.kind === 'conflict');
}

function figuresOf(title: string, verdicts: Verdicts[], floor: number): Figure[] {
  const count = (label: string, test: (all: Verdicts) => boolean): Figure => ({
    label: `${title}: ${label}`,
    value: verdicts.filter(test).length,
    unit: `of ${verdicts.length} files`,
  });
  return [
    count('conflicts in git merge', (all) => all.conflicts),
    ...accuracy(`${title}, against git merge`, answersOf(verdicts), floor),
    count('conflicts ever called apart or identical', (all) => {
      return all.conflicts && [...all.runi, all.beforeFetch].some(isAllClear);
    }),
    count('clean merges called a conflict', (all) => falseAlarmsIn(all).length > 0),
    // So many files at once pass the limit on asking a teammate whether a change is the same.
    count('those only with "It may be the same change"', (all) => {
      const alarms = falseAlarmsIn(all);
      return alarms.length > 0 && alarms.every((grade) => grade?.maybeSame);
    }),
    count('told to rebase first', (all) => all.runi[1]?.reason === 'rebase-first'),
  ];
}

export async function run([source]: string[]): Promise<Figure[]> {
  const cases = load(source);
  return [
    ...figuresOf('One base', await play(cases), 99),
    ...figuresOf('Main moved', await play(withMovedMain(cases)), 97),
  ];
}
