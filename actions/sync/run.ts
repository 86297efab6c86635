/** One run of a sync, from its lock to its answer. */

import { join } from 'node:path';
import type { SyncSides } from '../../shared/actions-api.js';
import { messageOf, problemOf, RuniError } from '../../shared/errors.js';
import { LIMITS } from '../../shared/limits.js';
import type { SyncAnswer, SyncMethod } from '../../shared/syncs.js';
import { counted, quoted, shortId } from '../../shared/text.js';
import type { TrialAnswer } from '../../shared/trials.js';
import type { Context } from '../context.js';
import { takeLock } from '../lock.js';
import { diffTrees } from '../trees.js';
import { saveAlsoOwn } from './also-own.js';
import { requireNotOlder } from './borrow.js';
import { requireAtRest, type SyncedCheckout, type Taken, takeSnapshot } from './checkout.js';
import { withMergedStages } from './clean-lines.js';
import type { Setting } from './combine.js';
import { removeOwnLock } from './index-lock.js';
import { type Journal, journalIn } from './journal.js';
import { listUntracked, unstageUntracked } from './left-out.js';
import { markersAllowed } from './markers.js';
import { markUnderWay, move } from './move.js';
import { Obstacle, requireRoom } from './obstacles.js';
import { findOnto, type Prepared, prepare } from './prepare.js';
import { replay } from './replay.js';
import {
  conflictsOf,
  notesOnConflicts,
  notesOnEditing,
  notesOnLoan,
  notesOnMove,
  notesOnOnto,
  notesOnTakenOut,
  visibleAmong,
  withoutHidden,
} from './report.js';
import type { GitSettings } from './settings.js';
import { undo } from './undo.js';
import { requireStagedMoves } from './unstaged-moves.js';

export interface SyncOptions {
  onto?: string | undefined;
  how?: SyncMethod | undefined;
  action?: 'edit' | 'continue' | 'undo' | undefined;
  fetch?: boolean | undefined;
  dryRun?: boolean | undefined;
  try?: boolean | undefined;
  run?: string | undefined;
}

const NOTHING: Pick<SyncAnswer, 'settled' | 'conflicts' | 'notes'> = {
  settled: [],
  conflicts: [],
  notes: [],
};

class Sync {
  /** What the user is told, however it ends. */
  readonly notes: string[] = [];
  onto: string | null = null;

  constructor(
    private readonly context: Context,
    private readonly checkout: SyncedCheckout,
    private readonly gitSettings: Promise<GitSettings>,
    private readonly options: SyncOptions,
  ) {}

  async run(): Promise<SyncAnswer> {
    const { action, dryRun } = this.options;
    removeOwnLock(this.checkout);
    const journal = journalIn(this.checkout.folder).read();
    this.onto = (action && journal?.goal.name) || null;
    if (action === 'undo') {
      if (!journal)
        throw new RuniError(
          'There is no sync to undo in this worktree.',
          'Only the last one can be undone, and once.',
        );
      requireAtRest(this.checkout);
      await this.undo(journal);
      return { ...NOTHING, result: 'undone', onto: this.onto };
    }
    if (journal?.stage === 'moving') {
      if (dryRun) throw new RuniError('The last sync was interrupted halfway.', 'runi sync --undo');
      await this.undo(journal);
      this.notes.push('The last sync was interrupted halfway, and has been undone.');
    }
    if (journal?.stage === 'editing' && action === 'continue') return this.continue(journal);
    if (journal?.stage === 'editing')
      throw new RuniError(
        'A sync waits for its conflicts to be settled.',
        'runi sync --continue, or else: runi sync --undo',
      );
    // Left over where the user has deleted the record.
    markUnderWay(this.checkout, false);
    if (action === 'continue')
      throw new RuniError('No sync waits for conflicts to be settled.', 'runi sync --edit');
    return this.start();
  }

  private async undo(journal: Journal): Promise<void> {
    const edits = await undo(this.checkout, journal, this.context.cwd);
    if (edits)
      this.notes.push(`The files as you had edited them are kept in commit ${shortId(edits)}.`);
  }

