/** The sentences of a warning. Whatever someone else wrote goes through `quoted`. */

import { adviceFor, formatSpans } from '../../../shared/advice.js';
import { uniqueBy } from '../../../shared/collections.js';
import { dropsASide } from '../../../shared/finding.js';
import { causeOf, isFault, nameOf } from '../../../shared/finding-words.js';
import { LIMITS } from '../../../shared/limits.js';
import { quotedMessage } from '../../../shared/message-text.js';
import { breakSentence, identifier } from '../../../shared/names/words.js';
import type { ShownPath } from '../../../shared/paths.js';
import { counted, firstFew, quoted } from '../../../shared/text.js';
import { shortAge } from '../../../shared/timing.js';
import type {
  ClearedItem,
  ClearedReason,
  MessageItem,
  NoticeItem,
  OverlapItem,
  Who,
} from './items.js';
import { culprit, describeOwnEdits } from './own-edits.js';

const PATH_SHOWN = 160;
const EXAMPLE_SHOWN = 60;
const BRANCH_SHOWN = 60;

/** A long path keeps its end, which is the part that tells files apart. */
export function quotedPath(path: ShownPath, length: number = PATH_SHOWN): string {
  return quoted(path.length > length ? `…${path.slice(1 - length)}` : path, length);
}

function quote(text: string): string {
  return quoted(text, PATH_SHOWN);
}

function examples(paths: ShownPath[]): string {
  return firstFew(paths, (path) => quotedPath(path, EXAMPLE_SHOWN));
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
  const { id, member, own, machine, agent, branch, source, hasTwin } = who;
  const [here, there] =
    who.worktrees?.map(([label, on]) => `${quoted(label, BRANCH_SHOWN)} on ${branchName(on)}`) ??
    [];
  if (there) return `your own work in the worktree ${there} (against yours in ${here})`;
  if (source === 'integration') return `the integration branch (${branchName(branch)})`;
  if (source === 'pushed') {
    const what = who.upstream ? 'your upstream' : 'a pushed branch';
    return `${what} (${branchName(branch)}, by ${quoted(member, BRANCH_SHOWN)})`;
  }
  const details = [branchName(branch), machine && `on ${machine}`, hasTwin && id && `id ${id}`];
  const where = details.filter(Boolean).join(', ');
  if (source === 'unmerged') return `${own ? 'your own' : `${member}'s`} unmerged work (${where})`;
  return own ? `your own ${agent} session (${where})` : `${member} (${agent}, ${where})`;
}

function standing({ who, readerFirst, sinceLastEdit }: OverlapItem): string {
  if (who.source === 'integration') return `with ${describeWho(who)}, as last fetched.`;
  if (who.source === 'pushed')
    return `with ${describeWho(who)}, last commit ${shortAge(sinceLastEdit)} ago.`;
  const order = readerFirst ? 'started after you' : 'started first';
  return `${describeWho(who)} ${order}, last edit ${shortAge(sinceLastEdit)} ago.`;
}

/** The lines and the cause, after a file's name. */
function details(item: OverlapItem): string {
  const other = item.who.own ? 'your other branch' : nameOf(item.who, quote);
  const cause = causeOf(item, ['you', other], quote);
  const hasLines = (item.kind === 'conflict' || isFault(item)) && item.lines?.length;
  const lines = hasLines ? `, your lines ${formatSpans(item.lines ?? [])}` : '';
  const within = item.function ? ` in ${identifier(item.function, quote)}` : '';
  return `${lines}${within}${cause ? `, ${cause}` : ''}`;
}

function describeBreak(item: OverlapItem): string {
  const who = describeWho(item.who);
  const sentence = breakSentence(item, ['you', who], quote);
  if (item.actor !== 0) return `BREAKS ${sentence}.`;
  return `BREAKS ${quotedPath(item.path)}: in the work of ${who}, ${sentence}.`;
}

