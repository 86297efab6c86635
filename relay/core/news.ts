/** What daemons are told of a workspace's records: all of them on connect, then what changes. */
import { isDeepStrictEqual } from 'node:util';
import type { Claim, Message, RelayFrame } from '../../shared/protocol.js';
import type { Problem } from '../../shared/status.js';
import { ANY_MACHINE, type Row } from '../rules/records.js';
import type { Caller, Workspace } from '../rules/workspace.js';
import type { Attendance } from './attendance.js';
import { encode } from './encode.js';
import type { Change } from './ledger.js';
import type { Roster } from './roster.js';

const DIRECTORY = ['workspace', 'members', 'machines', 'repositories'];

export class News {
  constructor(
    private readonly state: Workspace,
    private readonly attendance: Attendance,
    private readonly roster: Roster,
  ) {}

  greeting({ member, machine }: Caller, now: number, problem: Problem | undefined): Buffer[] {
    const claims = [...this.state.claims.all.values()].filter(({ expiresAt }) => expiresAt > now);
    const messages = [...this.state.messages.by('waitingFor', member).values()]
      .filter(({ assignedTo }) => assignedTo === machine)
      .sort((a, b) => a.sentAt - b.sentAt);
    const removals = this.isAdmin(machine) ? [...this.state.removals.all.values()] : [];
    return [
      ...encode({ type: 'welcome', now }),
      ...encode(this.workspaceFrame()),
      ...encode({ type: 'claims', full: true, added: claims, removed: [] }),
      ...this.roster.snapshotFor(machine),
      ...(problem ? encode({ type: 'health', problem }) : []),
      ...(this.state.messages.by('forAnyMachine', 'waiting').size > 0
        ? encode(this.branchMessagesFrame())
        : []),
      ...removals.flatMap((removal) => encode({ type: 'removal', removal })),
      ...encode({ type: 'synced' }),
      ...messages.map(messageFrame).flatMap(encode),
    ];
  }

  tell(changes: Change[]): void {
    if (this.attendance.here.size === 0) return;
    const added: Claim[] = [];
    const removed: string[] = [];
    const workChanged = new Set<string | undefined>();
    for (const { table, id, before, after } of changes) {
      if (table === 'claims' && after) added.push(after);
      else if (table === 'claims') removed.push(id);
      else if (table === 'unmerged') workChanged.add((after ?? before)?.machine);
    }
    if (changes.some(({ table }) => DIRECTORY.includes(table))) {
      this.attendance.broadcast(this.workspaceFrame());
    }
    if (added.length + removed.length > 0) {
      this.attendance.broadcast({ type: 'claims', full: false, added, removed });
    }
    if (
      changes.some(({ table, after }) => table === 'messages' && after?.assignedTo === ANY_MACHINE)
    ) {
      this.attendance.broadcast(this.branchMessagesFrame());
    }
    for (const machine of workChanged) if (machine) this.roster.announceWorkLeftBy(machine);
    for (const { table, id, before, after } of changes) {
      if (table === 'messages' && after) this.tellOfMessage(before, after);
      if (table === 'removals' && after) this.tellAdmins({ type: 'removal', removal: after });
      if (table === 'signIns' && after && !isDeepStrictEqual(before?.profile, after.profile)) {
        this.attendance.broadcast({ type: 'profile', machine: id, profile: after.profile });
      }
    }
  }

  private isAdmin(machine: string): boolean {
    const member = this.state.machines.get(machine)?.member ?? '';
    return this.state.members.get(member)?.admin === true;
  }

  private tellAdmins(frame: RelayFrame): void {
    for (const machine of this.attendance.here.keys()) {
      if (this.isAdmin(machine)) this.attendance.sendTo(machine, frame);
    }
  }

  private tellOfMessage(before: Row<'messages'> | undefined, message: Row<'messages'>): void {
    const { id, state, assignedTo, from } = message;
    if (state !== 'waiting') this.attendance.sendTo(from.machine, { type: 'receipt', id, state });
    else if (assignedTo && assignedTo !== before?.assignedTo) {
      this.attendance.sendTo(assignedTo, messageFrame(message));
    }
  }

  private workspaceFrame(): RelayFrame {
    const members = Array.from(this.state.members.all.values(), ({ name, admin }) => ({
      name,
      admin,
      machines: Array.from(this.state.machines.by('member', name).values(), (machine) => ({
        id: machine.id,
        name: machine.name,
        lastSeenAt: this.attendance.lastSeenAt(machine.id),
        profile: this.state.signIns.get(machine.id)?.profile,
      })),
    }));
    const repositories = [...this.state.repositories.all.values()];
    const mode = this.state.workspace.get('self')?.mode;
    return { type: 'workspace', members, repositories, mode };
  }

  private branchMessagesFrame(): RelayFrame {
    const waiting = [...this.state.messages.by('forAnyMachine', 'waiting').values()];
    const messages = waiting.sort((a, b) => a.sentAt - b.sentAt).map(messageIn);
    return { type: 'branch-messages', messages };
  }
}

function messageIn(row: Row<'messages'>): Message {
  const { id, to, from, fromSession, repository, text, sentAt } = row;
  return { id, to, from, fromSession, repository, text, sentAt };
}

function messageFrame(row: Row<'messages'>): RelayFrame {
  return { type: 'message', message: messageIn(row) };
}
