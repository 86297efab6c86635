/** A worktree under watch, in the test's own process: real git, and no daemon. */

import { join } from 'node:path';
import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { type Located, locate } from '../../daemon/git/locate.js';
import { Cache } from '../../daemon/platform/cache.js';
import { systemClock } from '../../daemon/platform/clock.js';
import { Worktree } from '../../daemon/worktree/open.js';
import type { Scan } from '../../daemon/worktree/types.js';
import { homeOf } from '../../shared/node/home.js';
import { Checkout } from './checkout.js';
import { run, scratchEnvironment } from './run.js';
import { useWorldAsHome } from './use-world.js';

/** An origin and two clones. */
export function useClones(files?: Record<string, string>) {
  const world = useWorldAsHome();
  const env = scratchEnvironment(world.root);
  const origin = world.origin(files);
  const at = (name: string) => new Checkout(join(world.root, name), env);
  const clone = (name: string, ...options: string[]) => {
    at('.').git('clone', '-q', ...options, `file://${origin}`, name);
    return at(name);
  };
  return { home: homeOf(world.root), origin, at, clone, repo: clone('api'), mate: clone('mate') };
}

export function located(repo: Checkout): Located {
  const found = locate(repo.root);
  if (!found) throw new Error(`${repo.root} is no worktree.`);
  return found.checkout;
}

export async function watch(
  repo: Checkout,
  { base, system }: { base?: string; system?: NodeJS.Platform } = {},
) {
  const scans: Scan[] = [];
  const seen = {
    gone: 0,
    cloneChanged: 0,
    log: '',
    published: new Set<string>(),
  };
  const worktree = new Worktree({
    checkout: located(repo),
    clock: systemClock,
    cache: new Cache(),
    home: homeOf(repo.env.HOME),
    log: pino({}, { write: (line) => (seen.log += line) }),
    base,
    system,
    watchedSince: Date.now(),
    events: {
      scanned(scan) {
        scans.push(scan);
        for (const path of worktree.work?.files.keys() ?? []) seen.published.add(path);
      },
      gone: () => seen.gone++,
      cloneChanged: () => seen.cloneChanged++,
    },
    report: ({ message }) => (seen.log += message),
  });
  onTestFinished(() => worktree.close());
  await worktree.refresh();

  /** What the scans since the last call found. */
  const news = () => {
    const taken = scans.splice(0);
    const edits = taken.flatMap((scan) => scan.edits);
    return {
      edited: [...new Set(edits.map(({ path }) => path))].sort(),
      edits,
      departed: Object.fromEntries(taken.flatMap((scan) => [...scan.departed])),
      switched: taken.flatMap((scan) => scan.switched ?? []),
    };
  };

  /** Runs a shell command as an agent would: the watcher is live, and a whole scan follows. */
  const shell = async (command: string) => {
    await run('sh', ['-c', command], { cwd: repo.root, env: repo.env });
    await worktree.refresh();
    for (let due = worktree.settling(); due; due = worktree.settling()) await due;
    return news();
  };

  return {
    worktree,
    seen,
    news,
    shell,
    files: () => [...(worktree.work?.files.keys() ?? [])].sort(),
    change: (path: string) => worktree.work?.files.get(path)?.change,
  };
}
