/** How the sides of a finding are named. */

import { formatSpans } from '../../../shared/advice.js';
import type { Listed, ListedSide } from '../../../shared/status-rows.js';
import { inert } from '../../../shared/text.js';
import { spansOn } from './findings.js';

/** Whose it is. The integration branch is everyone's, whoever committed last. */
export function ownerOf({ source, own, member, branch }: ListedSide): string {
  if (source === 'integration') return inert(branch ?? 'integration branch');
  return own ? 'you' : inert(member);
}

/** Its agent, or where work without a live session is known from. */
export function originOf({ source, agent }: ListedSide): string {
  return source === 'integration' ? 'since the branch began' : (agent ?? source);
}

/** What tells it from a side with the same owner, agent and branch, if there is one. */
export function distinction(side: ListedSide, sides: ListedSide[]): string | undefined {
  const twins = sides.filter(
    (other) =>
      other !== side &&
      other.member === side.member &&
      other.branch === side.branch &&
      originOf(other) === originOf(side),
  );
  if (twins.length === 0) return undefined;
  const differs = (key: 'worktree' | 'machine'): boolean =>
    twins.every((twin) => twin[key] !== side[key]);
  if (side.machine && differs('machine')) return `machine ${inert(side.machine)}`;
  if (side.worktree && differs('worktree')) return `worktree ${inert(side.worktree)}`;
  return side.session && `session ${side.session}`;
}

/** The least that tells it from the other sides. */
export function shortName(side: ListedSide, sides: ListedSide[]): string {
  const isUnique = (key: 'member' | 'branch' | 'agent'): boolean =>
    sides.every((other) => other === side || other[key] !== side[key]);
  if (side.source === 'integration' || isUnique('member')) return ownerOf(side);
  if (side.branch && isUnique('branch')) return inert(side.branch);
  if (isUnique('agent')) return originOf(side);
  return distinction(side, sides) ?? describeSide(side, sides);
}

/** "bo’s codex on rate-limit". */
export function describeSide(side: ListedSide, sides: ListedSide[]): string {
  if (side.source === 'integration') return ownerOf(side);
  const whose = side.own ? 'your' : `${inert(side.member)}’s`;
  const what = side.agent === 'manual' ? 'own edits' : (side.agent ?? `${side.source} work`);
  const words = `${whose} ${what} on ${inert(side.branch ?? 'a detached HEAD')}`;
  const extra = distinction(side, sides);
  return extra ? `${words} (${extra})` : words;
}

/** Where a message for it goes. A pushed branch's author need not be a member. */
export function recipientOf(side: ListedSide): string | undefined {
  const { source, session, agent, member, own, branch } = side;
  if (source === 'integration') return undefined;
  const person = own ? undefined : member;
  // A person's own edits have no prompt for a message to arrive with.
  if (session) return agent === 'manual' ? person : session;
  if (branch !== null) return `branch:${branch}`;
  return source === 'pushed' ? undefined : person;
}

/** "lines 40-58", in that side's own copy. */
export function linesOn(finding: Listed, side: number): string | undefined {
  const spans = spansOn(finding, side);
  if (spans.length === 0) return undefined;
  const shown = formatSpans(spans);
  return /^\d+$/.test(shown) ? `line ${shown}` : `lines ${shown}`;
}