  private async look(
    editing?: Journal,
  ): Promise<{ setting: Setting; sides: SyncSides; from: Taken }> {
    const { context, checkout, options } = this;
    const { call, cwd, caller, isUnattended } = context;
    requireAtRest(checkout);
    // Each has ended before the lock does, whichever fails.
    const asked = [
      this.gitSettings,
      takeSnapshot(checkout, { isEditing: editing !== undefined }),
      call('syncSides', { cwd, caller, onto: options.onto }),
    ] as const;
    await Promise.allSettled(asked);
    const [gitSettings, from, sides] = await Promise.all(asked);
    if (sides.refusal) throw new RuniError(sides.refusal.message, sides.refusal.fix);
    this.notes.push(...sides.problems.map(({ message, fix }) => `${message} ${fix}`));
    // A lender's or an upstream's code has had no review.
    const isOfTarget = !editing || editing.goal.commit === sides.target.commit;
    const mayRun = !isUnattended || (isOfTarget && !sides.lender);
    return {
      sides,
      from,
      setting: {
        context,
        checkout,
        place: sides,
        gitSettings,
        isDryRun: options.dryRun === true,
        mayRun,
        note: (text) => {
          if (!this.notes.includes(text)) this.notes.push(text);
        },
      },
    };
  }

  private async start(): Promise<SyncAnswer> {
    const { checkout, options, context } = this;
    if (options.fetch) await checkout.git(['fetch', '--all', '--quiet']);
    const { setting, sides, from } = await this.look();
    if (!options.fetch && !options.onto) await requireNotOlder(checkout.git, sides);
    const onto = await findOnto(setting, sides, from, options);
    this.onto = onto.name;
    const mayRun = setting.mayRun && !(onto.isUpstream && context.isUnattended);
    const prepared = await prepare({ ...setting, mayRun }, sides, from, onto, options.how);
    if (prepared?.stop) await requireStagedMoves(setting, from, prepared.stop);
    this.notes.push(...notesOnOnto(sides, onto, options.onto, prepared));
    const trial = prepared && (await this.trialOf(setting, prepared));
    if (trial && trial.result !== 'passes') {
      const cause = {
        message: `The result does not pass a trial (${trial.result}).`,
        fix: 'Mend that, or sync without --try.',
      };
      return { ...NOTHING, result: 'refused', onto: this.onto, cause, trial };
    }
    const moves = !options.dryRun && (!prepared?.stop || options.action === 'edit');
    const lender = onto.isUpstream || onto.endsLoan ? undefined : sides.lender;
    const { alsoOwn, borrowedUpTo } = sides;
    if (lender && moves)
      await context.call('borrowed', { cwd: context.cwd, base: onto.commit, lender, alsoOwn });
    this.notes.push(...notesOnLoan(lender, prepared));
    const takenOut = moves ? await notesOnTakenOut(checkout.git, onto) : [];
    const answer = prepared
      ? await this.finish(setting, from, prepared, { moves })
      : { ...NOTHING, result: 'up-to-date' as const, onto: this.onto };
    if (moves && lender?.address && borrowedUpTo === undefined)
      await this.tell(lender.address, from);
    this.notes.push(...takenOut);
    if (trial && moves && !lender && !onto.isUpstream) await this.recordPass();
    return { ...answer, trial };
  }

  /** The worktree now has the files that passed, so this mostly builds nothing. The sync is done, whatever becomes of it. */
  private async recordPass(): Promise<void> {
    const { tryMerge } = await import('../trial/try.js');
    await tryMerge(this.context, { run: this.options.run }).catch(() => {});
  }

  private async trialOf(setting: Setting, prepared: Prepared): Promise<TrialAnswer | undefined> {
    if (!this.options.try || prepared.stop) return undefined;
    const { tryFirst } = await import('./try-first.js');
    return tryFirst(setting, prepared, this.options.run);
  }

  private async continue(editing: Journal): Promise<SyncAnswer> {
    requireAtRest(this.checkout);
    const leftOut = await unstageUntracked(this.checkout.git, editing);
    if (leftOut > 0)
      this.notes.push(
        `It leaves out ${counted(leftOut, 'staged file')} that git did not track when the sync began.`,
      );
    const { setting, from } = await this.look(editing);
    const { resume } = await import('./resume.js');
    const replayed = await replay(setting, await resume(setting, editing, from));
    return this.finish(
      setting,
      from,
      { ...replayed, goal: editing.goal, rewritesShared: false },
      { moves: true, editing },
    );
  }

