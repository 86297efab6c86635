import { mkdirSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { located, useClones } from '../../../test/support/watched.js';
import { PrivacyRules } from '../../privacy/rules.js';
import { TreeWatcher, WATCH_BUDGET } from './tree-watcher.js';

function overBudget() {
  const { repo, home } = useClones({ 'z/deep/a': 'a\n' });
  for (let index = 0; index < WATCH_BUDGET.worktree; index++) mkdirSync(repo.path(`d${index}`));
  const changed: string[] = [];
  const hints: (string[] | undefined)[] = [];
  const watcher = new TreeWatcher(
    repo.root,
    new PrivacyRules(located(repo), home),
    () => changed,
    (paths) => hints.push(paths),
  );
  onTestFinished(() => watcher.close());
  watcher.restart();
  return { watcher, changed, hints };
}

it('asks for a scan of a directory that it begins to follow, for saves that came first', async () => {
  const { watcher, changed, hints } = overBudget();
  await expect.poll(() => hints).toEqual([undefined]);
  changed.push('z/deep/a');
  watcher.follow();
  await expect.poll(() => hints).toEqual([undefined, ['z/deep']]);
});

it('follows work that began while it was still starting', async () => {
  const { watcher, changed } = overBudget();
  while (watcher.size === 0) await Promise.resolve();
  expect(watcher.overBudget).toBe(false);
  changed.push('z/deep/a');
  watcher.follow();
  await expect.poll(() => watcher.size).toBe(WATCH_BUDGET.worktree + 1);
});
