/** What people do with git. A move that git refuses, or that stops halfway, is taken back. */

import { chmodSync, lstatSync, rmSync, symlinkSync } from 'node:fs';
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

const FEWEST_FILES = 4;

function tryGit(repo: Checkout, ...args: string[]): string | undefined {
  try {
    return repo.git(...args);
  } catch {
    return undefined;
  }
}

function isPlainFile(path: string): boolean {
  try {
    return lstatSync(path).isFile();
  } catch {
    return false;
  }
}

function filesOf(repo: Checkout): string[] {
  const listed = repo.git('ls-files', '--cached', '--others').split('\n');
  const isFile = (path: string) => isPlainFile(repo.path(path));
  return [...new Set(listed)].filter(isFile);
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
  if (tryGit(repo, command, '-X', side, ...args) !== undefined) return;
  // git cannot abort while a file stands where a directory was.
  repo.git('reset', '-q', '--hard');
  tryGit(repo, command, '--abort');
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

function takeBack(repo: Checkout, commit: string): void {
  // git 2.39 can abort where a directory has moved and a file is in the way, and leaves its lock.
  rmSync(repo.path('.git/index.lock'), { force: true });
  tryGit(repo, 'cherry-pick', '--quit');
  repo.git('reset', '-q', '--hard', commit);
}

/** A pull request is merged. Its author mostly starts afresh, and sometimes goes on regardless. */
function land(turn: Turn, merge: (branch: string) => string[]): void {
  const { worker, stage, chance } = turn;
  commit(turn);
  push(worker);
  stage.server.git('fetch', '-q');
  const before = stage.server.git('rev-parse', 'HEAD');
  const isMerged = tryGit(stage.server, ...merge(`origin/${worker.branch}`)) !== undefined;
  if (isMerged) tryGit(stage.server, 'commit', '-q', '-m', `Squash ${stage.serial++}`);
  else takeBack(stage.server, before);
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

/** Another worker may add the same name, with the same content or not. */
function addCommonName({ worker: { repo }, stage, chance }: Turn): void {
  const id = `n${chance.pick([9001, 9002])}`;
  if (repo.git('ls-files', '--cached', '--others').includes(id)) return;
  const content = chance.pick(['', textOf(id), textOf(id), textOf(`n${stage.serial++}`)]);
  repo.write(`common/${id}.txt`, content);
}

/** Takes a file away, and has `put` fill its place. Enough are left to go on with. */
function replace({ worker: { repo }, chance }: Turn, put?: (path: string) => void): void {
  const files = filesOf(repo);
  if (files.length <= FEWEST_FILES) return;
  const path = chance.pick(files);
  rmSync(repo.path(path));
  put?.(path);
}

function changeType(turn: Turn): void {
  const { worker, stage, chance } = turn;
  const id = `n${stage.serial++}`;
  replace(
    turn,
    chance.pick([
      (path: string) => symlinkSync(id, worker.repo.path(path)),
      (path: string) => worker.repo.write(`${path}/${id}.txt`, textOf(id)),
      (path: string) => worker.repo.write(path, `\0${id}\n`),
    ]),
  );
}

function changeMode({ worker: { repo }, chance }: Turn): void {
  const file = repo.path(chance.pick(filesOf(repo)));
  chmodSync(file, lstatSync(file).mode ^ 0o111);
}

function renameBranch({ worker, stage }: Turn): void {
  const old = worker.branch;
  worker.branch = `${worker.name}-${++stage.serial}`;
  worker.repo.git('branch', '-m', worker.branch);
  tryGit(worker.repo, 'push', '-q', 'origin', '--delete', old);
}

/** Takes the last commit of main back, by a new commit or by a force-push. */
function undoOnMain({ stage: { server } }: Turn, how: 'revert' | 'reset'): void {
  if (tryGit(server, 'rev-parse', '--verify', 'HEAD~') === undefined) return;
  if (how === 'reset') server.git('reset', '-q', '--hard', 'HEAD~');
  else if (tryGit(server, 'revert', '--no-edit', '-m', '1', 'HEAD') === undefined)
    takeBack(server, 'HEAD');
  server.git('push', '-q', '--force');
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
  'add a common name': { weight: 2, make: addCommonName },
  delete: { weight: 2, make: (turn) => replace(turn) },
  'change a type': { weight: 2, make: changeType },
  'change a mode': { weight: 2, make: changeMode },
  rename: { weight: 3, make: rename },
  "take main's file": {
    weight: 2,
    make: ({ worker: { repo }, chance }) =>
      tryGit(repo, 'checkout', 'origin/main', '--', chance.pick(filesOf(repo))),
  },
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
  'rename the branch': { weight: 1, make: renameBranch },
  push: { weight: 6, make: ({ worker }) => push(worker) },
  fetch: { weight: 10, make: ({ worker }) => fetch(worker) },
  'land by squash': { weight: 3, make: (turn) => land(turn, (one) => ['merge', '--squash', one]) },
  'land by merge': {
    weight: 2,
    make: (turn) => land(turn, (one) => ['merge', '--no-ff', '-m', 'Merge', one]),
  },
  'land by rebase': {
    weight: 2,
    make: (turn) => land(turn, (one) => ['cherry-pick', '--no-merges', `HEAD..${one}`]),
  },
  'revert on main': { weight: 2, make: (turn) => undoOnMain(turn, 'revert') },
  'force-push main': { weight: 1, make: (turn) => undoOnMain(turn, 'reset') },
};
