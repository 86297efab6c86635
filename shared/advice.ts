import type { Grade, GradeReason, LineSpan, OverlapKind } from './overlap-kinds.js';
import type { Source } from './work.js';

const KIND_MEANINGS: Record<OverlapKind, string> = {
  'same-checkout': 'both write the one copy of the file, so work can be lost now',
  conflict: 'git would stop at the merge',
  breaks: 'git would merge it, and the result would not build',
  undoes: 'the change takes back what has landed, in a file that nobody edited',
  misplaced: 'work is not where it was meant to be, and may be lost',
  'same-number': 'both add a numbered file with the same number',
  'same-file': 'both changed the file, and the lines cannot be compared',
  apart: 'different lines, merges cleanly so far',
  identical: 'the same change, made twice',
};

export function meaningOf({
  kind,
  besideBreak,
  routine,
}: Pick<Grade, 'kind' | 'besideBreak' | 'routine'>): string {
  if (routine) return 'both only add lines';
  return besideBreak && kind === 'apart' ? 'different lines' : KIND_MEANINGS[kind];
}

export const REASON_MEANINGS: Record<GradeReason, string> = {
  removed: 'one side removes a name that the other has begun to use',
  moved: 'one side moves a name that the other has begun to use from its old place',
  signature: 'one side changes the parameters of a function that the other has begun to call',
  duplicate: 'both add one name to one scope',
  'type-only': 'one side imports only the type of what the other has begun to use as a value',
  'both-added': 'both add this file',
  'edit-against-delete': 'one edits the file and the other deletes it',
  binary: 'a binary file, which git cannot merge',
  submodule: 'they point the submodule at different commits',
  'two-names': 'they give the file different new names',
  'rename-against-delete': 'one renames the file and the other deletes it',
  'directory-moved': 'one moves the directory in which the other adds a file',
  'file-against-directory': 'one has a file where the other has a directory',
  'two-spellings': 'the two new names differ only in case, and are one file on one of the disks',
  version: 'both raise the version to one number, which two releases would then share',
  'same-parent': 'both add a migration after the same one',
  'keeps-ours': 'a merge driver would drop the change that is merged in',
  'keeps-theirs': 'a merge driver would drop the change that is there first',
  'dropped-in-merge': 'a merge, a rebase or a reset dropped lines that were in no conflict',
  'duplicate-key': 'a lockfile has one key twice',
  'stash-taken': 'its stash was popped in another worktree',
  'others-stash': "it has another worktree's stash",
  'force-pushed': 'a force-push took a commit off the branch',
  'finished-branch': 'new commits are on a branch that has been merged',
  trial: "the project's own command fails on the merge, and passes on each side alone",
  'borrowed-changed': 'the work that it has borrowed has moved on',
  'borrowed-gone': 'the work that it has borrowed has landed, or was abandoned',
  'borrowed-merged': 'the work that it has borrowed is now on another branch',
  restack: 'one builds on commits that the other has rewritten',
  unresolved: 'the file is unmerged, or has conflict markers that the change added',
  'already-landed': 'the change has landed, and would conflict if merged again',
  stacked: 'one branch is stacked on the other',
  renamed: 'one side renames the file',
  'different-bases': 'the two started from different versions of the file',
  'rebase-first': 'one side must catch up with the integration branch first',
  'lines-unknown': 'the changed lines are not shared, or not read yet',
};

/** The same for every reader, or else what an agent is told and what a person is. */
type Words = string | [forAgent: string, forPerson: string];

function wordsFor({ isPerson }: Standing, words: Words): string {
  return typeof words === 'string' ? words : words[isPerson ? 1 : 0];
}

/** An agent is also to bring its user in. `sentence` has no full stop. */
function withUser(sentence: string, joint: 'and' | 'or' = 'and', rest = ''): Words {
  return [`${sentence}, ${joint} tell your user.${rest}`, `${sentence}.${rest}`];
}

/** `both-add`: neither side replaces a line, as when both append to a list. */
export type Situation =
  'both-add' | 'own-reformat' | 'their-reformat' | 'pushed' | 'indirect' | 'left-branch';

const WAYS_OUT: Record<Situation, Words> = {
  'both-add':
    'You both only add lines here. Go on, and keep both at the merge, with no key or name twice.',
  'own-reformat':
    'Yours only reformats the file or changes its line ends. Undo that, or land it alone, so that others can rerun the formatter.',
  'their-reformat':
    'Theirs only reformats the file or changes its line ends. Let it land first, then rerun the formatter on yours.',
  indirect:
    'Do not move onto a branch further down the stack. Follow the one just below yours, once that has restacked.',
  'left-branch': [
    'That branch is checked out nowhere. Tell your user, who can delete it if it is finished or given up. Otherwise keep off its lines.',
    'That branch is checked out nowhere. Delete it if it is finished or given up. Otherwise keep off its lines.',
  ],
  pushed: withUser(
    'Theirs is pushed and yours is not. Keep off their lines, or run runi sync once it has landed',
  ),
};

/** A remote branch of the same name counts as the upstream, and may be a stranger's. */
const IF_NAMESAKE = 'If it only shares the name, rename yours instead.';

