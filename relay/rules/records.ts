/**
 * Everything that a relay stores about one workspace. A record's key is `table/id`. These share no
 * shape with a frame, and relays of several versions may share a store: add only optional fields.
 */
import { z } from 'zod';
import {
  type HeldFile,
  type HolderInfo,
  idSchema,
  nameSchema,
  timeSchema,
} from '../../shared/presence.js';

const callerSchema = z.object({ member: nameSchema, machine: idSchema });

/** Kept as its machine said it, details and all. The relay itself reads only these fields. */
function asSaid<Entry>(read: z.ZodRawShape): z.ZodType<Entry> {
  return z.looseObject(read) as z.ZodType<Entry>;
}

/** No machine has this id, so a relay that knows no messages to a branch leaves them alone. */
export const ANY_MACHINE = 'any';

export const RECORD_SCHEMAS = {
  /** The one record has the id `self`. */
  workspace: z.object({ name: nameSchema, salt: z.string(), mode: z.string().optional() }),
  members: z.object({ name: nameSchema, admin: z.boolean() }),
  machines: z.object({
    id: idSchema,
    name: nameSchema,
    member: nameSchema,
    tokenHash: z.string(),
    joinedAt: timeSchema,
    /** It came by a reusable invite. */
    temporary: z.boolean(),
    /** The id of the invite that it came by. Not recorded up to 0.2. */
    invite: z.string().optional(),
  }),
  /** By the hash of the code. */
  invites: z.object({
    member: nameSchema,
    admin: z.boolean(),
    reusable: z.boolean(),
    used: z.boolean(),
    expiresAt: timeSchema,
    /** Null for the relay's operator. The first release did not record it. */
    madeBy: callerSchema.nullish(),
  }),
  /** The machines and invites that went with a member, or with one revoked machine. */
  removals: z.object({
    id: idSchema,
    at: timeSchema,
    member: nameSchema.optional(),
    machines: z.array(idSchema),
    invites: z.array(idSchema),
  }),
  repositories: z.object({
    id: idSchema,
    name: z.string(),
    remotes: z.array(idSchema),
    rootCommit: z.string().optional(),
    base: z.string().optional(),
  }),
  claims: callerSchema.extend({
    id: idSchema,
    repository: idSchema,
    session: idSchema,
    under: z.array(idSchema).optional(),
    handedBy: nameSchema.optional(),
    holder: idSchema,
    pattern: z.string(),
    note: z.string().optional(),
    expiresAt: timeSchema,
  }),
  messages: z.object({
    id: idSchema,
    to: callerSchema
      .partial({ machine: true })
      .extend({ session: idSchema.optional(), branch: z.string().optional() }),
    from: callerSchema,
    fromSession: idSchema.optional(),
    repository: idSchema.optional(),
    /** Empty once the message is settled. */
    text: z.string(),
    sentAt: timeSchema,
    state: z.enum(['waiting', 'delivered', 'declined', 'expired']),
    /** The one machine that may deliver it, or `ANY_MACHINE`. */
    assignedTo: idSchema.optional(),
    settledAt: timeSchema.optional(),
  }),
  /** By `machine/holder`. */
  unmerged: z.object({
    machine: idSchema,
    info: asSaid<HolderInfo>({ id: idSchema, repository: idSchema, lastActiveAt: timeSchema }),
    files: z.array(asSaid<HeldFile>({ path: z.string() })),
  }),
  /** By machine: its latest connection, and the relay that has it while it lasts. */
  signIns: z.object({
    number: z.int(),
    relay: idSchema.optional(),
    seenAt: timeSchema,
    /** What the machine said of itself on that connection. */
    profile: z
      .object({
        version: z.string(),
        mode: z.string().optional(),
        hooksFired: z.boolean().optional(),
      })
      .optional(),
    host: z.string().optional(),
    /** All that its sessions held was stored as it signed out. Until then that is only in a relay's memory. */
    workSaved: z.literal(true).optional(),
    /** The machine may have been there until then, unknown to the backup that this record is from. */
    restoredAt: timeSchema.optional(),
  }),
  /** By relay: proof that its machines are still connected. */
  leases: z.object({ renewedAt: timeSchema }),
};

export type TableName = keyof typeof RECORD_SCHEMAS;
export type Row<Name extends TableName> = z.infer<(typeof RECORD_SCHEMAS)[Name]>;

/** The tables whose keys have another name in the stores and in backups. */
const STORED_NAMES: Partial<Record<TableName, string>> = { signIns: 'seats' };
const TABLE_NAMES = new Map(Object.entries(STORED_NAMES).map(([table, name]) => [name, table]));

export function keyOf(table: TableName, id: string): string {
  return `${STORED_NAMES[table] ?? table}/${id}`;
}

export function splitKey(key: string): [table: TableName, id: string] {
  const slash = key.indexOf('/');
  const name = key.slice(0, slash);
  return [(TABLE_NAMES.get(name) ?? name) as TableName, key.slice(slash + 1)];
}
