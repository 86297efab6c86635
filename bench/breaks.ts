/** How often `breaks` is a compiler's verdict. Usage: breaks [LANGUAGE | cost | history [REPOSITORY]] */
import { groupBy } from '../shared/collections.js';
import { RuniError } from '../shared/errors.js';
import type { Figure } from './report.js';
import { type LanguageName, projectsIn } from './support/breaks/corpus.js';
import { measureCost } from './support/breaks/cost.js';
import { replayHistory } from './support/breaks/history.js';
import { type Pair, pairsOf } from './support/breaks/pairs.js';
import { play } from './support/breaks/play.js';
import { type Judged, judge } from './support/breaks/verdicts.js';

const LANGUAGES: LanguageName[] = ['TypeScript', 'Python', 'Go'];
/** Pairs of each recipe in each project. */
const ROUNDS = 7;

function figuresOf(language: string, pairs: Judged[], warned: Map<Pair, boolean[]>): Figure[] {
  // In doubt against Runi: one daemon's warning is a false alarm, and a find takes both.
  const warnings = pairs.filter((pair) => warned.get(pair)?.some(Boolean));
  const isBreak = ({ errors }: Judged): boolean => errors.length > 0;
  const isFound = (pair: Pair): boolean => warned.get(pair)?.every(Boolean) ?? false;
  const isOfMember = ({ recipe }: Pair): boolean => recipe === 'rename a method';
  const isInNewFile = ({ b, project }: Pair): boolean =>
    Object.keys(b).every((path) => !(path in project.files));
  const breaks = pairs.filter(isBreak);
  const ofFiveKinds = breaks.filter((pair) => !isOfMember(pair));
  const share = (
    label: string,
    whole: Judged[],
    test: (pair: Judged) => boolean,
    least?: number,
  ): Figure => {
    const part = whole.filter(test).length;
    const value = (100 * part) / whole.length;
    const target = least ? { text: `at least ${least}%`, met: value >= least } : undefined;
    return { label: `${language}: ${label}, ${part} of ${whole.length}`, value, unit: '%', target };
  };
  for (const [recipe, wrong] of groupBy(
    pairs.filter((pair) => isBreak(pair) !== isFound(pair)),
    ({ recipe }) => recipe,
  )) {
    console.log(
      `${language}, ${recipe}: ${wrong.filter(isBreak).length} missed, ${wrong.filter((pair) => !isBreak(pair)).length} false`,
    );
  }
  return [
    share('pairs whose merge does not build', pairs, isBreak),
    share('breaks of the five kinds', breaks, (pair) => !isOfMember(pair)),
    share('precision', warnings, isBreak, 99),
    share('recall for the five kinds', ofFiveKinds, isFound, 90),
    share('the same where the use is in a new file', ofFiveKinds.filter(isInNewFile), isFound, 90),
    share('recall for renamed methods', breaks.filter(isOfMember), isFound),
  ];
}

export async function run([chosen, repository = '.']: string[]): Promise<Figure[]> {
  if (chosen === 'cost') return measureCost();
  if (chosen === 'history') return replayHistory(repository);
  const languages = LANGUAGES.filter((language) => language === (chosen ?? language));
  if (languages.length === 0)
    throw new RuniError(`Choose from: ${LANGUAGES.join(', ')}, cost, history.`);

  console.log('Constructed pairs: scripted edits to real code, judged by tsc, pyright and go vet.');
  const pairs: Judged[] = [];
  for (const project of languages.flatMap(projectsIn)) {
    pairs.push(...judge(project, await pairsOf(project, ROUNDS)));
  }
  const warned = await play(pairs);
  return [
    ...groupBy(
      pairs,
      ({ project }) => `${project.language}${project.isHeldOut ? ', held out' : ''}`,
    ),
  ].flatMap(([language, some]) => figuresOf(language, some, warned));
}
