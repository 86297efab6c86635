import { MINUTE } from '../../shared/timing.js';
import type { Checkout } from '../git/checkout.js';
import { readIdentity } from '../git/identity.js';
import type { Clone } from '../model/repositories.js';

const TRUSTED_FOR = MINUTE;

export async function readClone(checkout: Checkout): Promise<Clone> {
  return { ...(await readIdentity(checkout)), commonDir: checkout.commonDir };
}

/** Remembers clones' identities for a while, so that hooks in untracked ones start no git. */
export class Clones {
  private readonly known = new Map<string, { clone: Promise<Clone>; at: number }>();

  recall(checkout: Checkout): Promise<Clone> {
    return this.known.get(checkout.commonDir)?.clone ?? this.read(checkout);
  }

  read(checkout: Checkout): Promise<Clone> {
    const clone = readClone(checkout);
    this.known.set(checkout.commonDir, { clone, at: Date.now() });
    clone.catch(() => this.known.delete(checkout.commonDir));
    return clone;
  }

  expire(now: number): void {
    for (const [commonDir, { at }] of this.known) {
      if (Math.abs(now - at) > TRUSTED_FOR) this.known.delete(commonDir);
    }
  }
}
