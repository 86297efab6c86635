/** Backup, restore and migration: the same records, from and to either store. */
import { readFile } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { messageOf, RuniError } from '../shared/errors.js';
import { timeSchema } from '../shared/presence.js';
import { quoted } from '../shared/text.js';
import { TIMING } from '../shared/timing.js';
import { type Access, accessIn, lastActivityIn } from './access.js';
import { RECORD_SCHEMAS, type Row, splitKey } from './rules/records.js';
import { type Location, withStore } from './store/open.js';
import { checkFormat, type Entry, STORE_FORMAT, type Store } from './store/store.js';

/** Records by key, for each workspace by id. */
type Contents = Record<string, Record<string, unknown>>;

const headerSchema = z.object({ runiRelayBackup: z.int() });
const backupSchema = z.object({
  /** Not recorded up to 0.2. */
  madeAt: timeSchema.optional(),
  workspaces: z.record(z.string().regex(/^[0-9a-f]+$/), z.record(z.string(), z.unknown())),
});

export interface Restored {
  madeAt: number | undefined;
  /** Tells the age of a backup that has no date. */
  lastActivityAt: number | undefined;
  workspaces: Access[];
}

/** Returns how many workspaces it copied, as `migrate` does. */
export async function backUp(location: Location, file: string): Promise<number> {
  await refuseToOverwrite(file);
  const workspaces = await withStore(location, 'read', readAll);
  const text = `${JSON.stringify({ runiRelayBackup: STORE_FORMAT, madeAt: Date.now(), workspaces })}\n`;
  await writeFileAtomic(file, text, { mode: 0o600 }).catch((error) => {
    throw new RuniError(
      `Cannot write ${file}: ${messageOf(error)}`,
      'Name a file in a folder that exists and has room.',
    );
  });
  return Object.keys(workspaces).length;
}

/** An earlier backup may be replaced, and nothing else. */
async function refuseToOverwrite(file: string): Promise<void> {
  const old = await readFile(file, 'utf8').catch(() => '');
  if (old === '' || old.includes('"runiRelayBackup"')) return;
  throw new RuniError(`${file} exists, and is not a relay's backup.`, 'Name another file.');
}

/** A machine that was in use may have published more since the backup, which only it can say again. */
function markWorkUnsaved(records: Contents[string], now: number): void {
  const inUseSince = (lastActivityIn([records]) ?? 0) - TIMING.unmergedKept;
  for (const [key, row] of Object.entries(records)) {
    if (splitKey(key)[0] !== 'signIns') continue;
    const { workSaved: _until, ...signIn } = row as Row<'signIns'>;
    if (!signIn.relay && (signIn.restoredAt ?? signIn.seenAt) < inUseSince) continue;
    records[key] = { ...signIn, restoredAt: now };
  }
}

export async function restore(location: Location, file: string, now: number): Promise<Restored> {
  const { madeAt, workspaces } = await readBackup(file);
  const all = Object.values(workspaces);
  for (const records of all) markWorkUnsaved(records, now);
  await withStore(location, 'write', (store) => writeAll(store, workspaces));
  return {
    madeAt,
    lastActivityAt: lastActivityIn(all),
    workspaces: all.map((records) => accessIn(records, now)),
  };
}

export async function migrate(from: Location, to: Location): Promise<number> {
  const contents = await withStore(from, 'move', readAll);
  return withStore(to, 'write', (store) => writeAll(store, contents));
}

async function readWorkspace(store: Store, id: string): Promise<Record<string, unknown>> {
  const { entries } = await store.read(id);
  return Object.fromEntries(entries.map(([key, value]) => [key, JSON.parse(value as string)]));
}

async function readAll(store: Store): Promise<Contents> {
  const contents: Contents = {};
  for (const id of await store.workspaces()) contents[id] = await readWorkspace(store, id);
  return contents;
}

/** Two restores of one backup differ only in their time. */
function undated(records: Contents[string]): Contents[string] {
  const rows = Object.entries(records).map(([key, row]) => [
    key,
    { ...(row as object), restoredAt: 0 },
  ]);
  return Object.fromEntries(rows);
}

/** Overwrites nothing. A workspace that is already the same is skipped, so a run can be repeated. */
async function writeAll(store: Store, contents: Contents): Promise<number> {
  const present = new Set(await store.workspaces());
  const workspaces = Object.entries(contents);
  for (const [id, records] of workspaces.filter(([id]) => present.has(id))) {
    const stored = await readWorkspace(store, id);
    if (!isDeepStrictEqual(undated(stored), undated(records))) throw alreadyThere(records);
  }
  for (const [id, records] of workspaces.filter(([id]) => !present.has(id))) {
    const entries = Object.entries(records).map(([key, row]): Entry => [key, JSON.stringify(row)]);
    if (await store.commit(id, { revision: 0, entries })) throw alreadyThere(records);
  }
  return workspaces.length;
}

function alreadyThere(records: Record<string, unknown>): RuniError {
  const name = RECORD_SCHEMAS.workspace.safeParse(records['workspace/self']).data?.name ?? '';
  return new RuniError(
    `The destination already has the workspace ${quoted(name)}, with other contents.`,
    'Use a new folder or an empty Redis database. Nothing was overwritten.',
  );
}

async function readBackup(file: string): Promise<z.infer<typeof backupSchema>> {
  const unusable = (cause: string): RuniError =>
    new RuniError(
      `Cannot restore ${file}: ${cause}`,
      'Give a whole file that `runi relay backup` wrote. Nothing was changed.',
    );
  const json = await readFile(file)
    .then((bytes): unknown => JSON.parse(new TextDecoder().decode(bytes)))
    .catch((error) => {
      throw unusable(messageOf(error));
    });
  const header = headerSchema.safeParse(json);
  if (header.success) checkFormat(header.data.runiRelayBackup, file);
  const backup = backupSchema.safeParse(json);
  if (!header.success || !backup.success) throw unusable("it is not a relay's backup.");
  for (const [key, row] of Object.values(backup.data.workspaces).flatMap(Object.entries)) {
    const [table] = splitKey(key);
    if (!Object.hasOwn(RECORD_SCHEMAS, table) || !RECORD_SCHEMAS[table].safeParse(row).success) {
      throw unusable(`the record ${quoted(key)} is damaged.`);
    }
  }
  return backup.data;
}
