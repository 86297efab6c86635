/** What a workspace's records say of who can get in, for whoever restores them. */
import { groupBy } from '../shared/collections.js';
import { RECORD_SCHEMAS, type Row, splitKey, type TableName } from './rules/records.js';

type Records = Record<string, unknown>;

export interface Access {
  workspace: string;
  members: { name: string; admin: boolean; machines: string[] }[];
  /** Those that can still be used. */
  invites: Pick<Row<'invites'>, 'member' | 'admin' | 'reusable'>[];
}

function rowsOf<Name extends TableName>(records: Records, table: Name): Row<Name>[] {
  return Object.entries(records)
    .filter(([key]) => splitKey(key)[0] === table)
    .map(([, row]) => RECORD_SCHEMAS[table].parse(row) as Row<Name>);
}

export function accessIn(records: Records, now: number): Access {
  const machines = groupBy(rowsOf(records, 'machines'), ({ member }) => member);
  return {
    workspace: rowsOf(records, 'workspace')[0]?.name ?? '',
    members: rowsOf(records, 'members').map(({ name, admin }) => ({
      name,
      admin,
      machines: (machines.get(name) ?? []).map((machine) => machine.name),
    })),
    invites: rowsOf(records, 'invites')
      .filter(({ used, expiresAt }) => !used && expiresAt > now)
      .map(({ member, admin, reusable }) => ({ member, admin, reusable })),
  };
}

/** When a machine was last known to be there. Undefined if none ever was. */
export function lastActivityIn(workspaces: Records[]): number | undefined {
  const times = workspaces.flatMap((records) => [
    ...rowsOf(records, 'machines').map(({ joinedAt }) => joinedAt),
    ...rowsOf(records, 'signIns').map(({ seenAt }) => seenAt),
    ...rowsOf(records, 'leases').map(({ renewedAt }) => renewedAt),
  ]);
  return times.sort((a, b) => a - b).at(-1);
}
