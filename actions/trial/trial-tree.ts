/** A trial's folder while it is in use: it takes in the sides' commits, checks one out, and runs commands there. */

import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Place, WorkCommit } from '../../shared/actions-api.js';
import { quoted } from '../../shared/text.js';
import type { Context } from '../context.js';
import { asRaw, type Git, gitIn, withAlternates } from '../git.js';
import { FROM_THE_DISK, type Merge, scratchCommit, treeWith, updatedTree } from '../trees.js';
import { checkOut, checkOutSubmodules, clean, untrackedIn } from './checkout.js';
import { runCommand, Undecided } from './command.js';
import type { Commands } from './commands.js';
import { copiedBySetup } from './copies.js';
import { trialEnvironment } from './environment.js';
import { type Folder, inFolder } from './folders.js';
import { namedFiles } from './named-files.js';
import {
  isDependency,
  outdatesCopies,
  outdatesDependencies,
  outdatesOutput,
  outdatesSetup,
} from './outdated.js';
import { redirectImports } from './python-imports.js';
import { openRepository } from './repository.js';

interface Preparation extends Omit<Commands, 'run'> {
  run?: string;
  isCold?: boolean;
  /** The commit or its work has failed, and what other commits have built since must not make it pass. */
  isRetry?: boolean;
}

export class TrialTree {
  constructor(
    private readonly context: Context,
    private readonly place: Place,
    private readonly folder: Folder,
    readonly git: Git,
    private readonly completed: ReadonlyMap<string, string>,
  ) {}

  /** A side's commit, without the daemon's stand-ins. */
  whole(commit: string): string {
    return this.completed.get(commit) ?? commit;
  }

  get root(): string {
    return this.folder.tree;
  }

  /** A merge's tree, if git stops only on what never blocks, as on lines added to a changelog. */
  async withRoutineSettled(merge: Merge): Promise<string | undefined> {
    const { git, place, root } = this;
    const { sortConflicts, storeSettled } = await import('../settle/conflicts.js');
    const { settled, open } = await sortConflicts(git, place.policy, merge, () => false);
    if (open.length > 0 || settled.some(({ how }) => how !== 'both-added')) return undefined;
    const from = { tree: merge.tree, index: join(root, '.git', 'index.settled') };
    return treeWith(git, from, await storeSettled(git, settled));
  }

  /** Dependencies are installed here. Linked from a worktree, a workspace's packages would lead back to it. */
  async prepare(
    commit: string,
    { setup, run, timeout, isCold, isRetry }: Preparation,
    log: string,
  ): Promise<void> {
    const { git, folder, root, context } = this;
    const { installed, copied, passed, setup: lastSetup } = folder.state;
    const isWhole = folder.state.isWhole && !isCold;
    folder.save({ isWhole: false, passed: undefined, usedAt: Date.now() });
    const changes = [
      ...(await checkOut(git, root, commit)),
      ...(await checkOutSubmodules(git, root, this.place.worktrees, context.env)),
    ];
    const named = namedFiles(root, { setup, run });
    const hasDependencies =
      isWhole &&
      setup === lastSetup &&
      !outdatesDependencies(changes, named.bySetup) &&
      !outdatesCopies(changes, copied);
    const isInstalled = hasDependencies && !outdatesSetup(changes, installed);
    const hasOutput =
      isInstalled &&
      !isRetry &&
      passed !== undefined &&
      passed === run &&
      !outdatesOutput(changes, named.byRun);
    if (!hasOutput)
      await clean(
        git,
        root,
        hasDependencies ? installed.filter((path) => isInstalled || isDependency(path)) : [],
      );
    if (isInstalled) return folder.save({ isWhole });
    if (setup !== undefined) {
      const { code, output } = await this.run(setup, timeout, log);
      const failure = new Undecided(`The setup ${quoted(setup)} failed.`, 'See its output.');
      if (code !== 0) throw Object.assign(failure, { output, log });
    }
    folder.save({
      isWhole: true,
      setup,
      installed: setup === undefined ? [] : await untrackedIn(git),
      copied: setup === undefined ? { files: [], folders: [] } : await copiedBySetup(git, root),
      measuredAt: 0,
    });
  }

  /** Lets the next run of `command` build on what is in the folder. */
  keepOutputOf(command: string): void {
    this.folder.save({ passed: command });
  }

  /** Whether the last command has run git. */
  get hasRunGit(): boolean {
    return existsSync(this.gitTrace);
  }

  private get gitTrace(): string {
    return join(this.folder.path, 'git-trace');
  }

  run(command: string, timeout: number, log: string): ReturnType<typeof runCommand> {
    const { context, folder, root, place } = this;
    rmSync(this.gitTrace, { force: true });
    const env = {
      GIT_TRACE: this.gitTrace,
      ...trialEnvironment(context.env, place.worktrees),
      ...redirectImports(join(folder.path, 'python'), root, place.worktrees),
    };
    return runCommand(command, { cwd: root, env, timeout, signal: context.signal }, log);
  }
}

/** The daemon soon drops a snapshot that has been superseded, and a trial may take long. */
async function copySnapshots(git: Git, tree: string, sides: WorkCommit[]): Promise<void> {
  const edited = sides.filter(({ commit, alone = commit, head }) => alone !== head);
  if (edited.length === 0) return;
  const input = edited.map(({ commit, alone = commit, head }) => `${alone}\n^${head}\n`).join('');
  const env = withAlternates(edited.flatMap(({ snapshots }) => snapshots ?? []));
  await git(
    [
      'pack-objects',
      '--revs',
      '--quiet',
      '--window=0',
      join(tree, '.git', 'objects', 'pack', 'pack'),
    ],
    { input, env },
  );
}

/** The commit of a side's own work, with its unstored files as `git add` would take them. */
async function withUnstored(
  { env }: Context,
  tree: string,
  { commit, alone = commit, head, root, unstored }: WorkCommit,
): Promise<string> {
  if (!root) return alone;
  const ofTrial = { GIT_DIR: join(tree, '.git'), GIT_WORK_TREE: root };
  const git: Git = (args, options) =>
    gitIn(root, env)(args, { ...options, env: { ...options?.env, ...ofTrial } });
  const from = { tree: alone, index: join(ofTrial.GIT_DIR, 'index.side') };
  const whole = await updatedTree(git, from, FROM_THE_DISK, unstored.map(asRaw));
  return scratchCommit(git, whole, [head]);
}

export function inTrialTree<Result>(
  context: Context,
  place: Place,
  sides: WorkCommit[],
  use: (tree: TrialTree) => Promise<Result>,
): Promise<Result> {
  const { commonDir, target } = place;
  return inFolder(context, commonDir, async (folder) => {
    const objects = [
      ...new Set([join(commonDir, 'objects'), ...sides.map((side) => side.objects)]),
    ];
    const git = await openRepository(
      folder.tree,
      { commonDir, objects, commit: target.commit },
      context.env,
    );
    await copySnapshots(git, folder.tree, sides);
    const completed = new Map<string, string>();
    for (const side of sides.filter(({ unstored }) => unstored.length > 0))
      completed.set(side.alone ?? side.commit, await withUnstored(context, folder.tree, side));
    const trial = new TrialTree(context, place, folder, git, completed);
    // A merge takes its attributes from the files.
    if (folder.state.usedAt === 0)
      await checkOut(git, folder.tree, trial.whole(sides[0]?.commit ?? target.commit));
    return use(trial);
  });
}
