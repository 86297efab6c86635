/** What a worktree remembers across restarts of the daemon. */

import { join } from 'node:path';
import { z } from 'zod';
import { RuniError } from '../../../shared/errors.js';
import type { Home } from '../../../shared/node/home.js';
import { shortHash } from '../../../shared/node/ids.js';
import { StoredFile } from '../../../shared/node/stored-file.js';
import { type Change, objectIdSchema } from '../../../shared/presence.js';
import type { Problem } from '../../../shared/status.js';

/** A change's details are only stored and handed back, so they may grow without a new version. */
const someChange = z.object({ kind: z.enum(['added', 'modified', 'deleted']) });
const change = z.custom<Change>((value) => someChange.safeParse(value).success);

const fileStateSchema = z.object({
  stamp: z.string(),
  raw: z.string(),
  entry: z.object({ mode: z.string(), blob: z.string() }).optional(),
  onTrust: z.literal(true).optional(),

  change: change.optional(),
  changedAt: z.number(),
  committed: z.boolean(),
  unlanded: z.object({ change, modifiedAt: z.number(), generated: z.boolean() }).optional(),
});

const id = objectIdSchema;
const pointSchema = z.object({
  head: id.optional(),
  branch: z.string().nullable(),
  base: z.object({ commit: id.optional(), tree: id, tip: id.optional() }),
  reflogPosition: z.string().optional(),
  /** When the last scan of the whole tree began. */
  scannedAt: z.number(),
});

/** Where HEAD, the base and the reflog were at the last scan. */
export type ScanPoint = z.infer<typeof pointSchema>;

const savedScanSchema = z.object({
  point: pointSchema,
  files: z.array(z.tuple([z.string(), fileStateSchema])),
  parked: z.array(z.tuple([z.string(), z.number(), z.array(z.string()).optional()])),
  /** Those of them whose ignore rules no longer apply. */
  landed: z.array(z.string()).optional(),
  /** The lines of its own ignore file, which may go with the worktree. */
  rules: z.array(z.string()).optional(),
});
export type SavedScan = z.infer<typeof savedScanSchema>;

function fromVersion1(data: unknown): unknown {
  const { vantage: point, ...rest } = data as { vantage: unknown };
  return { ...rest, point };
}

/** Keeps the write off the path from an edit to a teammate, and folds a burst into one. */
const SAVE_DELAY = 200;

export class SavedScanFile {
  private readonly file: StoredFile<SavedScan>;
  private due: { timer: NodeJS.Timeout; current: () => SavedScan | undefined } | undefined;

  constructor(
    home: Home,
    root: string,
    private readonly report: (problem: Problem) => void,
  ) {
    const path = join(home.state, 'worktrees', `${shortHash(root)}.json`);
    const format = { version: 2, schema: savedScanSchema, migrations: { 1: fromVersion1 } };
    this.file = new StoredFile(path, format, report);
  }

  read(): SavedScan | undefined {
    return this.file.read();
  }

  /** The last `read` found the file damaged. */
  get isLost(): boolean {
    return this.file.isLost;
  }

  saveSoon(current: () => SavedScan | undefined): void {
    this.due ??= { timer: setTimeout(() => this.save(), SAVE_DELAY), current };
  }

  close({ forget }: { forget: boolean }): void {
    this.save();
    if (forget) this.file.remove();
  }

  private save(): void {
    clearTimeout(this.due?.timer);
    const saved = this.due?.current();
    this.due = undefined;
    try {
      if (saved) this.file.write(saved);
    } catch (error) {
      if (!(error instanceof RuniError)) throw error;
      this.report({ message: error.message, fix: error.fix ?? '' });
    }
  }
}
