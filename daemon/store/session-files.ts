/** The machine's sessions, each in a file of its own, so that saving one costs only that one. */
import { join } from 'node:path';
import type { StoredFile } from '../../shared/node/stored-file.js';
import { holdsOf } from '../model/holds/holds.js';
import type { Model } from '../model/model.js';
import { toldTo } from '../model/told/told.js';
import type { StateFiles } from '../platform/state-files.js';
import { SESSION_FORMAT, type StoredSession } from './session-format.js';

const FOLDER = 'sessions';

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
  const lifetime = model.sessions.get(id);
  const { sending: _inFlight, ...told } = toldTo(model.told, id);
  if (lifetime) fileOf(files, id).write({ lifetime, holds: holdsOf(model.holds, id), told });
  else fileOf(files, id).remove();
}
