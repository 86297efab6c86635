import type { GradeReason, LineSpan, OverlapKind } from './overlap-kinds.js';
import type { Source } from './work.js';

export const KIND_MEANINGS: Record<OverlapKind, string> = {
  'same-checkout': 'both write the one copy of the file, so work can be lost now',
  conflict: 'git would stop at the merge',
  breaks: 'git would merge it, and the result would not build',
  undoes: 'the change takes back what has landed, in a file that nobody edited',
  'same-number': 'both add a numbered file with the same number',
  'same-file': 'both changed the file, and the lines cannot be compared',
  apart: 'different lines, merges cleanly so far',
  identical: 'the same change, made twice',
};

export const REASON_MEANINGS: Record<GradeReason, string> = {
  removed: 'one side removes a name that the other has begun to use',
  moved: 'one side moves a name that the other has begun to use from its old place',
  signature: 'one side changes the parameters of a function that the other has begun to call',
  duplicate: 'both add one name to one scope',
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
  restack: 'one builds on commits that the other has rewritten',
  unresolved: 'the file is unmerged, or has conflict markers that the change added',
  'already-landed': 'the change has landed, and would conflict if merged again',
  stacked: 'one branch is stacked on the other',
  renamed: 'one side renames the file',
  'different-bases': 'the two started from different versions of the file',
  'rebase-first': 'one side must catch up with the integration branch first',
  'lines-unknown': 'the changed lines are not shared, or not read yet',
};

/** `both-add`: neither side replaces a line, as when both append to a list. */
export type Situation = 'both-add' | 'own-reformat' | 'their-reformat' | 'pushed';

const WAYS_OUT: Record<Situation, string> = {
  'both-add': 'You both only add lines here. Go on, and keep both at the merge.',
  'own-reformat': 'Yours is a bulk reformat. Land it first, so that they can rerun the formatter.',
  'their-reformat':
    'Theirs is a bulk reformat. Let it land first, then rerun the formatter on yours.',
  pushed:
    'Theirs is pushed and yours is not. Keep off their lines, or rebase once it has landed, and tell your user.',
};

/** A remote branch of the same name counts as the upstream, and may be a stranger's. */
const IF_NAMESAKE = 'If it only shares the name, rename yours instead.';

export interface Standing {
  situation?: Situation | undefined;
  generated?: boolean | undefined;
  /** The other side's change is shown beside the advice. */
  hasSeenIt?: boolean | undefined;
  maybeSame?: boolean | undefined;
  reason?: GradeReason | undefined;
  /** 0 where `reason` is about the reader. */
  actor?: 0 | 1 | undefined;
  /** What the other side is, if not a live session. */
  against?: Source | undefined;
  /** It is the reader's own upstream. */
  upstream?: boolean | undefined;
  /** Whether the reader started first. Exactly one side did, so only one of them gives way. */
  readerFirst: boolean;
}

/**
 * What the reader of an overlap should do, in a sentence or two. It gives no command: one that ends a
 * finding rewrites files, and may be run later or in another worktree. It says to commit first, since
 * a rebase's autostash unstages, and succeeds even where it leaves conflict markers. It says to fetch,
 * since what Runi has prefetched is on no branch of the user's yet.
 */
export function adviceFor(kind: OverlapKind, standing: Standing): string {
  const { reason, readerFirst, actor } = standing;
  if (reason === 'restack') {
    return actor === 0
      ? 'Restack: commit your work, then move only your own commits onto the rewritten branch.'
      : 'Go on: it is for the branch above yours to restack.';
  }
  if (reason === 'already-landed') {
    return actor === 1
      ? 'Go on: their change has landed, and it is for them to start a new branch.'
      : 'Do not merge this branch again: commit, start a new one from the integration branch, and bring over what has not landed.';
  }
  switch (kind) {
    case 'same-checkout':
      return 'Read the file again before each edit, and never overwrite, revert or stash it whole.';
    case 'conflict':
      return conflictAdvice(standing) + (standing.maybeSame ? ' It may be the same change.' : '');
    case 'breaks':
      return breaksAdvice(standing);
    case 'undoes':
      return 'Your files are older than the commit that you reset to. Before you push, restore only these from that commit, in the index too, and commit them if they differ from HEAD.';
    case 'same-number':
      if (reason === 'version')
        return readerFirst ? 'Keep your version.' : 'Take the next version.';
      return readerFirst ? 'Keep your number.' : 'Give your file the next free number.';
    case 'same-file':
      return sameFileAdvice(reason);
    case 'apart':
      return 'Go on.';
    case 'identical':
      return 'Nothing to do: git merges it once.';
  }
}

function breaksAdvice({ reason, actor, against, upstream }: Standing): string {
  if (upstream)
    return `Commit, fetch, merge that branch, and bring the two into line before you push. ${IF_NAMESAKE}`;
  if (against === 'integration')
    return 'Commit, fetch, then rebase or merge, and bring the two into line.';
  if (reason === 'duplicate') return 'Give yours another name, or tell your user.';
  if (actor !== 0)
    return 'Avoid more uses of it, and tell your user: this one must change at the merge.';
  return reason === 'signature'
    ? 'Keep the old form of the call working if you can, or tell your user.'
    : 'Keep the old name working if you can, or tell your user.';
}

function conflictAdvice(standing: Standing): string {
  const { reason, readerFirst, against, upstream, situation, generated, hasSeenIt } = standing;
  if (reason === 'unresolved')
    return 'Settle the conflict in the file, remove the markers and stage it before you commit.';

  if (generated)
    return 'Do not merge it by hand: take either side at the merge, and regenerate it.';
  if (situation === 'both-add') return WAYS_OUT[situation];
  if (upstream)
    return `Commit, fetch, merge that branch, and settle this before you push. ${IF_NAMESAKE}`;
  if (against === 'integration')
    return 'Commit, fetch, then rebase or merge to settle it before you build on it, or tell your user.';
  if (situation) return WAYS_OUT[situation];
  if (reason === 'rebase-first') {
    return 'The side with the older base conflicts with the integration branch, and should rebase first.';
  }
  if (readerFirst) return 'Go on, keep the change small, and tell your user.';
  if (reason === 'both-added') return 'Prefer another file name. If you cannot, tell your user.';
  if (reason === 'binary' || reason === 'edit-against-delete') {
    return 'Avoid more changes to this file. If you must, go on and tell your user.';
  }
  if (hasSeenIt)
    return 'Move your change off their lines if you can. If not, tell them and your user.';
  return 'Look at their change, keep off it if you can, and tell your user.';
}

function sameFileAdvice(reason: GradeReason | undefined): string {
  if (reason === 'stacked')
    return 'You build on the same unmerged commits, so your lines may collide: commit, and rebase soon.';
  if (reason === 'rebase-first') {
    return 'The integration branch has changed nearby. The side with the older base should rebase to find out.';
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
