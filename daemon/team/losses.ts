/** Claims and messages that went with both copies of their file, kept so that their owner is told. */
import { z } from 'zod';
import type { StoredFile } from '../../shared/node/stored-file.js';
import type { Problem } from '../../shared/status.js';
import { DAY, HOUR } from '../../shared/timing.js';
import type { StateFiles } from '../platform/state-files.js';

const lossSchema = z.object({
  what: z.enum(['claims', 'mail']),
  at: z.number(),
  /** Those that were live, and so may have lost something. */
  sessions: z.array(z.string()),
});
export type Loss = z.infer<typeof lossSchema>;

export const PROBLEM_OF_LOSS: Record<Loss['what'], Problem> = {
  claims: {
    message: 'A damaged file made Runi forget the claims of this machine.',
    fix: 'Claim again what you still need.',
  },
  mail: {
    message:
      'A damaged file made Runi forget the messages on this machine. Only those that had reached a relay still arrive.',
    fix: 'Send again what has had no answer.',
  },
};

export class Losses {
  private readonly file: StoredFile<Loss[]>;
  private latest: Loss[];

  constructor(files: StateFiles) {
    this.file = files.open('losses.json', { version: 1, schema: z.array(lossSchema) });
    this.latest = this.file.read() ?? [];
  }

  add(losses: Loss[]): void {
    const byWhat = new Map([...this.latest, ...losses].map((loss) => [loss.what, loss]));
    this.latest = [...byWhat.values()];
    this.file.write(this.latest);
  }

  /** Everyone hears of one for an hour. A session that it concerns may be idle for much longer. */
  concerning(session: string | undefined, now: number): Loss[] {
    return this.latest.filter(
      ({ at, sessions }) => now - at < (session && sessions.includes(session) ? DAY : HOUR),
    );
  }
}
