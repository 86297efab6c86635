import { RuniError, UsageError } from '../../shared/errors.js';
import { LIMITS } from '../../shared/limits.js';
import type { Identity, RelayResult } from '../../shared/protocol.js';
import { shortAge } from '../../shared/timing.js';
import { Fatal } from '../errors.js';
import { RELAY_LIMITS, RELAY_TIMING } from '../limits.js';
import { hashOf, newSecret } from '../secrets.js';
import type { Caller, Edit, Workspace } from './workspace.js';

export interface InviteTerms {
  member: string;
  admin: boolean;
  reusable: boolean;
  ttl: number;
}

const ASK_AGAIN = 'Ask an admin for a new one: runi invite NAME';

/** Creates the workspace if it is new. `madeBy` is null for the relay's operator. */
export function invite(
  edit: Edit,
  workspace: string,
  terms: InviteTerms,
  madeBy: Caller | null,
): RelayResult<'invite'> {
  const { member, admin, reusable, ttl } = terms;
  if (ttl > RELAY_TIMING.inviteMax) {
    const longest = shortAge(RELAY_TIMING.inviteMax);
    throw new UsageError(`An invite lasts at most ${longest}.`, 'Give a shorter --ttl.');
  }
  if (edit.state.invites.all.size >= RELAY_LIMITS.invitesPerWorkspace) {
    throw new RuniError(
      `This workspace has its limit of ${RELAY_LIMITS.invitesPerWorkspace} invites.`,
      'Give containers one reusable invite between them. Old invites go a week after they expire.',
    );
  }
  if (!edit.state.workspace.get('self')) {
    edit.put('workspace', 'self', { name: workspace, salt: edit.random(16) });
  }
  const code = newSecret(workspace, edit.random);
  const expiresAt = edit.now + ttl;
  const row = { member: member.normalize(), admin, reusable, used: false, expiresAt, madeBy };
  edit.put('invites', hashOf(code), row);
  return { code, expiresAt };
}

export function unknownInvite(): Fatal {
  return new Fatal(
    'The relay does not know this invite: it is mistyped, was revoked or is for another relay.',
    ASK_AGAIN,
  );
}

export function join(
  edit: Edit,
  code: string,
  machineName: string,
): { identity: Identity; token: string } {
  const { state, now } = edit;
  const workspace = state.workspace.get('self');
  const terms = state.invites.get(hashOf(code));
  if (!workspace || !terms) throw unknownInvite();
  if (terms.used) throw new Fatal('This invite has already been used.', ASK_AGAIN);
  if (terms.expiresAt <= now) throw new Fatal('This invite has expired.', ASK_AGAIN);
  if (state.machines.all.size >= RELAY_LIMITS.machinesPerWorkspace) {
    throw new RuniError(
      `This workspace has its limit of ${RELAY_LIMITS.machinesPerWorkspace} machines.`,
      'Ask an admin to remove members who have gone: runi members remove NAME',
    );
  }

  const { member } = terms;
  const isFirst = state.members.all.size === 0;
  const admin = isFirst || terms.admin || state.members.get(member)?.admin === true;
  const id = edit.random(8);
  const token = newSecret(workspace.name, edit.random);
  edit.put('members', member, { name: member, admin });
  edit.put('machines', id, {
    id,
    name: unusedName(state, member, machineName),
    member,
    tokenHash: hashOf(token),
    joinedAt: now,
    temporary: terms.reusable,
    invite: hashOf(code),
  });
  if (!terms.reusable) edit.put('invites', hashOf(code), { ...terms, used: true });
  const identity = { workspace: workspace.name, member, machine: id, salt: workspace.salt };
  return { identity, token };
}

/** `laptop`, `laptop-2`, `laptop-3`. */
function unusedName(state: Workspace, member: string, wanted: string): string {
  const taken = new Set([...state.machines.by('member', member).values()].map(({ name }) => name));
  let name = wanted;
  for (let number = 2; taken.has(name); number++) {
    const suffix = `-${number}`;
    const stem = wanted.slice(0, LIMITS.nameLength - suffix.length);
    // The cut can split a surrogate pair.
    name = stem.replace(/\p{Cs}/u, '') + suffix;
  }
  return name;
}
