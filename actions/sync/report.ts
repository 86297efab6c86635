/** What a sync says of its conflicts, and of what it leaves to the user. */

import type { Lender, SyncSides } from '../../shared/actions-api.js';
import { groupBy } from '../../shared/collections.js';
import { clashInSlot, numberedSlot } from '../../shared/detectors/numbered-names.js';
import { isLockfile } from '../../shared/lockfiles.js';
import { POLICY_FILE } from '../../shared/policy.js';
import type { SyncAnswer, SyncConflict } from '../../shared/syncs.js';
import { counted, inert, quoted, shortId } from '../../shared/text.js';
import type { Context } from '../context.js';
import { type Git, gitText, spelled } from '../git.js';
import { commandFor } from '../settle/conflicts.js';
import { hunksOf } from '../settle/settle.js';
import { type Difference, diffTrees, SUBMODULE } from '../trees.js';
import type { Taken } from './checkout.js';
import type { Goal } from './journal.js';
import type { Prepared } from './prepare.js';
import type { Progress, Stop } from './replay.js';
import { hasChangesOf } from './rewrites.js';
import { isOfUncommitted, type Onto } from './steps.js';

const EXPLAINED = 20;
const HIDDEN_FILE = '(an ignored file)';

export async function conflictsOf(
  git: Git,
  { lender }: SyncSides,
  goal: Goal,
  { open }: Stop,
): Promise<SyncConflict[]> {
  const subjectOf = (path: string): Promise<string> =>
    gitText(git, [
      'log',
      '-1',
      '--no-show-signature',
      '--format=%s',
      goal.commit,
      '--',
      `:(literal)${path}`,
    ]);
  const described = open.map(
    async (
      { path: raw, reasons, versions, stages: [base, yours, theirs] },
      place,
    ): Promise<SyncConflict> => {
      const path = spelled(raw);
      const reason = [...reasons].join(', ');
      if (place >= EXPLAINED) return { path, reason, hunks: [] };
      const theirTask = inert(lender?.task ?? (await subjectOf(path))) || undefined;
      const deletedBy = yours ? 'them' : 'you';
      const isDeleted = base !== undefined && !yours !== !theirs;
      return {
        path,
        reason,
        hunks: versions ? hunksOf(versions) : [],
        theirTask,
        deletedBy: isDeleted ? deletedBy : undefined,
      };
    },
  );
  return Promise.all(described);
}

/** `named` is what the user asked to sync onto. */
export function notesOnOnto(
  { target, remoteTarget }: SyncSides,
  onto: Onto,
  named: string | undefined,
  prepared: Prepared | undefined,
): string[] {
  const name = quoted(target.name);
  if (onto.isUpstream && !named && onto.name !== remoteTarget?.name)
    return [`That is this branch's upstream. For ${name}, sync once more.`];
  if (onto.bringsTarget && prepared?.stop)
    return [
      `${name} comes in with ${quoted(onto.name)}, so their side of a conflict may be what has landed.`,
    ];
  if (!onto.lacksTarget) return [];
  return [
    `${name} is left out: it conflicts with ${quoted(onto.name)}, which has to sync first or, if it has landed, be deleted.`,
  ];
}

export function notesOnLoan(lender: Lender | undefined, prepared: Prepared | undefined): string[] {
  const notes: string[] = [];
  if (prepared?.restoresOwn)
    notes.push(
      'What you had changed in the same way as the borrowed work stays, and may be uncommitted now.',
    );
  if (lender?.leftOut)
    notes.push(
      `It lacks ${counted(lender.leftOut, 'changed file')} of theirs: ignored, secret, filtered and very large files do not travel, nor binary ones between machines.`,
    );
  return notes;
}

export async function notesOnTakenOut(git: Git, onto: Onto): Promise<string[]> {
  const { name, commit, replaces, isUpstream, isBorrowed } = onto;
  if (onto.squashed)
    return [
      `Commits up to ${shortId(onto.squashed)} have landed by a squash or a rebase. If that closed their pull request, any later ones need a new one.`,
    ];
  if (!replaces) return [];
  const where = `Commit ${shortId(replaces)} has it.`;
  if (!isUpstream && !isBorrowed)
    return [`The borrowed work is taken out, apart from what has landed. ${where}`];
  if (await hasChangesOf(git, commit, replaces)) return [];
  return [`What ${quoted(name)} no longer has is taken out here too. ${where}`];
}

