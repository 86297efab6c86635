/** Splits each commit of a repository by file into two sides, whose merge is the commit itself. */
import { execFileSync } from 'node:child_process';
import { coveredLanguageOf } from '../../../shared/names/languages.js';
import { breaksIn, type Edits, type Texts } from '../../../test/support/break-cases.js';
import type { Figure } from '../../report.js';

const MOST_COMMITS = 500;

function isRead(path: string): boolean {
  return (
    coveredLanguageOf(path) !== undefined || /(?:package|tsconfig.*)\.json$|go\.mod$/.test(path)
  );
}

export async function replayHistory(repository: string): Promise<Figure[]> {
  const git = (args: string[], input?: string): Buffer =>
    execFileSync('git', args, { cwd: repository, input, maxBuffer: 1 << 30 });
  const texts = new Map<string, string>();
  const filesAt = (commit: string): Texts => {
    const listing = git(['ls-tree', '-rz', commit]).toString();
    const entries = Array.from(
      listing.matchAll(/blob (\w+)\t([^\0]+)/g),
      ([, blob = '', path = '']) => ({ blob, path }),
    ).filter(({ path }) => isRead(path));
    const unread = [...new Set(entries.map(({ blob }) => blob))].filter((blob) => !texts.has(blob));
    let output = git(['cat-file', '--batch=%(objectsize)'], unread.join('\n'));
    for (const blob of unread) {
      const start = output.indexOf('\n') + 1;
      const end = start + Number(output.toString('latin1', 0, start));
      texts.set(blob, output.toString('utf8', start, end));
      output = output.subarray(end + 1);
    }
    return Object.fromEntries(entries.map(({ blob, path }) => [path, texts.get(blob) ?? '']));
  };

  const log = [
    'rev-list',
    '--reverse',
    '--min-parents=1',
    '--max-parents=1',
    `-${MOST_COMMITS}`,
    'HEAD',
  ];
  let [splits, warned] = [0, 0];
  for (const commit of git(log).toString().split('\n').filter(Boolean)) {
    const [base, after] = [filesAt(`${commit}^`), filesAt(commit)];
    const changed = Object.keys({ ...base, ...after })
      .filter((path) => base[path] !== after[path])
      .sort();
    const part = (test: (index: number) => boolean): Edits =>
      Object.fromEntries(
        changed.filter((_, index) => test(index)).map((path) => [path, after[path] ?? null]),
      );
    const ways = [
      (index: number) => index % 2 === 0,
      (index: number) => index * 2 < changed.length,
    ];
    for (const isFirst of changed.length > 1 ? ways : []) {
      const found = await breaksIn({ base, a: part(isFirst), b: part((index) => !isFirst(index)) });
      splits++;
      if (found.length > 0) warned++;
      for (const { reason, symbol, paths } of found)
        console.log(commit.slice(0, 7), reason, symbol, ...paths);
    }
  }
  const target = { text: 'none, if every commit builds', met: warned === 0 };
  return [{ label: 'Splits with a warning', value: warned, unit: `of ${splits}`, target }];
}
