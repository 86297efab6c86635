/**
 * Leads the last daemon's tabs to this one's address. A program that held the port in between may
 * be listening in, so both ends seal what they say, with a key that a tab keeps only in its memory.
 */
import { z } from 'zod';
import { ensure } from '../../shared/collections.js';
import { type Reconnection, seal, unseal } from '../../shared/page-api.js';
import { Refusal } from './http.js';

export const sealedSchema = z.object({ sealed: z.array(z.int()) });

export class Reconnections {
  /** By tab, so that a request that is played again gets no new token. */
  private readonly answers = new Map<string, Reconnection>();

  constructor(
    private readonly key: string | undefined,
    private readonly next: () => Reconnection,
  ) {}

  async answer(request: number[]): Promise<z.infer<typeof sealedSchema>> {
    const { key } = this;
    const tab = key && (await unseal(key, request).catch(() => undefined));
    if (!key || typeof tab !== 'string')
      throw new Refusal(401, 'This tab is not the last daemon’s.');
    return { sealed: await seal(key, ensure(this.answers, tab, this.next)) };
  }
}
