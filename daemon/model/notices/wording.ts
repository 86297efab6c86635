/** The sentences of a warning. Whatever someone else wrote goes through `quoted`. */

import { adviceFor, formatSpans } from '../../../shared/advice.js';
import { LIMITS } from '../../../shared/limits.js';
import type { GradeReason } from '../../../shared/overlap-kinds.js';
import type { ShownPath } from '../../../shared/paths.js';
import { counted, inert, quoted } from '../../../shared/text.js';
import { shortAge } from '../../../shared/timing.js';
import type { ClearedItem, MessageItem, NoticeItem, OverlapItem, Who } from './items.js';
import { culprit, describeOwnEdits } from './own-edits.js';

const PATH_SHOWN = 160;
const EXAMPLE_SHOWN = 60;
const BRANCH_SHOWN = 60;
const EXAMPLES = 3;
/** Leaves room in one answer for the heading, the worst overlap and the last line. */
const MESSAGE_ROOM = 1_200;

/** A long path keeps its end, which is the part that tells files apart. */
export function quotedPath(path: ShownPath, length: number = PATH_SHOWN): string {
  return quoted(path.length > length ? `…${path.slice(1 - length)}` : path, length);
}

function examples(paths: ShownPath[]): string {
  const shown = paths.slice(0, EXAMPLES).map((path) => quotedPath(path, EXAMPLE_SHOWN));
  const rest = paths.length > EXAMPLES ? ` and ${paths.length - EXAMPLES} more` : '';
  return `${shown.join(', ')}${rest}`;
}

/** `"a"`, or `12 files ("a", "b", "c" and 9 more)`. */
function somePaths(paths: ShownPath[]): string {
  const [only] = paths;
  if (only !== undefined && paths.length === 1) return quotedPath(only);
  return `${counted(paths.length, 'file')} (${examples(paths)})`;
}

function branchName(branch: string | null): string {
  return branch === null ? 'no branch' : quoted(branch, BRANCH_SHOWN);
}

export function describeWho(who: Who): string {
  const { id, member, own, machine, agent, branch, unmerged, hasTwin } = who;
  const where = [branchName(branch), machine && `on ${machine}`, hasTwin && `id ${id}`]
    .filter(Boolean)
    .join(', ');
  if (unmerged) return `${own ? 'your own' : `${member}'s`} unmerged work (${where})`;
  return own ? `your own ${agent} session (${where})` : `${member} (${agent}, ${where})`;
}

function standing({ who, readerFirst, sinceLastEdit }: OverlapItem): string {
  const order = readerFirst ? 'started after you' : 'started first';
  return `${describeWho(who)} ${order}, last edit ${shortAge(sinceLastEdit)} ago.`;
}

const CONFLICT_CAUSES: Partial<Record<GradeReason, string>> = {
  'both-added': ', added by both',
  'edit-against-delete': ', edited by one and deleted by the other',
  binary: ', not mergeable by lines',
};

/** For one overlap, or for many of one kind with one holder, as a formatter's sweep makes them. */
export function describeOverlaps(first: OverlapItem, paths: ShownPath[]): string {
  const isOne = paths.length === 1;
  const subject = `${first.kind.toUpperCase()} ${somePaths(paths)}`;
  const who = describeWho(first.who);
  const it = isOne ? 'it' : 'them';
  const advice = adviceFor(first.kind, isOne ? first : { readerFirst: first.readerFirst });
  switch (first.kind) {
    case 'same-checkout':
      return `${subject}: ${who} edits ${it} in this same checkout, so work can be lost now.\n  ${advice}`;
    case 'breaks':
    case 'conflict': {
      const lines = first.lines?.length ? `, your lines ${formatSpans(first.lines)}` : '';
      const cause = (first.reason && CONFLICT_CAUSES[first.reason]) ?? lines;
      return `${subject}${isOne ? cause : ''}: ${standing(first)}\n  ${advice}`;
    }
    case 'same-number': {
      const other =
        isOne && first.otherPath ? ` has the number of ${quotedPath(first.otherPath)}` : '';
      return `${subject}${other}: ${standing(first)}\n  ${advice}`;
    }
    case 'same-file':
      return `${subject}, lines not comparable: ${standing(first)}\n  ${advice}`;
    case 'apart':
      return `${subject}: ${who} holds ${it} too; different lines, merges cleanly so far.`;
    case 'identical':
      return `${subject}: ${who} made the same change; it merges cleanly.`;
  }
}

