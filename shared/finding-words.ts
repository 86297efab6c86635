/** How a finding is read out, alike in a terminal, a tool's answer and a prompt. */

import { dropsASide } from './finding.js';
import type { CheckFinding } from './local-api.js';
import { type Break, breakSentence } from './names/words.js';
import type { GradeReason } from './overlap-kinds.js';
import type { FindingStatus, ForecastSide } from './status.js';
import { inert } from './text.js';

/** Sets off someone else's text: by quotes for a model, and not at all for a person. */
export type Quote = (text: string) => string;

export type Cause = Break & Pick<FindingStatus, 'kind' | 'renamedTo' | 'commit'>;

/** What has gone wrong in one worktree, with no other side. Each is said of the finding's file. */
const FAULTS: Partial<Record<GradeReason, (commit: string) => string>> = {
  'dropped-in-merge': (commit) =>
    `a merge, rebase or reset dropped lines that were in no conflict, which commit ${commit} has`,
  'duplicate-key': () =>
    'it has one key twice, as after a merge of two sides that add one dependency',
  'stash-taken': (commit) =>
    `this worktree's stash was popped in another, and commit ${commit} still has it`,
  'others-stash': (commit) =>
    `this change is another worktree's stash, which commit ${commit} still has`,
  'force-pushed': (commit) =>
    `a force-push took commit ${commit}, which changed it, off the shared branch`,
  'borrowed-changed': (commit) =>
    `the branch carries borrowed work up to commit ${commit}, and that work has moved on`,
  'borrowed-gone': (commit) =>
    `the branch carries borrowed work up to commit ${commit}, and that work has landed or was abandoned`,
  'borrowed-merged': (commit) =>
    `the branch carries borrowed work up to commit ${commit}, and that work is now on another branch`,
  'finished-branch': (commit) =>
    `the branch was merged at commit ${commit} and is finished, so its later commits will not land`,
};

export function isFault({ reason }: Pick<FindingStatus, 'reason'>): boolean {
  return reason !== undefined && reason in FAULTS;
}

/** Why a finding asks for less than its kind says. */
export function marksOf(finding: Omit<FindingStatus, 'id'>): string[] {
  return (['routine', 'bot', 'accepted'] as const).filter((mark) => finding[mark]);
}

/** What a finding rests on, where its kind and lines do not say. `names` stand for its sides. */
export function causeOf(finding: Cause, names: [string, string], quote: Quote): string | undefined {
  const { kind, reason, actor = 0, path, otherPath = path, renamedTo = '' } = finding;
  const [doer, other] = actor === 0 ? names : names.toReversed();
  const [doerPath = '', restPath = ''] = actor === 0 ? [path, otherPath] : [otherPath, path];
  const to = renamedTo ? ` to ${quote(renamedTo)}` : '';
  const fault = reason && FAULTS[reason];
  if (fault) return fault(finding.commit ?? '');
  if (dropsASide(finding)) {
    const second = reason === 'keeps-ours' ? 'second' : 'first';
    if (finding.actor === undefined)
      return `a merge driver keeps one side whole, and would drop the change of whichever of ${doer} and ${other} lands ${second}`;
    const [landing, merging] = [doer, other].map((name) =>
      name === 'you' ? 'this worktree' : name,
    );
    return `a merge driver keeps one side whole: a rebase or the landing would drop the change of ${landing}, and a merge into the branch would drop that of ${merging}`;
  }
  if (kind === 'undoes') return `${doer} never edited it, yet would take back what landed in it`;
  if (kind === 'breaks') return breakSentence(finding, names, quote);
  switch (reason) {
    case 'both-added':
      return 'added by both';
    case 'edit-against-delete':
      return 'edited by one and deleted by the other';
    case 'binary':
      return 'not mergeable by lines';
    case 'submodule':
      return 'a submodule that the two point at different commits';
    case 'renamed':
      return finding.actor === undefined ? 'renamed by one' : `${doer} renamed it${to}`;
    case 'two-names':
      return `${doer} renamed it${to}, and ${other} gave it another name`;
    case 'rename-against-delete':
      return `${doer} renamed it${to}, and ${other} deleted it`;
    case 'directory-moved':
      return `${other} added ${quote(restPath)} in a directory that ${doer} moved${to}`;
    case 'file-against-directory':
      return `${doer} made ${quote(doerPath)} a file, and ${other} a directory`;
    case 'two-spellings':
      return `${quote(doerPath)} and ${quote(restPath)} are one file on a disk that ignores case`;
    case 'version':
      return 'both raise the version to the same number, so two releases would share it';
    case 'same-parent':
      return 'both migrations follow the same one, which leaves two heads';
    case 'restack':
      return `${other} rewrote commits that ${doer} built on, so ${doer} must restack`;
    case 'unresolved':
      return 'a conflict that git left in it is not settled';
    case 'already-landed':
      return 'this change has already landed, and would conflict if merged again';
    default:
      return undefined;
  }
}

/** For a step of a plan, which is the finding's first side. Only a number that is taken has no cause of its own. */
export function whatToChange(finding: Cause, names: [string, string], quote: Quote): string {
  const { path, otherPath = path } = finding;
  return causeOf(finding, names, quote) ?? `${quote(path)} has the number of ${quote(otherPath)}`;
}

/** A side as the subject of a sentence. An author's name is free text, unlike a member's. */
export function nameOf(
  { source, member, here }: Pick<ForecastSide, 'source' | 'member' | 'here'>,
  quote: Quote,
): string {
  if (here) return 'you';
  if (source === 'integration') return 'the integration branch';
  return source === 'pushed' ? quote(member) : inert(member);
}

export function describeSide(side: ForecastSide, quote: Quote, agent?: string): string {
  const branch = side.branch === null ? '(detached)' : quote(side.branch);
  const owner = side.own ? 'your' : `${inert(side.member)}'s`;
  if (side.here) return `this worktree, on ${branch}`;
  switch (side.source) {
    case 'integration':
      return `the integration branch, ${branch}`;
    case 'pushed':
      return `the pushed branch ${branch}, by ${quote(side.member)}`;
    case 'unmerged':
      return `${owner} unmerged work on ${branch}`;
    case 'session':
      return `${owner} ${inert([agent, 'session', side.session].filter(Boolean).join(' '))} on ${branch}`;
  }
}

function otherSideOf({ against, member = 'someone', branch, session }: CheckFinding): ForecastSide {
  return { source: against, member, branch, session };
}

/** The other side of a finding of a check. */
export function describeChecked(finding: CheckFinding, quote: Quote): string {
  const side = otherSideOf(finding);
  if (finding.reason === 'unresolved') return 'an earlier merge, rebase or stash';
  if (isFault(finding)) return "this worktree's own history";
  if (finding.upstream) return `its own upstream, ${quote(side.branch ?? '')}`;
  return describeSide(side, quote, finding.agent);
}

export function causeOfCheck(finding: CheckFinding, quote: Quote): string | undefined {
  return causeOf(finding, ['you', nameOf(otherSideOf(finding), quote)], quote);
}
