/** `runi config try auto`: when a turn ends, has its worktree tried with its target and with the user's other worktrees. */

import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { setPriority } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { DIST } from '../../shared/node/install.js';
import type { TrialAnswer } from '../../shared/trials.js';
import { importsFrom } from '../model/findings/names.js';
import type { Piece } from '../model/findings/piece.js';
import type { Engine } from './engine.js';
import { isOwn, type OwnPiece } from './forecast/own-piece.js';

/** The first is tried with the second, if there is one. */
interface Job {
  roots: string[];
  with: string[];
  /** Of the worktrees' disks, when it was planned. */
  disks: string;
}

function rootOf({ read }: OwnPiece): string {
  return read.tree?.root ?? '';
}

export class AutoTrials {
  private waiting: Job[] = [];
  private running: { job: Job; child: ChildProcess } | undefined;

  constructor(private readonly engine: Engine) {}

  async turnEnded(root: string): Promise<void> {
    const { trees, forecaster } = this.engine;
    const tree = trees.get(root);
    if (!tree || !this.isOn) return;
    await tree.worktree.refresh();
    const { pieces, tried, isUnlanded } = await forecaster.settledFindings(tree);
    const worktrees = pieces.filter(isOwn).filter((piece) => piece.checkout && isUnlanded(piece));
    const own = worktrees.find(({ checkout }) => checkout === tree.id);
    if (!own) {
      // Its work may have landed or been taken back, and the other side of a break is then left.
      const broken = tried.filter(({ result, isCurrent }) => result === 'breaks' && !isCurrent);
      const left = worktrees.filter((one) => broken.some(({ pieces }) => pieces.includes(one)));
      const roots = left
        .map(rootOf)
        .filter((one) => !this.waiting.some((job) => job.roots[0] === one));
      this.waiting.push(...roots.map((one) => this.jobOf(one)));
      return this.follow();
    }
    const others = worktrees.filter((piece) => piece !== own && piece.target === own.target);
    const isImporting = ({ work }: Piece): boolean =>
      importsFrom(own.work, work) || importsFrom(work, own.work);
    const [first, last] = [true, false].map((wanted) =>
      others.filter((one) => isImporting(one) === wanted).map((one) => this.jobOf(root, one)),
    );
    this.waiting = [
      ...(first ?? []),
      ...this.waiting.filter(({ roots }) => roots[0] !== root),
      this.jobOf(root),
      ...(last ?? []),
    ];
    this.follow();
  }

  /** Drops what a newer edit or the setting has made needless, and starts the next. */
  follow(): void {
    const isWanted = ({ roots, disks }: Job): boolean => this.isOn && disks === this.disksOf(roots);
    this.waiting = this.waiting.filter(isWanted);
    if (this.running && !isWanted(this.running.job)) this.running.child.kill();
    const next = this.running ? undefined : this.waiting.shift();
    if (next) this.run(next).catch(this.engine.problems.reportError);
  }

  stop(): void {
    this.waiting = [];
    this.running?.child.kill();
  }

  private get isOn(): boolean {
    return this.engine.preferences.settings.try === 'auto';
  }

  private jobOf(root: string, ...sides: OwnPiece[]): Job {
    const roots = [root, ...sides.map(rootOf)];
    return { roots, with: sides.map(({ key }) => key), disks: this.disksOf(roots) };
  }

  private disksOf(roots: string[]): string {
    return roots.map((root) => this.engine.trees.get(root)?.worktree.work?.snapshots[0]?.id).join();
  }

  private async run(job: Job): Promise<void> {
    const { user } = this.engine.world.files.home;
    const args = [
      join(DIST, 'cli.cjs'),
      'try',
      '--background',
      '--json',
      ...job.with.flatMap((key) => ['--with', key]),
    ];
    const env = { ...process.env, HOME: user, USERPROFILE: user };
    // It ends when its input does, and so with this daemon.
    const child = spawn(process.execPath, args, {
      cwd: job.roots[0],
      env,
      stdio: ['pipe', 'pipe', 'ignore'],
      windowsHide: true,
    });
    this.running = { job, child };
    try {
      if (child.pid) setPriority(child.pid, this.engine.world.processes.backgroundPriority);
      const [printed] = await Promise.all([text(child.stdout), once(child, 'close')]);
      const { result, problems }: Partial<TrialAnswer> = printed ? JSON.parse(printed) : {};
      const problem = result === 'unknown' ? problems?.at(-1) : undefined;
      if (problem)
        this.engine.problems.report({
          ...problem,
          message: `A trial in the background gave no verdict. ${problem.message}`,
        });
    } finally {
      this.running = undefined;
      this.follow();
    }
  }
}
