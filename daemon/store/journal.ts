/** What Runi told and decided, for `runi log`: one JSON line a row, in two files of bounded size. */

import { appendFileSync, existsSync, readFileSync, renameSync, statSync } from 'node:fs';
import { z } from 'zod';
import { makePrivateDirectory } from '../../shared/node/home.js';
import type { Happened } from '../model/notices/rows.js';
import type { Clock } from '../platform/clock.js';
import type { Problems } from '../platform/problems.js';
import type { StateFiles } from '../platform/state-files.js';

const FILE_BYTES = 256 * 1024;
const VERSION = 1;

const rowSchema = z.object({
  time: z.iso.datetime(),
  session: z.string(),
  /** The agent's own id of the session, to filter by. */
  agentSession: z.string(),
  /** The worktree, whose rules may hide the path by the time that the row is read. */
  root: z.string().optional(),
  /** Of an `untold` row, which `runi report` counts also once its worktree is gone. */
  repository: z.string().optional(),
  type: z.enum(['overlap', 'cleared', 'notice', 'message', 'guard', 'claim', 'untold', 'diff']),
  tool: z.string().optional(),
  path: z.string().optional(),
  holder: z.string().optional(),
  answer: z.string(),
});
export type JournalRow = z.infer<typeof rowSchema>;

function parseRow(line: string): JournalRow[] {
  try {
    return [rowSchema.parse(JSON.parse(line))];
  } catch {
    // A crash or a full disk can leave half a line.
    return [];
  }
}

export class Journal {
  private readonly current: string;
  private readonly previous: string;
  private unwritten: JournalRow[] = [];

  constructor(private readonly world: { files: StateFiles; clock: Clock; problems: Problems }) {
    this.current = world.files.pathOf('journal.jsonl');
    this.previous = world.files.pathOf('journal.previous.jsonl');
  }

  /** Writes after the hook has been answered. */
  record(session: { id: string; agentSession: string }, happened: Happened[]): void {
    if (happened.length === 0) return;
    if (this.unwritten.length === 0) setImmediate(() => this.flush());
    const who = { session: session.id, agentSession: session.agentSession };
    const time = new Date(this.world.clock.now()).toISOString();
    this.unwritten.push(...happened.map((row) => ({ time, ...who, ...row })));
  }

  /** Oldest first. */
  read(): JournalRow[] {
    this.flush();
    return [this.previous, this.current]
      .filter((path) => existsSync(path))
      .flatMap((path) => readFileSync(path, 'utf8').split('\n').filter(Boolean))
      .flatMap(parseRow);
  }

  flush(): void {
    if (this.unwritten.length === 0) return;
    const lines = this.unwritten.map((row) => `\n${JSON.stringify({ version: VERSION, ...row })}`);
    this.unwritten = [];
    this.world.problems.attempt(() => {
      makePrivateDirectory(this.world.files.home.state);
      appendFileSync(this.current, lines.join(''), { mode: 0o600 });
      if (statSync(this.current).size > FILE_BYTES) renameSync(this.current, this.previous);
    });
  }
}
