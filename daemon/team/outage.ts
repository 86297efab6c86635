/** Why a relay is out of reach, since when, and how long to wait before the next attempt. */

import { randomId } from '../../shared/node/ids.js';
import { COPIED, type Host, REPLACED } from '../../shared/protocol.js';
import type { Problem } from '../../shared/status.js';
import { MINUTE, TIMING } from '../../shared/timing.js';

/** The next attempt comes after `delay`, or after `least` for someone who is waiting. */
export interface Pause {
  delay: number;
  least: number;
}

/** One can be this daemon's own earlier attempt, arriving late. */
const DISPLACEMENTS = 3;
const DISPLACEMENT_REMEMBERED = 10 * MINUTE;

export class Outage {
  /** The relay's last word was a refusal, as of a revoked token. Only a welcome ends that. */
  refused = false;
  since: number | undefined;
  private cause: Problem | undefined;
  private failures = 0;
  private displacedAt: number[] = [];

  constructor(
    private readonly url: string,
    public host: Host | undefined,
  ) {}

  get problem(): Problem {
    return this.cause ?? this.outOfReach('it has not answered yet');
  }

  end(): void {
    this.cause = undefined;
    this.since = undefined;
  }

  /** The connection has lasted, so its end starts again from the shortest pause. */
  forgetFailures(): void {
    this.failures = 0;
  }

  /** `jitter` is in [0, 1). */
  afterFailure(jitter: number, cause: string, fix?: string): Pause {
    this.cause = this.outOfReach(cause, fix);
    const longest = Math.min(TIMING.reconnectMax, TIMING.reconnectMin * 2 ** ++this.failures);
    const least = this.refused ? TIMING.reconnectMax : TIMING.reconnectMin;
    return { delay: longest * (0.5 + jitter / 2), least };
  }

  /** A relay can be upgraded, or restored from a backup, and nobody would restart every daemon. */
  afterRefusal(refusal: Problem | undefined): Pause {
    this.refused = true;
    this.cause = {
      message: refusal?.message ?? 'The relay refused this machine.',
      fix: refusal?.fix || 'Ask an admin for a new invite, then run: runi join LINK',
    };
    return { delay: TIMING.reconnectRefused, least: TIMING.reconnectMax };
  }

  /** Another daemon has signed in with this token. */
  afterDisplacement(now: number): Pause {
    const recent = this.displacedAt.filter((at) => now - at < DISPLACEMENT_REMEMBERED);
    this.displacedAt = [...recent, now];
    // Exact clones both take themselves for the original, so the first to count three gives way.
    if (this.displacedAt.length >= DISPLACEMENTS) this.host = { id: randomId(), moved: true };
    return this.host?.moved ? this.afterRefusal(COPIED) : this.afterFailure(0, REPLACED);
  }

  private outOfReach(cause: string, fix?: string): Problem {
    return {
      message: `The relay at ${this.url} is out of reach: ${cause}`.replace(/\.?$/, '.'),
      fix: fix ?? 'Check the network and that the relay runs. Runi reconnects by itself.',
    };
  }
}