export function describeGenerated(paths: ShownPath[]): string {
  return `GENERATED, also changed by others: ${somePaths(paths)}. Regenerate after merging.`;
}

export function clearedReason({ member, own, reason }: ClearedItem): string {
  const name = own ? 'your other session' : member;
  const session = own ? name : `${name}'s session`;
  switch (reason) {
    case 'reverted':
      return `${name} reverted the change.`;
    case 'landed':
      return `${name}'s change landed.`;
    case 'landed-in-conflict':
      return `${name}'s change landed, and yours now conflicts with the integration branch. Expect that at your next rebase or merge.`;
    case 'set-aside':
      return `${name} stashed the change, or left a branch that has since landed or gone.`;
    case 'left-unmerged':
      return `${name} left the branch with the change still unmerged.`;
    case 'gone-in-conflict':
      return `${name} no longer holds it, and yours now conflicts with the integration branch. Expect that at your next rebase or merge.`;
    case 'number-landed':
      return `${name}'s file with the same number landed. Give yours the next free number.`;
    case 'ended-unmerged':
      return `${session} ended with the change still unmerged.`;
    case 'ended':
      return `${session} ended.`;
    case 'worktree-removed':
      return `the worktree of ${name} was removed.`;
    case 'removed-unmerged':
      return `the worktree of ${name} was removed, with the change still unmerged on its branch.`;
    case 'let-go':
      return `${name} no longer holds it.`;
    case 'no-longer-yours':
      return 'you no longer hold it: your change was reverted, set aside or landed.';
    case 'resolved':
      return `it no longer collides with the work of ${name}.`;
  }
}

export function describeCleared(first: ClearedItem, paths: ShownPath[]): string {
  return `CLEARED ${somePaths(paths)}: ${clearedReason(first)}`;
}

const SIGHT = {
  team: {
    lost: 'OFFLINE: Runi has lost sight of the team',
    back: 'ONLINE: Runi can see the team again.',
  },
  machine: {
    lost: 'BLIND: Runi cannot see everything here',
    back: 'IN SIGHT: Runi can see again what it could not.',
  },
};

export function describeNotice(notice: NoticeItem): string {
  switch (notice.type) {
    case 'switched':
      return `BRANCH: ${culprit(notice)} switched this checkout from ${branchName(notice.from)} to ${branchName(notice.to)}. Check before you edit or commit.`;
    case 'vanished':
    case 'returned':
    case 'subagents':
      return describeOwnEdits(notice, somePaths(notice.paths));
    case 'claim-lost':
      return describeLostClaim(notice);
    case 'lost-sight':
      return `${SIGHT[notice.of].lost}, so no warning does not mean no overlap. ${quoted(notice.problem.message)}`;
    case 'sight-back':
      return SIGHT[notice.of].back;
  }
}

function describeLostClaim(notice: Extract<NoticeItem, { type: 'claim-lost' }>): string {
  const witness = notice.witness ? ` that also covers ${quotedPath(notice.witness)}` : '';
  const cause = notice.member
    ? `${notice.member} has a claim${witness}, granted while this machine was out of touch with the relay`
    : `the relay refused it: ${quoted(notice.failure ?? '')}`;
  return `CLAIM LOST ${examples(notice.patterns)}: ${cause}. You no longer have this claim.`;
}

export function envelopeOf({ member, session, meantFor, about }: MessageItem): string {
  return [
    session ? `from ${member}'s agent session ${session}` : `from ${member}`,
    meantFor && `written for session ${meantFor}`,
    about && `about ${quoted(about, BRANCH_SHOWN)}`,
  ]
    .filter(Boolean)
    .join(', ');
}

/** Whether a message fits one answer whole, once its quotes and backslashes are escaped. */
export function fitsAnswer(text: string): boolean {
  return quoted(text, LIMITS.messageLength).length <= MESSAGE_ROOM;
}

export function describeMessage(message: MessageItem): string {
  let { text } = message;
  while (!fitsAnswer(text)) text = inert(text, Math.floor(text.length * 0.9));
  return `MESSAGE ${envelopeOf(message)}: ${quoted(text, LIMITS.messageLength)}`;
}
