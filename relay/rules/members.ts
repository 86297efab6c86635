import { RuniError } from '../../shared/errors.js';
import { LIMITS } from '../../shared/limits.js';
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
function invitesMadeBy(state: Workspace, member: string, machine?: string): string[] {
  const isAdmin = state.members.get(member)?.admin === true;
  const theirs = [...state.invites.all].filter(([, { madeBy }]) => {
    if (madeBy === undefined) return isAdmin;
    return machine === undefined ? madeBy?.member === member : madeBy?.machine === machine;
  });
  return theirs.map(([id]) => id);
}

/** Takes the access away, and keeps the record that admins' daemons remember. */
function carryOut(edit: Edit, removal: Row<'removals'>): void {
  for (const id of removal.invites) edit.delete('invites', id);
  for (const id of removal.machines) {
    const machine = edit.state.machines.get(id);
    if (machine) forgetMachine(edit, machine);
  }
  edit.put('removals', removal.id, removal);
  const newestFirst = [removal, ...edit.state.removals.all.values()].sort((a, b) => b.at - a.at);
  for (const { id } of newestFirst.slice(LIMITS.removalsKept)) edit.delete('removals', id);
}

function forgetMember(edit: Edit, name: string): void {
  edit.delete('members', name);
  const waiting = edit.state.messages.by('waitingFor', name);
  for (const message of waiting.values()) settle(edit, message, 'expired');
}

/** Also voids the invites that they made and those for their name, even if nobody has it yet. */
export function removeMember(edit: Edit, name: string): void {
  const { members, invites, machines } = edit.state;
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
  carryOut(edit, {
    id: edit.random(8),
    at: edit.now,
    member: name,
    machines: [...machines.by('member', name).keys()],
    invites: [...invites.by('member', name).keys(), ...invitesMadeBy(edit.state, name)],
  });
  forgetMember(edit, name);
}

/** For a machine that is lost, so the invites that it made go too. Its member stays. */
export function revokeMachine(edit: Edit, caller: Caller, member: string, name: string): void {
  if (member !== caller.member) requireAdmin(edit.state, caller, "revoke another member's machine");
  const machines = [...edit.state.machines.by('member', member).values()];
  const machine = machines.find((candidate) => candidate.name === name);
  if (!machine) {
    throw new RuniError(`${member} has no machine named ${name}.`, 'To list them: runi members');
  }
  // In a backup, the invite that it came by may be unused still.
  const used = [...edit.state.invites.by('member', member)].filter(([, invite]) => invite.used);
  carryOut(edit, {
    id: edit.random(8),
    at: edit.now,
    machines: [machine.id],
    invites: [...used.map(([id]) => id), ...invitesMadeBy(edit.state, member, machine.id)],
  });
}

/** Adds the member's older machines, and whatever has come of access that should have been gone. */
function withConsequences(state: Workspace, removal: Row<'removals'>): Row<'removals'> {
  const machines = new Set(removal.machines);
  const invites = new Set(removal.invites);
  const inOrderOfJoining = [...state.machines.all.values()].sort((a, b) => a.joinedAt - b.joinedAt);
  for (const { id, member, joinedAt, invite } of inOrderOfJoining) {
    const isDue = joinedAt > removal.at ? invites.has(invite ?? '') : member === removal.member;
    if (isDue) machines.add(id);
    if (!machines.has(id)) continue;
    for (const made of invitesMadeBy(state, member, id)) invites.add(made);
  }
  return { ...removal, machines: [...machines], invites: [...invites] };
}

/** For records that were restored from before the removal. Whoever was invited again stays. */
export function repeatRemoval(edit: Edit, remembered: Row<'removals'>): void {
  const { state } = edit;
  if (state.removals.get(remembered.id)) return;
  const removal = withConsequences(state, remembered);
  carryOut(edit, removal);
  const { member: name } = removal;
  if (name === undefined) return;
  const machines = [...state.machines.by('member', name).values()];
  const staying = machines.filter(({ id }) => !removal.machines.includes(id));
  if (staying.length === 0) {
    forgetMember(edit, name);
  } else if (staying.length < machines.length) {
    // They joined while the old membership was back, and so took over its rights.
    const admin = staying.some(({ invite = '' }) => state.invites.get(invite)?.admin);
    edit.put('members', name, { name, admin });
  }
}

export function forgetMachine(
  edit: Edit,
  { id, member }: Pick<Row<'machines'>, 'id' | 'member'>,
): void {
  const { claims, unmerged, messages } = edit.state;
  edit.delete('machines', id);
  edit.delete('signIns', id);
  edit.deleteAll('claims', claims.by('machine', id));
  edit.deleteAll('unmerged', unmerged.by('machine', id));
  // The machine may have shown a message without saying so, and no other may show it again.
  for (const message of messages.by('waitingFor', member).values()) {
    if (message.assignedTo === id) settle(edit, message, 'expired');
  }
}