export interface Standing {
  situation?: Situation | undefined;
  generated?: boolean | undefined;
  /** The other side's change is shown beside the advice. */
  hasSeenIt?: boolean | undefined;
  maybeSame?: boolean | undefined;
  /** The trial ran on this machine, which has its output. */
  hasLog?: boolean | undefined;
  routine?: boolean | undefined;
  bot?: boolean | undefined;
  command?: string | undefined;
  /** What names the other side after `--onto` or `--with`, where its work is in reach. */
  work?: string | undefined;
  reason?: GradeReason | undefined;
  /** 0 where `reason` is about the reader. */
  actor?: 0 | 1 | undefined;
  /** What the other side is, if not a live session. */
  against?: Source | undefined;
  /** It is the reader's own upstream. */
  upstream?: boolean | undefined;
  /** It is the integration branch, all of which the reader has already. */
  isUpToDate?: boolean | undefined;
  /** A merge, a rebase or a sync has stopped in the reader's worktree. */
  isMidOperation?: boolean | undefined;
  /** Whether the reader started first. Exactly one side did, so only one of them gives way. */
  readerFirst: boolean;
  isPerson?: boolean | undefined;
  /** The other side is the reader's own member's too. */
  isAgainstOwn?: boolean | undefined;
  /** A sync onto other work would not be refused. */
  mayBorrow?: boolean | undefined;
}

const SYNC = 'runi sync';

function syncOnto(work: string | undefined): string {
  return work ? `${SYNC} --onto ${work}` : SYNC;
}

const MENDS: Partial<Record<GradeReason, Words>> = {
  'borrowed-changed': `To put your own work on theirs as it is now: ${SYNC}`,
  'borrowed-gone': `If another branch has it now, sync --onto that. To keep only your own work, on the integration branch: ${SYNC} --fetch`,
  'borrowed-merged': 'Build on that branch from now on.',
  'same-parent':
    'Whichever lands second has to follow the other: change its parent, or add a merge migration.',
  'keeps-ours': withUser('After the merge or rebase, put the dropped change back by hand'),
  'keeps-theirs': withUser('After the merge or rebase, put the dropped change back by hand'),
  'dropped-in-merge': 'Put those lines back, and commit them.',
  'duplicate-key': 'Regenerate it with its package manager, and commit it.',
  'stash-taken':
    'Apply that commit here, after you commit any other change of yours to the file. Do not use the stash again: all worktrees share it.',
  'others-stash': withUser(
    'Do not commit this change: take it out of this worktree',
    'and',
    ' All worktrees share one stash.',
  ),
  'force-pushed': withUser(
    'Commit your changes, put that commit back on the branch, push without force',
  ),
  'finished-branch':
    'Once nothing is uncommitted or untracked, move only the later commits onto the integration branch, under a new name. If you had pushed them, then delete the old branch on the remote.',
};

/**
 * What the reader of an overlap should do, in a sentence or two. Only lost work has a command of git's: one that
 * rewrites a dirty worktree can lose work, which a sync cannot.
 */
export function adviceFor(kind: OverlapKind, standing: Standing): string {
  return wordsFor(standing, adviceOn(kind, standing));
}

function adviceOn(kind: OverlapKind, standing: Standing): Words {
  const { reason, readerFirst, actor, command, situation, work } = standing;
  if (standing.bot) return 'Go on: it is for the bot to update its branch.';
  if (standing.routine)
    return `Go on. Once theirs has landed, this keeps the lines of both: ${SYNC}`;
  const mend = reason && MENDS[reason];
  if (mend) return command ? `${wordsFor(standing, mend)} To do it: ${command}` : mend;
  if (reason === 'restack') {
    if (actor !== 0) return 'Go on: it is for the branch above yours to restack.';
    if (situation === 'indirect') return WAYS_OUT[situation];
    return work
      ? `To move only your own commits onto the rewritten branch: ${syncOnto(work)}`
      : 'Fetch once they have pushed the rewritten branch. runi check then says how to move your commits onto it.';
  }
  if (reason === 'already-landed') {
    return actor === 1
      ? 'Go on: their change has landed, and it is for them to start a new branch.'
      : `Do not merge this branch again as it is. Start a new one from the integration branch and bring over what has not landed, or run: ${SYNC}`;
  }
  switch (kind) {
    case 'same-checkout':
      return [
        'Read the file again before each edit, and never overwrite, revert or stash it whole.',
        'Let one session finish with the file first, or give each a worktree of its own.',
      ];
    case 'conflict':
      return (
        wordsFor(standing, conflictAdvice(standing)) +
        (standing.maybeSame ? ' It may be the same change.' : '')
      );
    case 'breaks':
      return breaksAdvice(standing);
    case 'misplaced':
      return ['Tell your user.', 'Check where the work has gone before you go on.'];
    case 'undoes':
      return 'Your files are older than the commit that you reset to. Before you push, restore only these from that commit, in the index too, and commit them if they differ from HEAD.';
    case 'same-number':
      if (reason === 'version')
        return readerFirst ? 'Keep your version.' : 'Take the next version.';
      return readerFirst ? 'Keep your number.' : 'Give your file the next free number.';
    case 'same-file':
      return situation ? WAYS_OUT[situation] : sameFileAdvice(reason);
    case 'apart':
      return 'Go on.';
    case 'identical':
      return 'Nothing to do: git merges it once.';
  }
}

