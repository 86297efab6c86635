/** Claims and messages that went with both copies of their file, kept so that their owner is told. */

import { z } from 'zod';
import { uniqueBy } from '../../shared/collections.js';
import type { Problem } from '../../shared/status.js';
import { DAY, HOUR } from '../../shared/timing.js';
import type { Kept, StateFiles } from '../platform/state-files.js';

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
  private readonly latest: Kept<Loss[]>;

  constructor(files: StateFiles) {
    this.latest = files.keep('losses.json', { version: 1, schema: z.array(lossSchema) }, []);
  }

  add(losses: Loss[]): void {
    const latest = uniqueBy([...losses, ...this.latest.value], ({ what }) => what);
    // Its owner is told, whether or not the disk takes it.
    this.latest.value = latest;
    this.latest.set(latest);
  }

  /** Everyone hears of one for an hour. A session that it concerns may be idle for much longer. */
  concerning(session: string | undefined, now: number): Loss[] {
    return this.latest.value.filter(
      ({ at, sessions }) => now - at < (session && sessions.includes(session) ? DAY : HOUR),
    );
  }
}
