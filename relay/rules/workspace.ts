import type { Random } from '../secrets.js';
import { ANY_MACHINE, keyOf, type Row, type TableName } from './records.js';
import { Table } from './table.js';

/** One workspace's records in memory, with the indexes that the rules need. */
export class Workspace {
  readonly workspace = new Table<Row<'workspace'>>();
  readonly members = new Table<Row<'members'>>();
  readonly machines = new Table<Row<'machines'>, 'member' | 'tokenHash'>({
    member: (machine) => machine.member,
    tokenHash: (machine) => machine.tokenHash,
  });
  readonly invites = new Table<Row<'invites'>, 'member'>({ member: (invite) => invite.member });
  readonly removals = new Table<Row<'removals'>>();
  readonly repositories = new Table<Row<'repositories'>>();
  readonly claims = new Table<Row<'claims'>, 'machine' | 'repository'>({
    machine: (claim) => claim.machine,
    repository: (claim) => claim.repository,
  });
  readonly messages = new Table<Row<'messages'>, 'sender' | 'waitingFor' | 'forAnyMachine'>({
    sender: (message) => message.from.machine,
    waitingFor: (message) => (message.state === 'waiting' ? message.to.member : undefined),
    forAnyMachine: (message) => (message.assignedTo === ANY_MACHINE ? message.state : undefined),
  });
  readonly unmerged = new Table<Row<'unmerged'>, 'machine'>({ machine: (work) => work.machine });
  readonly signIns = new Table<Row<'signIns'>, 'relay'>({ relay: (signIn) => signIn.relay });
  readonly leases = new Table<Row<'leases'>>();
}

/** One decision in the making. Its writes take effect together, and `state` does not show them. */
export class Edit {
  readonly writes = new Map<string, object | undefined>();
  /** Losing these writes in a power cut would do no harm, so they need not wait for the disk. */
  lazy = false;

  constructor(
    readonly state: Workspace,
    readonly now: number,
    readonly random: Random,
  ) {}

  put<Name extends TableName>(table: Name, id: string, row: Row<Name>): void {
    this.writes.set(keyOf(table, id), row);
  }

  delete(table: TableName, id: string): void {
    this.writes.set(keyOf(table, id), undefined);
  }

  deleteAll(table: TableName, rows: ReadonlyMap<string, unknown>): void {
    for (const id of rows.keys()) this.delete(table, id);
  }
}

/** Who asks. The token decides it, never a field in a frame. */
export interface Caller {
  member: string;
  machine: string;
}
