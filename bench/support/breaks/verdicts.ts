/** What the compilers say of each pair. Their answers are kept, since they take most of the time. */
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Edits } from '../../../test/support/break-cases.js';
import { COMPILERS } from './compilers.js';
import { CACHE, type Project } from './corpus.js';
import type { Pair } from './pairs.js';

export interface Judged extends Pair {
  /** What the merge has and neither side alone. None if it builds. */
  errors: string[];
}

const BATCH = 60;

function errorsOf({ language, files }: Project, versions: Edits[]): string[][] {
  const folder = join(CACHE, 'verdicts');
  mkdirSync(folder, { recursive: true });
  const project = createHash('sha1').update(JSON.stringify(files));
  const fileOf = (edits: Edits): string =>
    join(folder, project.copy().update(JSON.stringify(edits)).digest('hex'));
  const unknown = versions.filter((edits) => !existsSync(fileOf(edits)));
  for (let start = 0; start < unknown.length; start += BATCH) {
    const batch = unknown.slice(start, start + BATCH);
    const answers = COMPILERS[language](files, batch);
    for (const [index, edits] of batch.entries()) {
      writeFileSync(fileOf(edits), JSON.stringify(answers[index]));
    }
  }
  return versions.map((edits) => JSON.parse(readFileSync(fileOf(edits), 'utf8')));
}

/** Leaves out a pair whose merge fails where a side fails alone. */
export function judge(project: Project, pairs: Pair[]): Judged[] {
  const old = new Set(errorsOf(project, [project.files]).flat());
  const newErrors = (versions: Edits[]): string[][] =>
    errorsOf(project, versions).map((errors) => errors.filter((error) => !old.has(error)));
  const passing = (some: Judged[], side: 'a' | 'b'): Judged[] => {
    const errors = newErrors(some.map((pair) => pair[side]));
    return some.filter((_, index) => errors[index]?.length === 0);
  };
  const merged = newErrors(pairs.map((pair) => pair.merged));
  const judged = pairs.map((pair, index) => ({ ...pair, errors: merged[index] ?? [] }));
  const failing = judged.filter(({ errors }) => errors.length > 0);
  return [
    ...judged.filter(({ errors }) => errors.length === 0),
    ...passing(passing(failing, 'b'), 'a'),
  ];
}
