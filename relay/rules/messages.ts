import { RuniError } from '../../shared/errors.js';
import { LIMITS } from '../../shared/limits.js';
import { isForMember } from '../../shared/message-address.js';
import type { HolderInfo } from '../../shared/presence.js';
import type { MessageDraft, MessageState } from '../../shared/protocol.js';
import { MINUTE } from '../../shared/timing.js';
import { TryLater } from '../errors.js';
import { ANY_MACHINE, type Row } from './records.js';
import type { Caller, Edit, Workspace } from './workspace.js';

type StoredMessage = Row<'messages'>;

/** A machine's holders while it is online, and otherwise none. */
export type LiveHolders = (machine: string) => HolderInfo[];

export interface Machines {
  liveHolders: LiveHolders;
  isConnected(machine: string): boolean;
}

export function send(
  edit: Edit,
  caller: Caller,
  draft: MessageDraft,
  liveHolders: LiveHolders,
): MessageState {
  const { state, now } = edit;
  const known = state.messages.get(draft.id);
  // A machine that joins again has another id.
  if (known?.from.member === caller.member) return known.state;
  if (known) throw new RuniError('Another message has the same id.', 'Send it again.');

  const { branch } = draft.to;
  const to =
    branch === undefined
      ? { ...draft.to, member: draft.to.member.normalize() }
      : { member: caller.member, branch };
  checkRecipient(state, to);
  const sent = [...state.messages.by('sender', caller.machine).values()];
  if (sent.filter(({ sentAt }) => sentAt > now - MINUTE).length >= LIMITS.messagesPerMinute) {
    throw new TryLater(
      `A machine can send at most ${LIMITS.messagesPerMinute} messages a minute.`,
      'Wait a minute.',
    );
  }
  const from = { member: caller.member, machine: caller.machine };
  const message: StoredMessage = { ...draft, to, from, sentAt: now, state: 'waiting' };
  const assignedTo =
    branch === undefined
      ? (draft.to.machine ?? chooseMachine(state, message, liveHolders))
      : ANY_MACHINE;
  edit.put('messages', message.id, { ...message, assignedTo });
  return 'waiting';
}

function checkRecipient(state: Workspace, { member, machine, branch }: MessageDraft['to']): void {
  const forBranches = state.messages.by('forAnyMachine', 'waiting').size;
  if (branch !== undefined && forBranches >= LIMITS.waitingMessagesPerMember) {
    throw new RuniError(
      `${forBranches} messages to branches are already waiting in this workspace.`,
      'Send it to a member, or once some have arrived.',
    );
  }
  if (!state.members.get(member)) {
    throw new RuniError(`This workspace has no member ${member}.`, 'To list them: runi members');
  }
  if (machine !== undefined && state.machines.get(machine)?.member !== member) {
    throw new RuniError(
      `That machine of ${member} has left the workspace.`,
      `Send it to the member: runi send ${member} TEXT`,
    );
  }
  if (state.messages.by('waitingFor', member).size >= LIMITS.waitingMessagesPerMember) {
    throw new RuniError(
      `${member} already has ${LIMITS.waitingMessagesPerMember} messages waiting.`,
      'Send it once they have read some.',
    );
  }
}

/** Where the member's agent was last active, or else the member's only machine. */
function chooseMachine(
  state: Workspace,
  { to, from, fromSession }: StoredMessage,
  liveHolders: LiveHolders,
): string | undefined {
  const machines = [...state.machines.by('member', to.member).keys()];
  if (machines.length === 1) return machines[0];
  let latest: { machine: string; activeAt: number } | undefined;
  for (const machine of machines) {
    for (const info of liveHolders(machine)) {
      const isSender = machine === from.machine && info.session === fromSession;
      if (isSender || info.state === 'unmerged' || info.agent === 'manual') continue;
      if (!latest || info.lastActiveAt > latest.activeAt) {
        latest = { machine, activeAt: info.lastActiveAt };
      }
    }
  }
  return latest?.machine;
}

/** Those that no machine has, and those for the member that an absent machine was to deliver. */
export function messagesToAssign(
  state: Workspace,
  member: string,
  isConnected: Machines['isConnected'],
): StoredMessage[] {
  return [...state.messages.by('waitingFor', member).values()].filter(
    (message) => isForMember(message) && !(message.assignedTo && isConnected(message.assignedTo)),
  );
}

export function assignMessages(edit: Edit, member: string, machines: Machines): void {
  for (const message of messagesToAssign(edit.state, member, machines.isConnected)) {
    const assignedTo = chooseMachine(edit.state, message, machines.liveHolders);
    if (assignedTo && assignedTo !== message.assignedTo)
      edit.put('messages', message.id, { ...message, assignedTo });
  }
}

/** A receipt that comes again, or after the message expired, changes nothing. */
export function acceptReceipt(edit: Edit, caller: Caller, id: string, state: MessageState): void {
  const message = edit.state.messages.get(id);
  if (message?.state !== 'waiting') return;
  const hasHadIt = isForMember(message) && message.to.member === caller.member;
  // One machine cannot decline for all the others.
  const isTaken = state === 'delivered' && (hasHadIt || message.assignedTo === ANY_MACHINE);
  if (isTaken || message.assignedTo === caller.machine) settle(edit, message, state);
}

/** The id stays, so that a sender who missed the receipt does not send the message anew. */
export function settle(edit: Edit, message: StoredMessage, state: MessageState): void {
  edit.put('messages', message.id, { ...message, text: '', state, settledAt: edit.now });
}