/** For one overlap, or for many of one kind with one holder, as a formatter's sweep makes them. */
export function describeOverlaps(first: OverlapItem, files: string, isOne: boolean): string {
  const subject = `${first.kind.toUpperCase()} ${files}`;
  const who = describeWho(first.who);
  const it = isOne ? 'it' : 'them';
  const { source: against, upstream } = first.who;
  const isAlike = isOne || first.reason === 'restack';
  const advice = isAlike
    ? first.advice
    : adviceFor(first.kind, { readerFirst: first.readerFirst, against, upstream });
  const cause = isAlike ? details(first) : '';
  if (isFault(first)) return `${subject}${details(first)}.\n  ${first.advice}`;
  if (dropsASide(first))
    return `${subject}${details(first)}: ${standing(first)}\n  ${first.advice}`;
  switch (first.kind) {
    case 'same-checkout':
      return `${subject}: ${who} edits ${it} in this same checkout, so work can be lost now.\n  ${advice}`;
    case 'breaks':
      return `${isOne ? describeBreak(first) : `${subject}: merged with the work of ${who}, they would not build.`}\n  ${advice}`;
    case 'conflict':
      if (first.reason === 'unresolved')
        return `${subject}: git has left a conflict in ${it}.\n  ${first.advice}`;
      return `${subject}${cause}: ${standing(first)}\n  ${advice}`;
    case 'misplaced':
    case 'undoes':
      return `${subject}: you never edited ${it}, yet your change takes back what landed there in ${who}.\n  ${advice}`;
    case 'same-number': {
      const relation = first.reason === 'same-parent' ? 'and' : 'has the number of';
      const other = isOne && first.otherPath ? ` ${relation} ${quotedPath(first.otherPath)}` : '';
      return `${subject}${other}${cause}: ${standing(first)}\n  ${advice}`;
    }
    case 'same-file':
      return `${subject}, lines not comparable${cause}: ${standing(first)}\n  ${advice}`;
    default:
      return `${subject}: ${who} made the same change${first.besideBreak ? '' : '; it merges cleanly'}${cause && ` (${cause.slice(2)})`}.`;
  }
}

/** A command that is run in another of the session's worktrees would change that one. */
export function describeWorktree({ worktree }: OverlapItem): string {
  return worktree
    ? `\n  That is in the worktree ${quoted(worktree, LIMITS.pathLength)}. Run any command there.`
    : '';
}

/** One line for all the files of an answer that others hold too, on other lines. */
export function describeApart(items: OverlapItem[], files: string, isOne: boolean): string {
  const holders = uniqueBy(items, ({ who }) => who.key);
  const who = firstFew(holders, (item) => describeWho(item.who));
  const verb = holders.length === 1 ? 'holds' : 'hold';
  const outlook = items.some(({ besideBreak }) => besideBreak) ? '' : ', merges cleanly so far';
  const cause = items.length === 1 ? details(items[0] as OverlapItem).slice(2) : '';
  return `APART ${files}: ${who} ${verb} ${isOne ? 'it' : 'them'} too; different lines${outlook}${cause && ` (${cause})`}.`;
}

export function describeGenerated(files: string): string {
  return `GENERATED, also changed by others: ${files}. Regenerate after merging.`;
}