  private async finish(
    setting: Setting,
    from: Taken,
    prepared: Prepared,
    { moves, editing }: { moves: boolean; editing?: Journal },
  ): Promise<SyncAnswer> {
    const { checkout, context, notes } = this;
    const { git, folder } = checkout;
    const { goal, progress, stop } = prepared;
    const conflicts = stop ? await conflictsOf(git, setting.place, goal, stop) : [];
    notes.push(...notesOnConflicts(setting.place, conflicts));
    if (prepared.rewritesShared && !stop)
      notes.push('It rewrites commits that a remote or another branch has.');
    const { head, settled } = progress;
    const answer: SyncAnswer = {
      result: stop ? 'conflicts' : 'synced',
      onto: goal.name,
      how: goal.how,
      settled,
      conflicts,
      notes: [],
    };
    if (!moves && !stop) requireRoom(checkout.root, await diffTrees(git, from.disk, progress.disk));
    if (!moves) return answer;
    if (goal.endsLoan && !stop) await context.call('borrowed', { cwd: context.cwd, base: head });
    const saved =
      goal.ownBefore &&
      !stop &&
      (await saveAlsoOwn(setting, goal.ownBefore, goal.commit, progress.disk));
    if (saved)
      await context.call('alsoOwn', { cwd: context.cwd, base: goal.commit, commit: saved });
    const trees = stop ? { index: stop.tree, disk: stop.tree } : progress;
    const waiting = stop && {
      progress,
      conflicts: markersAllowed(stop),
      untracked: editing ? editing.waiting?.untracked : await listUntracked(git),
    };
    const staged = stop && (await withMergedStages(setting, stop));
    context.signal?.throwIfAborted();
    const changes = await move(
      checkout,
      from,
      { ...trees, head, goal, stop: staged, waiting },
      { editing, cwd: context.cwd },
    ).catch(async (error) => {
      const journal = journalIn(folder).read();
      if (journal?.stage === 'moving')
        await this.undo(journal).catch(() =>
          notes.push('It has stopped halfway. To return: runi sync --undo'),
        );
      throw error;
    });
    if (stop) {
      notes.push(...notesOnEditing(conflicts, progress));
      return { ...answer, editing: true };
    }
    // The sync is done, whatever becomes of these.
    notes.push(
      ...(await notesOnMove(context, git, { from, goal, disk: progress.disk, changes }).catch(
        () => [],
      )),
    );
    return answer;
  }

  private async tell(to: string, { branch }: Taken): Promise<void> {
    const { call, cwd, caller } = this.context;
    const name = branch?.slice('refs/heads/'.length) ?? 'a detached HEAD';
    const text = `Hand-off: ${name} has begun to build on your work as it is now. Go on as you were. Yours lands first, and that branch follows it with runi sync.`;
    await call('send', { cwd, caller, to, text }).catch((error) =>
      this.notes.push(`The lender could not be told: ${messageOf(error)}`),
    );
  }
}

async function refusalOf(context: Context, error: unknown): Promise<SyncAnswer['cause']> {
  const problem = problemOf(error);
  if (!(error instanceof Obstacle)) return problem;
  const isShown = (await visibleAmong(context, [error.path])).has(error.path);
  const name = isShown ? quoted(error.path, LIMITS.pathLength) : 'A file that Runi may not name';
  return {
    message: problem.message.replace('FILE', () => name),
    fix: isShown ? problem.fix : `${problem.fix} To find it: git status --ignored`,
  };
}

export async function runSync(
  context: Context,
  checkout: SyncedCheckout,
  gitSettings: Promise<GitSettings>,
  options: SyncOptions,
): Promise<SyncAnswer> {
  const work = new Sync(context, checkout, gitSettings, options);
  const about = { notes: work.notes, dryRun: options.dryRun || undefined };
  let unlock: (() => void) | undefined;
  try {
    unlock = await takeLock(join(checkout.folder, 'lock'));
    if (!unlock)
      throw new RuniError('Another sync is running in this worktree.', 'Wait for it to end.');
    return await withoutHidden(context, { ...(await work.run()), ...about });
  } catch (error) {
    if (error === context.signal?.reason) throw error;
    return {
      ...NOTHING,
      result: 'refused',
      onto: work.onto,
      cause: await refusalOf(context, error),
      ...about,
    };
  } finally {
    unlock?.();
  }
}