export function notesOnConflicts({ policy }: SyncSides, conflicts: SyncConflict[]): string[] {
  const generated = conflicts.filter(({ path }) => isLockfile(path) || commandFor(policy, path));
  if (generated.length === 0) return [];
  return [
    `A lockfile or a generated file is among them. Leave it as it is, and a sync makes it anew once the others are settled, if its command is under "regenerate" in ${POLICY_FILE} and approved (runi try --allow). Otherwise run that yourself after --edit.`,
  ];
}

export function notesOnEditing(conflicts: SyncConflict[], { steps }: Progress): string[] {
  const notes: string[] = [];
  const isMoved = ({ reason }: SyncConflict): boolean => reason === 'directory rename suggested';
  if (conflicts.some(isMoved))
    notes.push(
      'A new file has followed its folder to where that was moved. Correct what imports it, and keep it with git add.',
    );
  if (conflicts.some((one) => one.reason !== 'contents' && !isMoved(one)))
    notes.push(
      'A binary or deleted file has no markers. It is there as you had it, or else as they changed it. Replace or delete it, or keep it with git add. A file that both renamed is there under both names, with any markers.',
    );
  if (steps[0]?.type === 'pick')
    notes.push('Here git checkout --ours gives your side, which is the reverse of git rebase.');
  if (steps.slice(1).some(isOfUncommitted))
    notes.push('Your uncommitted changes are set aside, and come back when the sync ends.');
  return notes;
}

/** The reader's rules hide a path from a sync's answer as from any other. */
export async function withoutHidden(
  { call, cwd }: Context,
  answer: SyncAnswer,
): Promise<SyncAnswer> {
  const paths = [...answer.settled, ...answer.conflicts].map(({ path }) => path);
  if (paths.length === 0) return answer;
  const shown = await visibleAmong({ call, cwd }, paths);
  return {
    ...answer,
    settled: answer.settled.map((one) =>
      shown.has(one.path) ? one : { ...one, path: HIDDEN_FILE },
    ),
    conflicts: answer.conflicts.map((one) =>
      shown.has(one.path) ? one : { path: HIDDEN_FILE, reason: one.reason, hunks: [] },
    ),
  };
}

/** None where the daemon cannot say. */
export async function visibleAmong(
  { call, cwd }: Pick<Context, 'call' | 'cwd'>,
  paths: string[],
): Promise<Set<string>> {
  return new Set((await call('visible', { cwd, paths }).catch(() => undefined))?.paths);
}

/** A migration's number is in its name and often in its text, so it is only advised. */
async function numberClashes(
  context: Context,
  git: Git,
  from: Taken,
  goal: Goal,
  disk: string,
  changes: Difference[],
): Promise<string[]> {
  const added = (some: Difference[]): string[] =>
    some.filter(({ before }) => !before).map(({ path }) => spelled(path));
  const arrived = added(changes).filter(numberedSlot);
  if (arrived.length === 0) return [];
  const own = groupBy(
    [...added(await diffTrees(git, goal.commit, disk)), ...from.untracked.map(spelled)],
    numberedSlot,
  );
  const pairs = arrived.flatMap((theirs) =>
    (own.get(numberedSlot(theirs)) ?? [])
      .filter((mine) => clashInSlot(mine, theirs))
      .map((mine) => [mine, theirs]),
  );
  const shown = pairs.length > 0 ? await visibleAmong(context, pairs.flat()) : new Set();
  return pairs
    .filter((pair) => pair.every((path) => shown.has(path)))
    .map(
      ([mine = '', theirs = '']) =>
        `${quoted(mine)} has the number of ${quoted(theirs)}. Give yours the next free one.`,
    );
}

export async function notesOnMove(
  context: Context,
  git: Git,
  moved: { from: Taken; goal: Goal; disk: string; changes: Difference[] },
): Promise<string[]> {
  const { from, goal, disk, changes } = moved;
  const hasSubmodule = changes.some(({ after }) => after?.mode === SUBMODULE);
  const submodules = hasSubmodule
    ? [
        'A submodule has another commit. To check it out, in place of any that you chose there: git submodule update --init',
      ]
    : [];
  return [...submodules, ...(await numberClashes(context, git, from, goal, disk, changes))];
}
