import type { Reasons } from '../../shared/holders.js';
import { LIMITS } from '../../shared/limits.js';
import type { Holder, PresenceUpdate } from '../../shared/presence.js';
import { ContentKey } from './content-key.js';
import { type Gated, type GatedHolders, partialUpdate, passGate, wholeUpdate } from './gate.js';
import type { Uplink } from './uplink.js';

/** Past this many released paths, the whole state is the smaller thing to send. */
const MOST_RELEASED_BYTES = LIMITS.frameBytes / 4;

function releasedBytes({ holders }: PresenceUpdate): number {
  const released = holders.flatMap((holder) => holder.released);
  return Buffer.byteLength(JSON.stringify(released));
}

/** Tells the relay of this machine's holders: all of them on each connection, then changes. */
export class Announcer {
  /** Undefined until the daemon knows its own state: an early, empty word would end its sessions. */
  private shared: GatedHolders | undefined;
  /** The number of frames sent on this connection. */
  private counter = 0;
  readonly key = new ContentKey();

  constructor(private readonly uplink: Uplink) {}

  /** A holder as teammates were told of it. */
  told(id: string): Holder | undefined {
    return this.shared?.get(id);
  }

  get preview(): Gated<PresenceUpdate> {
    return wholeUpdate(this.shared ?? passGate([], this.key), this.uplink.offset);
  }

  announce(holders: ReadonlyMap<string, Holder>, reasons: Reasons, paused: boolean): void {
    const before = this.shared;
    this.shared = passGate(paused ? [] : holders.values(), this.key);
    if (!before) {
      this.restart();
      return;
    }
    // What the gate kept back is still held, so it is not said to have ended or been reverted.
    const told: Reasons = {
      gone: (id) => (holders.has(id) ? 'withdrawn' : reasons.gone(id)),
      released: (id, path) =>
        holders.get(id)?.files.has(path) ? 'cut' : reasons.released(id, path),
    };
    const update = partialUpdate(before, this.shared, told, this.uplink.offset);
    if (!update) return;
    const tooLarge = releasedBytes(update) > MOST_RELEASED_BYTES;
    this.send(tooLarge ? this.preview : update);
  }

  /** For a new connection. */
  restart(): void {
    this.counter = 0;
    if (this.shared) this.send(this.preview);
  }

  private send(update: Gated<PresenceUpdate>): void {
    if (!this.uplink.welcomed) return;
    this.uplink.send({ type: 'presence', counter: ++this.counter, update });
  }
}
