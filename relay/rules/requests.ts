import type { RelayRequest, RelayResult } from '../../shared/protocol.js';
import { claim, handOver, retain } from './claims.js';
import { invite } from './invites.js';
import {
  forgetMachine,
  recommendMode,
  removeMember,
  repeatRemoval,
  requireAdmin,
  revokeMachine,
} from './members.js';
import { acceptReceipt, type Machines, send } from './messages.js';
import { track, untrack } from './repositories.js';
import { describeMachine } from './sign-ins.js';
import type { Caller, Edit } from './workspace.js';

/** What the rules need to know beyond the records. */
export interface Circumstances extends Machines {
  workspaceName: string;
  absence(machine: string): number;
}

export function decideRequest(
  edit: Edit,
  caller: Caller,
  request: Exclude<RelayRequest, { op: 'sync' }>,
  { workspaceName, absence, liveHolders }: Circumstances,
): RelayResult<RelayRequest['op']> {
  switch (request.op) {
    case 'claim':
      return { conflicts: claim(edit, caller, request.claims, absence) };
    case 'retain':
      retain(edit, caller, request.ids);
      return {};
    case 'hand-over':
      handOver(edit, caller, request, liveHolders);
      return {};
    case 'send':
      return { state: send(edit, caller, request.message, liveHolders) };
    case 'receipt':
      acceptReceipt(edit, caller, request.id, request.state);
      return {};
    case 'track':
      track(edit, caller, request.repository);
      return {};
    case 'untrack':
      requireAdmin(edit.state, caller, 'untrack a repository');
      untrack(edit, request.repository);
      return {};
    case 'invite':
      requireAdmin(edit.state, caller, 'invite');
      return invite(edit, workspaceName, request, caller);
    case 'remove':
      requireAdmin(edit.state, caller, 'remove a member');
      removeMember(edit, request.member.normalize());
      return {};
    case 'revoke':
      revokeMachine(edit, caller, request.member.normalize(), request.machine);
      return {};
    case 'repeat-removal':
      requireAdmin(edit.state, caller, 'repeat a removal');
      repeatRemoval(edit, request.removal);
      return {};
    case 'recommend':
      recommendMode(edit, caller, request.mode);
      return {};
    case 'describe':
      describeMachine(edit, caller.machine, request.profile);
      return {};
    case 'leave':
      forgetMachine(edit, { id: caller.machine, member: caller.member });
      return {};
  }
}
