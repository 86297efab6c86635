/** The worktrees that the next daemon is to watch. */
import { z } from 'zod';
import type { StoredFile } from '../../shared/node/stored-file.js';
import type { StateFiles } from '../platform/state-files.js';

const watchedSchema = z.array(
  z.object({ root: z.string(), id: z.string(), seenAt: z.number(), gitDir: z.string().optional() }),
);
export type Watched = z.infer<typeof watchedSchema>;

export function openWatched(files: StateFiles): StoredFile<Watched> {
  return files.open('watched.json', { version: 1, schema: watchedSchema });
}