function breaksAdvice({
  reason,
  actor,
  against,
  upstream,
  work,
  isUpToDate,
  hasLog,
  hasSeenIt,
  isAgainstOwn,
}: Standing): Words {
  if (reason === 'trial') {
    const trial = against === 'integration' ? 'runi try' : work && `runi try --with ${work}`;
    const again = hasLog ? 'runi why PATH' : trial;
    const mayBeUnpushed = !hasLog && !isAgainstOwn && against !== 'integration';
    const ifItPasses = mayBeUnpushed ? '. If that passes, ask them what they have not pushed.' : '';
    const toSee =
      again && !(hasLog && hasSeenIt) ? ` To see what fails: ${again}${ifItPasses}` : '';
    return withUser('Mend it on your side if you can', 'or', toSee);
  }
  if (upstream)
    return `Bring that branch in with ${syncOnto(work)}, and bring the two into line before you push. ${IF_NAMESAKE}`;
  if (against === 'integration' && !isUpToDate)
    return `Run ${SYNC}, and then bring the two into line.`;
  if (reason === 'duplicate')
    return withUser('Give yours another name, unless the merge should keep only one', 'or');
  if (isUpToDate) {
    return actor === 0
      ? 'That use is in your branch now: change it to fit your definition.'
      : 'That definition is in your branch now: change your use to fit it.';
  }
  if (actor !== 0)
    return [
      'Avoid more uses of it, and tell your user: this one must change at the merge.',
      'Avoid more uses of it: this one must change at the merge.',
    ];
  return reason === 'signature'
    ? withUser('Keep the old form of the call working if you can', 'or')
    : withUser('Keep the old name working if you can', 'or');
}

function conflictAdvice(standing: Standing): Words {
  const { reason, readerFirst, against, upstream, situation, generated, hasSeenIt, work } =
    standing;
  if (reason === 'unresolved')
    return 'Settle the conflict in the file, remove the markers and stage it before you commit.';
  if (standing.isMidOperation && against === 'integration')
    return `First finish the merge, rebase or sync that has stopped here. A sync goes on with: ${SYNC} --continue`;
  if (situation === 'own-reformat') return WAYS_OUT[situation];
  const byHand = generated
    ? ' Do not merge it by hand: start from their file, and regenerate it.'
    : '';
  if (upstream)
    return `Settle this before you push, with: ${syncOnto(work)}.${byHand} ${IF_NAMESAKE}`;
  if (against === 'integration')
    return `Settle this before you build on it, with: ${SYNC}.${byHand}`;
  if (generated)
    return 'Do not merge it by hand: at the merge, start from the file that has landed, and regenerate it.';
  if (situation) return WAYS_OUT[situation];
  if (reason === 'rebase-first') {
    return 'The side with the older base conflicts with the integration branch, and should sync first.';
  }
  if (readerFirst)
    return [
      'Go on, keep the change small, and tell your user.',
      'This side started first. Go on, and keep the change small.',
    ];
  if (reason === 'both-added')
    return [
      'Prefer another file name. If you cannot, tell your user.',
      'Prefer another file name.',
    ];
  if (reason === 'binary' || reason === 'edit-against-delete') {
    return [
      'Avoid more changes to this file. If you must, go on and tell your user.',
      'Avoid more changes to this file.',
    ];
  }
  const handOff =
    against === 'session' && work && standing.mayBorrow
      ? ` If you need those lines, build on theirs: ${syncOnto(work)}`
      : '';
  if (!hasSeenIt) return withUser('Look at their change, keep off it if you can', 'and', handOff);
  const forPerson = standing.isAgainstOwn
    ? "Move this change off the other's lines if you can."
    : 'Move your change off their lines if you can. If not, tell them.';
  return [
    `Move your change off their lines if you can. If not, tell them and your user.${handOff}`,
    forPerson + handOff,
  ];
}

function sameFileAdvice(reason: GradeReason | undefined): string {
  if (reason === 'stacked')
    return 'You build on the same unmerged commits, so your lines may collide. Keep your edits to it small and local.';
  if (reason === 'rebase-first') {
    return 'The integration branch has changed nearby. To find out, the side with the older base runs: runi sync';
  }
  if (reason === 'different-bases')
    return 'One of you has to fetch before the lines can be compared. Keep your edits small and local.';
  if (reason === 'renamed') return 'One side renamed the file: check the result of the merge.';
  return 'Keep your edits to it small and local.';
}

const SPANS_SHOWN = 4;

/** "40-58, 72", and how many more there are. */
export function formatSpans(spans: LineSpan[]): string {
  const shown = spans
    .slice(0, SPANS_SHOWN)
    .map(([first, last]) => (first === last ? `${first}` : `${first}-${last}`))
    .join(', ');
  return spans.length > SPANS_SHOWN ? `${shown} and ${spans.length - SPANS_SHOWN} more` : shown;
}
