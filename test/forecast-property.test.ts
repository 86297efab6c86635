import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Cache } from '../daemon/platform/cache.js';
import { Readers } from '../daemon/work/readers.js';
import { snapshotOf } from '../daemon/work/snapshot.js';
import { readChanges, readTreeDiff } from '../daemon/work/tree-diff.js';
import { gradeChanges } from '../shared/lines/grade.js';
import { anyMerge, anyMergeWithMovedMain } from './support/merges.js';
import { run } from './support/run.js';
import { located, useClones } from './support/watched.js';

const CASES = 1_000;

/** Each merge with the verdict of `git merge-tree`, and with Runi's grade from its own diff, both ways round. */
async function judge(arbitrary) {
  const merges = fc.sample(arbitrary, { seed: 1, numRuns: CASES, unbiased: true });
  const { repo, at } = useClones();
  const commit = (version) => {
    for (const [index, merge] of merges.entries()) {
      repo.write(`${index}`, Buffer.from(merge[version] ?? merge.base, 'latin1'));
    }
    repo.git('add', '-A');
    repo.git('commit', '-q', '--allow-empty', '-m', version);
    return repo.git('rev-parse', 'HEAD');
  };
  const [base, main, theirs] = ['base', 'main', 'theirs'].map(commit);
  repo.git('checkout', '-q', base);
  const ours = commit('ours');
  const readers = new Readers(located(repo), new Cache(), at('scratch').root);
  const changes = async (from, to) => {
    const diff = await readTreeDiff(readers, from, snapshotOf(to));
    return readChanges(readers, diff, diff.entries.keys());
  };
  const [mine, moved, other] = [
    await changes(base, ours),
    await changes(base, main),
    await changes(main, theirs),
  ];
  const args = ['merge-tree', '--write-tree', '--name-only', '--no-messages', ours, theirs];
  const { stdout } = await run('git', args, { cwd: repo.root, env: repo.env });
  const stopsOn = new Set(stdout.split('\n').slice(1));
  return merges.map((merge, index) => {
    const [a, b, baseDiff] = [mine, other, moved].map((side) => side.get(`${index}`));
    const { kind } = gradeChanges(a, b, baseDiff && { older: 0, hunks: baseDiff.hunks });
    expect(gradeChanges(b, a, baseDiff && { older: 1, hunks: baseDiff.hunks }).kind).toBe(kind);
    return { merge, kind, conflicts: stopsOn.has(`${index}`) };
  });
}

const isAllClear = ({ kind }) => kind === 'apart' || kind === 'identical';

it.each([
  ['one base', anyMerge, 0.99],
  ['different bases', anyMergeWithMovedMain, 0.97],
])('never calls a conflict apart on %s, and seldom cries wolf', async (_, arbitrary, precision) => {
  const results = await judge(arbitrary);
  const clear = results.filter(isAllClear);
  const foretold = results.filter(({ kind }) => kind === 'conflict');
  const right = foretold.filter(({ conflicts }) => conflicts);
  expect(clear.filter(({ conflicts }) => conflicts)).toEqual([]);
  expect(Math.min(clear.length, foretold.length)).toBeGreaterThan(CASES / 8);
  expect(right.length / foretold.length).toBeGreaterThan(precision);
});
