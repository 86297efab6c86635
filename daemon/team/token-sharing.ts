import type { Host } from '../../shared/protocol.js';
import { MINUTE } from '../../shared/timing.js';
import { randomId } from '../platform/ids.js';

/** One can be this daemon's own earlier attempt, arriving late. */
const DISPLACEMENTS = 3;
const REMEMBERED = 10 * MINUTE;

/** Whether this daemon is the one to stand down, when another signs in with the same token. */
export class TokenSharing {
  private displacedAt: number[] = [];

  constructor(public host: Host | undefined) {}

  get givesWay(): boolean {
    return this.host?.moved ?? false;
  }

  /** Exact clones both take themselves for the original, so the first to tire of it gives way. */
  displaced(now: number): void {
    this.displacedAt = [...this.displacedAt.filter((at) => now - at < REMEMBERED), now];
    if (this.displacedAt.length >= DISPLACEMENTS) this.host = { id: randomId(), moved: true };
  }
}
