/** Three-way merges of one text file each: from a list, from a repository's history, or made up. */
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { z } from 'zod';
import { RuniError } from '../../shared/errors.js';
import { LIMITS } from '../../shared/limits.js';
import { anyMerge, type MergeCase } from '../../test/support/merges.js';

/** Runs of lines that read "line N", as [first, count]. */
const textSchema = z.array(z.tuple([z.int(), z.int().min(0)])).transform((runs) => {
  const numbers = runs.flatMap(([first, length]) => Array.from({ length }, (_, at) => first + at));
  return numbers.map((number) => `line ${number}\n`).join('');
});
const caseSchema = z.object({ base: textSchema, ours: textSchema, theirs: textSchema });

export function casesFromFile(path: string): MergeCase[] {
  const lines = new TextDecoder().decode(readFileSync(path)).split('\n');
  return lines.flatMap((line, index) => {
    if (line.trim() === '') return [];
    try {
      return [caseSchema.parse(JSON.parse(line))];
    } catch {
      throw new RuniError(`Line ${index + 1} of ${path} is not a case: see docs/performance.md.`);
    }
  });
}

export function generatedCases(count: number): MergeCase[] {
  return fc.sample(anyMerge, { seed: 1, numRuns: count, unbiased: true });
}

/** The text files that both sides of a merge modified, newest merge first. It only reads. */
export function casesFromHistory(repository: string, limit: number): MergeCase[] {
  // latin1 carries any bytes through a string unchanged.
  const git = (...args: string[]): string =>
    spawnSync('git', ['-C', repository, ...args], { encoding: 'latin1', maxBuffer: 1 << 28 })
      .stdout;
  if (git('rev-parse', '--git-dir') === '') {
    throw new RuniError(`${repository} is not a git repository.`);
  }

  /** For each path that `commit` modified since `base`, its old and new blob. */
  function modified(base: string, commit: string): Map<string, string[]> {
    const raw = git('diff-tree', '-r', '--no-renames', '--diff-filter=M', base, commit);
    const rows = raw.matchAll(/^:100\d+ 100\d+ (\w+) (\w+) M\t(.+)$/gm);
    return new Map([...rows].map((row) => [row[3] as string, row.slice(1, 3)]));
  }

  const cases: MergeCase[] = [];
  const merges = git('rev-list', '--parents', '--min-parents=2', '--max-parents=2', 'HEAD');
  for (const [, left = '', right = ''] of merges.matchAll(/^\w+ (\w+) (\w+)$/gm)) {
    const fork = git('merge-base', left, right).trim();
    if (fork === '') continue;
    const onRight = modified(fork, right);
    for (const [path, blobs] of modified(fork, left)) {
      const rightBlob = onRight.get(path)?.[1];
      if (!rightBlob) continue;
      const texts = [...blobs, rightBlob].map((blob) => git('cat-file', 'blob', blob));
      const [base = '', ours = '', theirs = ''] = texts;
      if (texts.every(isGradable)) cases.push({ base, ours, theirs });
      if (cases.length === limit) return cases;
    }
  }
  return cases;
}

function isGradable(text: string): boolean {
  return text.length <= LIMITS.gradedFileBytes && !text.includes('\0');
}
