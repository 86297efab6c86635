/** One worktree's answer on every surface, for the tests that an all-clear is earned. */

import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { checkText } from '../../mcp/forecast-text.js';
import { withoutOverlaps } from '../../shared/status-words.js';
import { Checkout } from './checkout.js';
import { FaultyGit } from './faulty-git.js';
import { outsider } from './forecast.js';
import { type LocalWorker, useLocalWorld } from './in-process.js';
import type { World } from './world.js';

/** A faulty git for the daemons in the test's own process. */
export function useFaultyGit({ root }: World): FaultyGit {
  const git = new FaultyGit(join(root, 'faulty-git'));
  vi.stubEnv('PATH', git.path);
  onTestFinished(() => git.heal());
  return git;
}

/** The app draws `status` and `plan`, and the MCP tools word `status` and `check`. */
export async function answersOf({ machine, repo, session }: LocalWorker) {
  const cwd = repo.root;
  const check = await machine.call('check', { cwd });
  const status = await machine.call('status', { cwd, cached: true });
  const plan = await machine.call('plan', { cwd, cached: true });
  const prompt = await session.prompt();
  const step = plan.order.find(
    ({ own, branch }) => own && branch === repo.git('branch', '--show-current'),
  );
  const allClearIn = Object.entries({
    check: check.ok,
    status: status.overlaps.length === 0 && withoutOverlaps(status) === 'clear',
    plan: step?.clean ?? plan.problems.length === 0,
    mcp: checkText(check).includes('No conflicts.'),
    prompt: prompt.includes('CLEARED'),
  }).flatMap(([surface, isClear]) => (isClear ? surface : []));
  const problems = check.problems.map(({ message, fix }) => `${message} ${fix}`).join('\n');
  return { check, status, plan, prompt, problems, allClearIn };
}

/** A session on the branch `mine`, and a clone without Runi that can land changes on main. */
export async function useBranchAndMain(files?: Record<string, string>, ...cloneOptions: string[]) {
  const local = useLocalWorld(files);
  const server = outsider(local.world, local.origin);
  server.git('--git-dir', local.origin, 'config', 'uploadpack.allowFilter', 'true');
  const machine = local.machine('ana');
  server.git('clone', '-q', ...cloneOptions, `file://${local.origin}`, join(machine.home, 'api'));
  const repo = new Checkout(join(machine.home, 'api'), machine.env);
  repo.git('switch', '-q', '-c', 'mine');
  await machine.call('track', { cwd: repo.root });
  const land = (change: (server: Checkout) => void) => {
    change(server);
    server.commit();
    server.git('push', '-q');
    repo.git('fetch', '-q');
  };
  const ana = { machine, repo, session: await machine.session(repo) };
  return { ...local, server, ana, repo, land };
}
