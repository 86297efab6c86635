/**
 * The removals of members and machines that an admin's machine has heard of. A relay that is
 * restored from a backup has forgotten the later ones, and is told them again.
 */
import { LIMITS } from '../../shared/limits.js';
import type { Removal } from '../../shared/protocol.js';
import { Unsettled } from './requests.js';
import type { Uplink } from './uplink.js';

export class Removals {
  /** Oldest first. */
  all: Removal[];
  /** The ids of those that the relay has, or has been sent, on this connection. */
  private readonly atRelay = new Set<string>();

  constructor(
    saved: Removal[],
    private readonly save: () => void,
  ) {
    this.all = saved;
  }

  remember(removals: Removal[]): void {
    const fresh = removals.filter(({ id }) => !this.all.some((known) => known.id === id));
    if (fresh.length === 0) return;
    this.all = [...this.all, ...fresh].sort((a, b) => a.at - b.at).slice(-LIMITS.removalsKept);
    this.save();
  }

  hear(removal: Removal): void {
    this.atRelay.add(removal.id);
    this.remember([removal]);
  }

  disconnected(): void {
    this.atRelay.clear();
  }

  /** Sends the relay those that it lacks. */
  repeat(uplink: Uplink): void {
    for (const removal of this.all.filter(({ id }) => !this.atRelay.has(id))) {
      this.atRelay.add(removal.id);
      uplink.request({ op: 'repeat-removal', removal }).catch((error: unknown) => {
        if (error instanceof Unsettled) this.atRelay.delete(removal.id);
      });
    }
  }
}
