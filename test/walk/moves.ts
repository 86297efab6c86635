/** What people do with git. A move that git refuses, or that stops halfway, is taken back. */

import { existsSync } from 'node:fs';
import { basename, dirname, extname } from 'node:path';
import type { Chance } from '../simulation/chance.js';
import type { Checkout } from '../support/checkout.js';
import { idOf, lineOf, type Stage, textOf, type Worker } from './stage.js';

export interface Turn {
  stage: Stage;
  worker: Worker;
  /** Another worker, for the moves that take one. */
  other: Worker;
  chance: Chance;
}

export interface Move {
  weight: number;
  make(turn: Turn): void;
}

function tryGit(repo: Checkout, ...args: string[]): string | undefined {
  try {
    return repo.git(...args);
  } catch {
    return undefined;
  }
}

function filesOf(repo: Checkout): string[] {
  const listed = repo.git('ls-files', '--cached', '--others').split('\n');
  return listed.filter((path) => path && existsSync(repo.path(path)));
}

function commit({ worker, stage }: Turn, ...flags: string[]): void {
  worker.repo.git('add', '-A');
  tryGit(worker.repo, 'commit', '-q', '-m', `Change ${stage.serial++}`, ...flags);
}

function ownCommits({ repo }: Worker): number {
  return Number(repo.git('rev-list', '--count', '--first-parent', 'origin/main..HEAD'));
}

function push({ repo, branch }: Worker): void {
  repo.git('push', '-q', '--force', 'origin', branch);
}

function fetch({ repo }: Worker): void {
  repo.git('fetch', '-q', '--prune');
}

/** The other worker's branch. Between machines it has to be pushed and fetched. */
function reach({ worker, other }: Turn): string {
  if (worker.host && worker.host === other.host) return other.branch;
  push(other);
  fetch(worker);
  return `origin/${other.branch}`;
}

/** Commits what there is, and settles conflicting lines by taking one side's. */
function combine(turn: Turn, command: string, ...args: string[]): void {
  const { repo } = turn.worker;
  commit(turn);
  const side = turn.chance.pick(['ours', 'theirs']);
  if (tryGit(repo, command, '-X', side, ...args) === undefined) tryGit(repo, command, '--abort');
}

function startBranch({ worker, stage }: Turn, from: string): void {
  const old = worker.branch;
  worker.branch = `${worker.name}-${++stage.serial}`;
  worker.repo.git('reset', '-q', '--hard');
  worker.repo.git('clean', '-qfd');
  worker.repo.git('switch', '-q', '--no-track', '-c', worker.branch, from);
  worker.repo.git('branch', '-q', '-D', old);
  tryGit(worker.repo, 'push', '-q', 'origin', '--delete', old);
}

/** A pull request is merged. Its author mostly starts afresh, and sometimes goes on regardless. */
function land(turn: Turn, how: '--squash' | '--no-ff'): void {
  const { worker, stage, chance } = turn;
  commit(turn);
  push(worker);
  stage.server.git('fetch', '-q');
  const isMerged =
    tryGit(stage.server, 'merge', how, '-m', 'Merge', `origin/${worker.branch}`) !== undefined;
  if (isMerged) tryGit(stage.server, 'commit', '-q', '-m', `Squash ${stage.serial++}`);
  else stage.server.git('reset', '-q', '--hard');
  stage.server.git('push', '-q');
  if (!isMerged || chance.happens(0.25)) return;
  fetch(worker);
  startBranch(turn, 'origin/main');
}

function edit({ worker: { repo }, stage, chance }: Turn): void {
  const path = chance.pick(filesOf(repo));
  const lines = repo.read(path).split(/(?<=\n)/);
  const [removed, added] = chance.pick([
    [1, 1],
    [1, 1],
    [2, 1],
    [0, 1],
    [0, 2],
    [1, 0],
  ]);
  const fresh = Array.from({ length: added }, () => lineOf(`edit${stage.serial++}`));
  // Half of all edits are near the top, so that a short walk has conflicts too.
  const place = chance.below(chance.happens(0.5) ? 3 : lines.length);
  repo.write(path, lines.toSpliced(place, removed, ...fresh).join(''));
}

function add({ worker: { repo }, stage, chance }: Turn): void {
  const id = `n${stage.serial++}`;
  repo.write(`${dirname(chance.pick(filesOf(repo)))}/${id}.txt`, textOf(id));
}

function rename({ worker: { repo }, stage, chance }: Turn): void {
  const path = chance.pick(filesOf(repo));
  repo.git('add', '-A');
  if (chance.happens(0.6))
    repo.git(
      'mv',
      path,
      `${dirname(path)}/${idOf(basename(path))}-${stage.serial++}${extname(path)}`,
    );
  else repo.git('mv', dirname(path), `d${stage.serial++}x`);
}

function stash({ worker: { repo }, chance }: Turn): void {
  if (chance.happens(0.5)) repo.git('stash', '-q', '--include-untracked');
  else if (repo.git('status', '--porcelain') === '' && tryGit(repo, 'stash', 'pop') === undefined) {
    repo.git('reset', '-q', '--hard');
    tryGit(repo, 'stash', 'drop');
  }
}

function squash(turn: Turn): void {
  if (ownCommits(turn.worker) < 2) return;
  turn.worker.repo.git(
    'reset',
    '-q',
    '--soft',
    turn.worker.repo.git('merge-base', 'HEAD', 'origin/main'),
  );
  commit(turn);
}

export const MOVES: Record<string, Move> = {
  edit: { weight: 30, make: edit },
  add: { weight: 3, make: add },
  rename: { weight: 3, make: rename },
  stage: { weight: 3, make: ({ worker }) => worker.repo.git('add', '-A') },
  'restore the disk': {
    weight: 2,
    make: ({ worker }) => tryGit(worker.repo, 'restore', '--source=HEAD~', '--', '.'),
  },
  commit: { weight: 12, make: (turn) => commit(turn) },
  amend: { weight: 3, make: (turn) => ownCommits(turn.worker) > 0 && commit(turn, '--amend') },
  stash: { weight: 4, make: stash },
  reset: {
    weight: 3,
    make: ({ worker, chance }) =>
      worker.repo.git(
        'reset',
        '-q',
        chance.pick(['--hard', '--mixed', '--soft']),
        ownCommits(worker) > 0 ? 'HEAD~' : 'HEAD',
      ),
  },
  squash: { weight: 2, make: squash },
  rebase: { weight: 5, make: (turn) => combine(turn, 'rebase', 'origin/main') },
  'merge main': { weight: 2, make: (turn) => combine(turn, 'merge', '--no-edit', 'origin/main') },
  'merge another': { weight: 2, make: (turn) => combine(turn, 'merge', '--no-edit', reach(turn)) },
  'cherry-pick': { weight: 2, make: (turn) => combine(turn, 'cherry-pick', reach(turn)) },
  'branch from another': { weight: 3, make: (turn) => startBranch(turn, reach(turn)) },
  'branch from main': { weight: 2, make: (turn) => startBranch(turn, 'origin/main') },
  push: { weight: 6, make: ({ worker }) => push(worker) },
  fetch: { weight: 10, make: ({ worker }) => fetch(worker) },
  'land by squash': { weight: 2, make: (turn) => land(turn, '--squash') },
  'land by merge': { weight: 2, make: (turn) => land(turn, '--no-ff') },
};
