import { mkdirSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { located, useClones } from '../../../test/support/watched.js';
import { PrivacyRules } from '../../privacy/rules.js';
import { TreeWatcher, WATCH_BUDGET } from './tree-watcher.js';

function overBudget() {
  const { repo, home } = useClones({ 'z/deep/a': 'a\n' });
  for (let index = 0; index < WATCH_BUDGET.worktree; index++) mkdirSync(repo.path(`d${index}`));

  const hints: (string[] | undefined)[] = [];
  const checkout = located(repo);
  const privacy = new PrivacyRules(checkout, home);
  const watcher = new TreeWatcher({ checkout, privacy }, (paths) => hints.push(paths));
  onTestFinished(() => watcher.close());
  watcher.restart();
  return { watcher, hints };
}

it('asks for a scan of a directory that it begins to follow, for saves that came first', async () => {
  const { watcher, hints } = overBudget();
  await expect.poll(() => hints).toEqual([undefined]);
  watcher.follow(['z/deep/a']);
  await expect.poll(() => hints).toEqual([undefined, ['z/deep']]);
});

it('follows work that began while it was still starting', async () => {
  const { watcher } = overBudget();
  while (watcher.size === 0) await Promise.resolve();
  expect(watcher.overBudget).toBe(false);
  watcher.follow(['z/deep/a']);
  await expect.poll(() => watcher.size).toBe(WATCH_BUDGET.worktree + 1);
});
