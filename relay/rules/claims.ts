import { RuniError } from '../../shared/errors.js';
import { LIMITS } from '../../shared/limits.js';
import { findConflicts } from '../../shared/patterns/decide.js';
import type { Claim, ClaimConflict, ClaimDraft, RelayRequest } from '../../shared/protocol.js';
import { TIMING } from '../../shared/timing.js';
import { RELAY_LIMITS } from '../limits.js';
import type { LiveHolders } from './messages.js';
import type { Caller, Edit, Workspace } from './workspace.js';

/** Grants all the drafts, or none and returns why. `absence` is how long a machine has been away. */
export function claim(
  edit: Edit,
  caller: Caller,
  drafts: ClaimDraft[],
  absence: (machine: string) => number,
): ClaimConflict[] {
  const { state, now } = edit;
  checkDrafts(state, caller, drafts);
  // A claim that still stands was checked against every other when the later of them was granted.
  const contested = drafts.filter((draft) => !renews(draft, state.claims.get(draft.id), now));
  // Daemons renew every claim on every connect, and so would renew what a power cut lost.
  edit.lazy = contested.length === 0;
  const redrafted = new Set(contested.map(({ id }) => id));
  const standing: Claim[] = [];
  const abandoned: Claim[] = [];
  for (const repository of new Set(contested.map((draft) => draft.repository))) {
    for (const rival of state.claims.by('repository', repository).values()) {
      if (rival.expiresAt <= now || redrafted.has(rival.id)) continue;
      (absence(rival.machine) > TIMING.absentClaimGrace ? abandoned : standing).push(rival);
    }
  }

  const conflicts = findConflicts(contested, standing, caller.machine);
  if (conflicts.length > 0) return conflicts.slice(0, RELAY_LIMITS.conflictsPerRefusal);
  evict(edit, caller, contested, abandoned);
  for (const draft of drafts) {
    const expiresAt = Math.min(draft.expiresAt, now + TIMING.claimMax);
    const { machine, member } = caller;
    edit.put('claims', draft.id, { ...draft, expiresAt, machine, member });
  }
  return [];
}

/** `findConflicts` names only the first few, so it is asked until it names none. */
function evict(edit: Edit, caller: Caller, drafts: ClaimDraft[], abandoned: Claim[]): void {
  const evicted = new Set(
    findConflicts(drafts, abandoned, caller.machine).map(({ against }) => against.id),
  );
  if (evicted.size === 0) return;
  for (const id of evicted) edit.delete('claims', id);
  const others = abandoned.filter(({ id }) => !evicted.has(id));
  evict(edit, caller, drafts, others);
}

function renews(draft: ClaimDraft, held: Claim | undefined, now: number): boolean {
  return (
    held !== undefined &&
    held.expiresAt > now &&
    held.pattern === draft.pattern &&
    held.repository === draft.repository &&
    held.session === draft.session
  );
}

function checkDrafts(state: Workspace, caller: Caller, drafts: ClaimDraft[]): void {
  const own = state.claims.by('machine', caller.machine);
  const added = drafts.filter(({ id }) => !own.has(id));
  if (drafts.some(({ repository }) => !state.repositories.get(repository))) {
    throw new RuniError('The workspace does not track this repository.', 'Run: runi track');
  }
  if (added.some(({ id }) => state.claims.get(id))) {
    throw new RuniError('Another machine has a claim with the same id.', 'Claim it again.');
  }
  if (own.size + added.length > LIMITS.claimsPerMachine) {
    throw new RuniError(
      `A machine can have at most ${LIMITS.claimsPerMachine} claims.`,
      'Use wider patterns, or release some: runi release',
    );
  }
}

export function retain(edit: Edit, caller: Caller, ids: string[]): void {
  const kept = new Set(ids);
  for (const id of edit.state.claims.by('machine', caller.machine).keys()) {
    if (!kept.has(id)) edit.delete('claims', id);
  }
}

export function handOver(
  edit: Edit,
  caller: Caller,
  { ids, to }: Extract<RelayRequest, { op: 'hand-over' }>,
  liveHolders: LiveHolders,
): void {
  const { state } = edit;
  const holder = liveHolders(to.machine).find(
    ({ id, state }) => id === to.holder && state !== 'unmerged',
  );
  const member = state.machines.get(to.machine)?.member;
  if (!holder || !member)
    throw new RuniError('That session is not live.', 'See those that are: runi status');
  const added = to.machine === caller.machine ? 0 : ids.length;
  if (state.claims.by('machine', to.machine).size + added > LIMITS.claimsPerMachine)
    throw new RuniError(
      `A machine can have at most ${LIMITS.claimsPerMachine} claims.`,
      'Hand over fewer.',
    );
  for (const id of ids) {
    const held = state.claims.by('machine', caller.machine).get(id);
    if (held?.repository !== holder.repository)
      throw new RuniError(
        'The relay has no such claim of yours in that repository.',
        'Claim it again.',
      );
    const owner = {
      machine: to.machine,
      member,
      session: holder.session,
      holder: holder.id,
      under: undefined,
    };
    edit.put('claims', id, { ...held, ...owner, handedBy: caller.member });
  }
}

export function expireClaims(edit: Edit): void {
  for (const { id, expiresAt } of edit.state.claims.all.values()) {
    if (expiresAt <= edit.now) edit.delete('claims', id);
  }
}
