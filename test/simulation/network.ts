/** In-memory links. Like TCP, a link keeps order, and loses frames only by breaking or stalling. */
import type { Link, LinkEvents } from '../../daemon/platform/link.js';
import type { Relay } from '../../relay/core/relay.js';
import type { Bus } from '../../relay/store/store.js';
import type { Chance } from './chance.js';

type Step = () => void;

class Wire {
  readonly up: Step[] = [];
  readonly down: Step[] = [];
  broken = false;
  connection: ReturnType<Relay['accept']> | undefined;

  constructor(
    readonly machine: string,
    readonly relay: Relay,
    readonly events: LinkEvents,
  ) {}
}

export class Network {
  /** Machines whose frames go nowhere, with neither end being told. */
  readonly partitioned = new Set<string>();
  faulty = true;
  private readonly wires = new Set<Wire>();
  private readonly listeners = new Map<Bus, Map<string, (message: string) => void>>();
  private readonly busQueue: Step[] = [];

  constructor(private readonly chance: Chance) {}

  dial(machine: string, relay: Relay, events: LinkEvents, onSend: (text: string) => void): Link {
    const wire = new Wire(machine, relay, events);
    this.wires.add(wire);
    wire.up.push(() => {
      wire.connection = relay.accept({
        send: (frame) => {
          if (!wire.broken) this.queue(wire.down, () => events.received(frame.toString()));
        },
        close: (code) => wire.down.push(() => this.end(wire, code)),
        buffered: () => 0,
      });
      wire.down.unshift(() => events.opened());
    });
    return {
      send: (text) => {
        onSend(text);
        if (!wire.broken) this.queue(wire.up, () => wire.connection?.receive(text));
      },
      close: () => wire.up.push(() => this.end(wire)),
    };
  }

  bus(): Bus {
    const listeners = new Map<string, (message: string) => void>();
    const bus: Bus = {
      publish: (workspace, message) => {
        if (!this.listeners.has(bus)) return;
        for (const other of this.listeners.values()) {
          if (this.faulty && this.chance.happens(0.03)) continue;
          this.queue(this.busQueue, () => other.get(workspace)?.(message));
        }
      },
      subscribe: async (workspace, listener) => void listeners.set(workspace, listener),
      unsubscribe: (workspace) => void listeners.delete(workspace),
    };
    this.listeners.set(bus, listeners);
    return bus;
  }

  /** A relay's process has died: its bus falls silent and its connections are reset. */
  kill(relay: Relay, bus: Bus | undefined): void {
    this.listeners.get(bus)?.clear();
    this.listeners.delete(bus);
    for (const wire of this.wires) {
      if (wire.relay !== relay) continue;
      wire.connection = undefined;
      wire.up.length = 0;
      wire.down.length = 0;
      wire.broken = true;
      wire.down.push(() => this.end(wire));
    }
  }

  /** Resets a machine's connections, and loses what was on its way. */
  reset(machine: string): void {
    for (const wire of this.wires) {
      if (wire.machine !== machine) continue;
      wire.up.length = 0;
      wire.down.length = 0;
      wire.broken = true;
      // The two ends find out at different times, and a half-open one much later.
      wire.down.push(() => wire.events.closed(1006));
      wire.up.push(() => this.end(wire));
    }
  }

  /** Delivers some of what is on its way or, with no faults, all. Says whether there was any. */
  flow(): boolean {
    let moved = this.deliver(this.busQueue);
    for (const wire of [...this.wires]) {
      if (this.partitioned.has(wire.machine)) continue;
      moved = this.deliver(wire.up) || moved;
      moved = this.deliver(wire.down) || moved;
    }
    return moved;
  }

  private deliver(queue: Step[]): boolean {
    const count =
      this.faulty && this.chance.happens(0.3) ? this.chance.below(queue.length) : queue.length;
    for (const step of queue.splice(0, count)) step();
    return count > 0;
  }

  private queue(queue: Step[], step: Step): void {
    queue.push(step);
    if (this.faulty && this.chance.happens(0.05)) queue.push(step);
  }

  private end(wire: Wire, code = 1006): void {
    if (!this.wires.delete(wire)) return;
    wire.broken = true;
    wire.connection?.closed();
    wire.events.closed(code);
  }
}
