/** A habit that loses work is told once, and fails a check until it is mended. */

import { execFileSync } from 'node:child_process';
import { expect } from 'vitest';
import { check, hears } from '../support/forecast.js';
import type { LocalWorker } from '../support/in-process.js';

/** Told once, and the finding that fails the check. */
export async function toldOf(worker: LocalWorker, reason: string, words: string) {
  expect(await hears(worker)).toContain(words);
  expect(await hears(worker)).not.toContain(words);
  const { ok, findings } = await check(worker);
  expect(ok).toBe(false);
  const finding = findings.find((one) => one.reason === reason);
  expect(finding).toMatchObject({ blocking: true });
  return finding;
}

/** From another directory, with an unrelated change in the worktree that has to survive. */
export function mendDirty({ repo, machine }: LocalWorker, command: string): void {
  repo.write('unrelated.txt', 'kept');
  execFileSync('sh', ['-c', command], { cwd: machine.home, env: repo.env, stdio: 'pipe' });
  expect(repo.read('unrelated.txt')).toBe('kept');
}

export async function reasonsOf(worker: LocalWorker) {
  return (await check(worker)).findings
    .filter(({ blocking }) => blocking)
    .map(({ reason }) => reason);
}
