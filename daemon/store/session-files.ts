/**
 * The machine's sessions, each in a file of its own, so that saving one costs only that one.
 * A change to the model's schemas is a change to this format.
 */

import { join } from 'node:path';
import { z } from 'zod';
import type { StoredFile } from '../../shared/node/stored-file.js';
import { holdSchema, holdsOf, setAsideSchema, stashedSchema } from '../model/holds/holds.js';
import { windowSchema } from '../model/holds/windows.js';
import type { Model } from '../model/model.js';
import { TEAM } from '../model/notices/compose.js';
import { sessionSchema } from '../model/sessions/session.js';
import { pendingSchema, toldOverlapSchema, toldTo } from '../model/told/told.js';
import type { StateFiles } from '../platform/state-files.js';

const FOLDER = 'sessions';
/** A Map in memory, and its entries on the disk. */
function mapOf<Value>(value: z.ZodType<Value>): z.ZodType<ReadonlyMap<string, Value>> {
  return z.array(z.tuple([z.string(), value])).transform((entries) => new Map(entries));
}

const text = z.string();
const texts = z.array(text);
const holdsSchema = z.object({
  places: mapOf(
    z.object({
      held: mapOf(holdSchema),
      setAside: mapOf(setAsideSchema),
      stashed: mapOf(stashedSchema).prefault([]),
    }),
  ),
  windows: z.array(windowSchema).readonly(),
});

const due = z.enum(['briefing', 'news']);
const toldSchema = z.object({
  overlaps: mapOf(toldOverlapSchema),
  pending: z.array(pendingSchema).readonly(),
  blindSpots: texts.readonly(),
  noted: texts.default([]).transform((keys): ReadonlySet<string> => new Set(keys)),
  due: z.array(due).readonly().default([]),
  guarded: mapOf(text),
  unheard: texts.readonly(),
});

const schema = z.object({ lifetime: sessionSchema, holds: holdsSchema, told: toldSchema });
type StoredSession = z.infer<typeof schema>;

const version1 = z.looseObject({ places: z.array(z.looseObject({})) });

/** Version 1 has all three parts in one record. Each part's schema keeps the fields that are its own. */
function fromVersion1(data: unknown): unknown {
  const old = version1.safeParse(data).data;
  if (!old) return data;
  // It does not say where a prompt was typed, which only a session with one place makes certain.
  const isPlaced = old.prompt !== undefined && old.places.length === 1;
  const places = old.places.map(({ root, holds, setAside }) => [root, { held: holds, setAside }]);
  const prompt = isPlaced ? { text: old.prompt, root: old.places[0]?.root } : undefined;
  return {
    lifetime: { ...old, prompt },
    holds: { ...old, places },
    told: { ...old, overlaps: old.told, blindSpots: old.toldBlind ? [TEAM] : [] },
  };
}

const SESSION_FORMAT = { version: 2, schema, migrations: { 1: fromVersion1 } };

function fileOf(files: StateFiles, id: string): StoredFile<StoredSession> {
  return files.open(join(FOLDER, `${id}.json`), SESSION_FORMAT);
}

/** `isWhole` is false where a file could not be read. That file is kept, out of the way. */
export function loadSessions(files: StateFiles): { model: Model; isWhole: boolean } {
  const ids = files.list(FOLDER).flatMap((name) => /^(.+)\.json$/.exec(name)?.[1] ?? []);
  const stored = ids.flatMap((id) => {
    const file = fileOf(files, id);
    const session = file.read();
    file.setAside();
    return session ?? [];
  });
  const partOf = <Key extends keyof StoredSession>(key: Key): Map<string, StoredSession[Key]> =>
    new Map(stored.map((session) => [session.lifetime.id, session[key]]));
  const model = { sessions: partOf('lifetime'), holds: partOf('holds'), told: partOf('told') };
  return { model, isWhole: stored.length === ids.length };
}

/** Removes the file of a session that the model no longer has. */
export function saveSession(files: StateFiles, model: Model, id: string): void {
  const session = model.sessions.get(id);
  const { sending: _inFlight, ...told } = toldTo(model.told, id);
  if (!session) {
    fileOf(files, id).remove();
    return;
  }
  const { calls: _calls, directories: _directories, ...lifetime } = session;
  fileOf(files, id).write({ lifetime, holds: holdsOf(model.holds, id), told });
}
