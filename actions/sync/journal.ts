/** What a sync has done to a worktree, written before it is done. From it `--undo` returns, whenever the sync has ended. */

import { dirname, join } from 'node:path';
import { z } from 'zod';
import { RuniError } from '../../shared/errors.js';
import { beforeSyncRef } from '../../shared/node/before-sync.js';
import { StoredFile } from '../../shared/node/stored-file.js';
import { progressSchema } from './replay.js';

const text = z.string();

const fileSchema = z.object({
  /** The signature of what was there, and the name under which that is kept once it has been moved. */
  original: text,
  keptAs: text,
  /** Of all that the sync has put there. */
  written: z.array(text),
});
export type JournalFile = z.infer<typeof fileSchema>;

const goalSchema = z.object({
  name: text,
  how: z.enum(['rebase', 'merge', 'fast-forward']),
  commit: text,
  /** Borrowed work goes, and a merge leaves its commits in the branch. */
  endsLoan: z.boolean(),
  /** Where `commit` is borrowed: a commit of the worktree's own work from before. */
  ownBefore: text.optional(),
});
export type Goal = z.infer<typeof goalSchema>;

const waitingSchema = z.object({
  /** It has the steps that are left. */
  progress: progressSchema,
  /** Each file in conflict, with the marker lines that its sides have. */
  conflicts: z.array(z.tuple([text, z.int()])),
  /** As the sync began. */
  untracked: z.array(text).optional(),
});

const schema = z.object({
  /** `moving` is halfway, in either direction. */
  stage: z.enum(['moving', 'editing', 'done']),
  before: z.object({ head: text, branch: text.nullable(), index: text }),
  /** The commits and the index's trees that it has set. */
  heads: z.array(text),
  indexes: z.array(text),
  files: z.array(z.tuple([text, fileSchema])),
  goal: goalSchema,
  /** It has begun to put conflicts in the index, and to detach HEAD. */
  hasStopped: z.boolean().optional(),
  /** The commit that has the user's work on conflicts, as last seen. */
  edits: text.optional(),
  waiting: waitingSchema.optional(),
});
export type Journal = z.infer<typeof schema>;

export function journalIn(folder: string): StoredFile<Journal> {
  const damaged = (): never => {
    const message = `The record of the last sync, in ${folder}, is damaged.`;
    throw new RuniError(
      message,
      `Delete that folder, and run runi sync --dry-run. The state from before that sync is in ${beforeSyncRef(dirname(folder))}`,
    );
  };
  return new StoredFile(join(folder, 'journal.json'), { version: 1, schema }, damaged);
}