export function clearedReason({ member, own, ref, reason, stands }: ClearedItem): string {
  const clash = stands === 'breaks' ? 'would not build' : 'conflicts';
  const branch =
    ref &&
    (ref.source === 'pushed'
      ? `the pushed branch ${branchName(ref.branch)}`
      : 'the integration branch');
  const name = branch ?? (own ? 'your other session' : member);
  const session = own ? name : `${name}'s session`;
  const reasons: Record<ClearedReason, string> = {
    reverted: `${name} reverted the change.`,
    landed: `${name}'s change landed.`,
    'landed-in-conflict': `${name}'s change landed, and yours now ${clash} with the integration branch. Expect that at your next rebase or merge.`,
    'landed-unfetched': `${name}'s change landed, and as it was last seen, yours now ${clash} with the integration branch. To be sure, fetch and run: runi check`,
    'set-aside': `${name} stashed the change, or left a branch that has since landed or gone.`,
    'left-unmerged': `${name} left the branch with the change still unmerged.`,
    'gone-in-conflict': `${name} no longer holds it, and yours now ${clash} with the integration branch. Expect that at your next rebase or merge.`,
    'gone-pushed': `${name} no longer holds it, but may have pushed it. To see whether it still collides, fetch and run runi check.`,
    'number-landed': `${name}'s file with the same number or parent landed. Yours has to follow it.`,
    'ended-unmerged': `${session} ended with the change still unmerged.`,
    ended: `${session} ended.`,
    'worktree-removed': `the worktree of ${name} was removed.`,
    'removed-unmerged': `the worktree of ${name} was removed, with the change still unmerged on its branch.`,
    'let-go': `${name} no longer holds it.`,
    'branch-gone': `${name} is merged, deleted or idle, and counts no longer.`,
    'no-longer-yours': 'you no longer hold it: your change was reverted, set aside or landed.',
    driver:
      'its merge driver may have dropped one side of the change. Check that the file has both.',
    mended: 'that no longer stands in this worktree.',
    resolved: `it no longer collides with the work of ${name}.`,
  };
  return reasons[reason];
}

const SAY_WHAT_STANDS: ClearedReason[] = [
  'landed-in-conflict',
  'landed-unfetched',
  'gone-in-conflict',
  'gone-pushed',
  'number-landed',
  'driver',
];

export function describeCleared(first: ClearedItem, files: string): string {
  const others = first.hasOthers ? ' Another finding on that file still stands.' : '';
  if (!first.stands) return `CLEARED ${files}: ${clearedReason(first)}${others}`;
  const left =
    first.stands === 'same-file' ? 'The lines still cannot be compared.' : 'The conflict stands.';
  const isSaid = SAY_WHAT_STANDS.includes(first.reason);
  return `STANDS ${files}: ${clearedReason(first)}${isSaid ? '' : ` ${left}`}`;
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
  hidden: {
    lost: 'HIDDEN: a finding on an ignored file cannot be shown',
    back: 'CLEARED: no ignored file collides with other work any more.',
  },
};

export function describeNotice(notice: NoticeItem): string {
  switch (notice.type) {
    case 'switched':
      return `BRANCH: ${culprit(notice)} switched this checkout from ${branchName(notice.from)} to ${branchName(notice.to)}. Check before you edit or commit.`;
    case 'untracked':
      return 'UNTRACKED: the remote of your clone has changed, so Runi no longer watches it, and no warning does not mean no overlap. Tell your user to run: runi doctor';
    case 'vanished':
    case 'returned':
    case 'subagents':
      return describeOwnEdits(notice, somePaths(notice.paths));
    case 'claim-wanted':
      return `CLAIM WANTED ${examples(notice.patterns)}: ${notice.member} (session ${notice.holder}) was refused over your claim. Release it once you are done there.`;
    case 'claim-handed':
      return `CLAIM HANDED ${examples(notice.patterns)}: ${notice.member} gave you this claim. Release it once you are done there.`;
    case 'claim-lost':
      return describeLostClaim(notice);
    case 'lost-sight':
      if (notice.of === 'hidden')
        return `${SIGHT.hidden.lost}. ${quoted(notice.problem.message)} Tell your user.`;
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

export function envelopeOf({ member, session, meantFor, branch, about }: MessageItem): string {
  return [
    session ? `from ${member}'s agent session ${session}` : `from ${member}`,
    meantFor && `written for session ${meantFor}`,
    branch && `written for the branch ${branchName(branch)}`,
    about && `about ${quoted(about, BRANCH_SHOWN)}`,
  ]
    .filter(Boolean)
    .join(', ');
}

export function describeMessage(message: MessageItem): string {
  return `MESSAGE ${envelopeOf(message)}: ${quotedMessage(message.text)}`;
}
