import { RuniError } from '../../shared/errors.js';
import { settle } from './messages.js';
import type { Row } from './records.js';
import type { Caller, Edit, Workspace } from './workspace.js';

export function requireAdmin(state: Workspace, caller: Caller, action: string): void {
  if (state.members.get(caller.member)?.admin) return;
  throw new RuniError(
    `Only an admin can ${action}.`,
    "Ask one (runi members lists them), or have the relay's operator run: runi relay invite NAME --admin",
  );
}

export function recommendMode(edit: Edit, caller: Caller, mode: string | undefined): void {
  requireAdmin(edit.state, caller, 'recommend a mode');
  const workspace = edit.state.workspace.get('self');
  if (workspace) edit.put('workspace', 'self', { ...workspace, mode });
}

/** An invite whose maker was not recorded may be any admin's, so it goes with each of them. */
function voidInvitesBy(edit: Edit, member: string, machine?: string): void {
  const isAdmin = edit.state.members.get(member)?.admin === true;
  for (const [id, { madeBy }] of edit.state.invites.all) {
    const isTheirs =
      machine === undefined ? madeBy?.member === member : madeBy?.machine === machine;
    if (isTheirs || (isAdmin && madeBy === undefined)) edit.delete('invites', id);
  }
}

/** Also voids the invites that they made and those for their name, even if nobody has it yet. */
export function removeMember(edit: Edit, name: string): void {
  const { members, invites, machines, messages } = edit.state;
  const member = members.get(name);
  if (!member && invites.by('member', name).size === 0) {
    throw new RuniError(`This workspace has no member ${name}.`, 'To list them: runi members');
  }
  const admins = [...members.all.values()].filter(({ admin }) => admin);
  if (member?.admin && admins.length === 1) {
    throw new RuniError(
      `${name} is the last admin and cannot be removed.`,
      'Have another admin join first: runi invite NAME --admin',
    );
  }
  edit.delete('members', name);
  edit.deleteAll('invites', invites.by('member', name));
  voidInvitesBy(edit, name);
  for (const machine of machines.by('member', name).values()) forgetMachine(edit, machine);
  for (const message of messages.by('waitingFor', name).values()) settle(edit, message, 'expired');
}

/** For a machine that is lost, so the invites that it made go too. Its member stays. */
export function revokeMachine(edit: Edit, caller: Caller, member: string, name: string): void {
  if (member !== caller.member) requireAdmin(edit.state, caller, "revoke another member's machine");
  const machines = [...edit.state.machines.by('member', member).values()];
  const machine = machines.find((candidate) => candidate.name === name);
  if (!machine) {
    throw new RuniError(`${member} has no machine named ${name}.`, 'To list them: runi members');
  }
  voidInvitesBy(edit, member, machine.id);
  forgetMachine(edit, machine);
}

export function forgetMachine(
  edit: Edit,
  { id, member }: Pick<Row<'machines'>, 'id' | 'member'>,
): void {
  const { claims, unmerged, messages } = edit.state;
  edit.delete('machines', id);
  edit.delete('seats', id);
  edit.deleteAll('claims', claims.by('machine', id));
  edit.deleteAll('unmerged', unmerged.by('machine', id));
  // The machine may have shown a message without saying so, and no other may show it again.
  for (const message of messages.by('waitingFor', member).values()) {
    if (message.assignedTo === id) settle(edit, message, 'expired');
  }
}
