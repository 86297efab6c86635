import { messageOf, RuniError } from '../../shared/errors.js';
import { TryLater } from '../errors.js';
import { RELAY_LIMITS, RELAY_TIMING } from '../limits.js';
import { type Random, secureRandom, workspaceIdIn } from '../secrets.js';
import type { Bus, Store } from '../store/store.js';
import { Connection } from './connection.js';
import { type Context, Counters, type Link, type Log } from './context.js';
import { Room } from './room.js';
import { StoreHealth } from './store-health.js';

export interface RelayOptions {
  store: Store;
  /** Needed when several relays serve the store. */
  bus?: Bus;
  now(): number;
  random?: Random;
  log?: Log;
}

interface OpenRoom {
  room: Room;
  exists: Promise<boolean>;
  isLoaded: boolean;
  isKeepingHouse: boolean;
  wantedAt: number;
}

const CONNECTIONS_PER_SLICE = 100;

const draining = (): TryLater => new TryLater('The relay is shutting down.');

/** The relay's state machine. It has no sockets and no timers: call `tick` about once a second. */
export class Relay {
  readonly counters = new Counters();
  readonly health: StoreHealth;
  private readonly context: Context;
  private readonly startedAt: number;
  private readonly connections = new Set<Connection>();
  /** Connections that have not sent a frame, oldest first. */
  private readonly silent = new Set<Connection>();
  private readonly rooms = new Map<string, OpenRoom>();
  private sweptAllAt: number;
  private failureLoggedAt = Number.NEGATIVE_INFINITY;
  private isDraining = false;

  constructor({ store, bus, now, random = secureRandom, log }: RelayOptions) {
    this.health = new StoreHealth(store, now, (problem) => {
      if (problem) log?.error(problem.message);
      else log?.info('the store works again');
      for (const { room } of this.rooms.values()) {
        room.attendance.broadcast({ type: 'health', problem });
      }
    });
    const { counters, health } = this;
    this.context = { id: random(8), store, bus, now, random, log, counters, health };
    this.startedAt = now();
    this.sweptAllAt = this.startedAt;
  }

  get gauges(): { connections: number; machines: number; workspaces: number } {
    const sizes = Array.from(this.rooms.values(), ({ room }) => room.attendance.here.size);
    const machines = sizes.reduce((sum, size) => sum + size, 0);
    return { connections: this.connections.size, machines, workspaces: sizes.length };
  }

  /** Tell the connection of each frame with `receive`, and of the link's end with `closed`. */
  accept(link: Link): Connection {
    const connection = new Connection(this.context, this.host, link);
    this.connections.add(connection);
    this.silent.add(connection);
    if (this.isDraining) connection.refuse(draining());
    if (this.silent.size > RELAY_LIMITS.strangers) {
      const [oldest] = this.silent;
      oldest?.refuse(new TryLater('Too many connections are waiting to sign in.'));
    }
    return connection;
  }

  /**
   * Never rejects, and may be called while an earlier tick still waits for the store.
   * `giveWay` is awaited between slices of the work, so that frames need not wait for all of it.
   */
  async tick(giveWay?: () => Promise<unknown>): Promise<void> {
    const housekeeping: Promise<void>[] = [];
    for (const [id, open] of this.rooms) {
      if (!open.isLoaded) continue;
      open.room.watch(this.context.now());
      housekeeping.push(this.keepHouse(id, open));
      if (giveWay) await giveWay();
    }
    let ticked = 0;
    for (const connection of this.connections) {
      connection.tick(this.context.now());
      if (giveWay && ++ticked % CONNECTIONS_PER_SLICE === 0) await giveWay();
    }
    await Promise.all(housekeeping);
    await this.health.tick();
    const now = this.context.now();
    if (now - this.sweptAllAt < RELAY_TIMING.sweepAll) return;
    this.sweptAllAt = now;
    await this.sweepAll().catch((error) => this.logFailure(error));
  }

  /** Sends every daemon away to reconnect, and writes what is still unsaved. */
  async drain(): Promise<void> {
    this.isDraining = true;
    const rooms = Array.from(this.rooms.values(), ({ room }) => room);
    for (const room of rooms) room.dismissAll(draining());
    for (const connection of this.connections) connection.refuse(draining());
    const saved = rooms.map((room) => room.keepHouse().catch((error) => this.logFailure(error)));
    await Promise.all(saved);
    for (const room of rooms) room.close();
  }

  private readonly host = {
    roomFor: (secret: string): Promise<Room | undefined> => this.roomOf(workspaceIdIn(secret)),
    spoke: (connection: Connection): void => {
      this.silent.delete(connection);
    },
    ended: (connection: Connection): void => {
      this.silent.delete(connection);
      this.connections.delete(connection);
    },
  };

  private async roomOf(id: string): Promise<Room | undefined> {
    const open = this.rooms.get(id) ?? this.openRoom(id);
    open.wantedAt = this.context.now();
    try {
      open.isLoaded = await open.exists;
    } finally {
      if (!open.isLoaded) this.closeRoom(id, open);
    }
    return open.isLoaded ? open.room : undefined;
  }

  private openRoom(id: string): OpenRoom {
    const room = new Room(this.context, id, this.startedAt);
    const open = { room, exists: room.open(), isLoaded: false, isKeepingHouse: false, wantedAt: 0 };
    this.rooms.set(id, open);
    return open;
  }

  private closeRoom(id: string, open: OpenRoom): void {
    if (this.rooms.get(id) !== open) return;
    this.rooms.delete(id);
    open.room.close();
  }

  private async keepHouse(id: string, open: OpenRoom): Promise<void> {
    if (open.isKeepingHouse || this.isDraining) return;
    open.isKeepingHouse = true;
    try {
      await open.room.keepHouse();
      const now = this.context.now();
      if (!open.room.isIdle) open.wantedAt = now;
      else if (now - open.wantedAt > RELAY_TIMING.sweep) this.closeRoom(id, open);
    } catch (error) {
      this.logFailure(error);
    } finally {
      open.isKeepingHouse = false;
    }
  }

  /** One at a time, so that workspaces which nobody uses are never all in memory. */
  private async sweepAll(): Promise<void> {
    for (const id of await this.context.store.workspaces()) {
      if (this.rooms.has(id) || this.isDraining) continue;
      const open = this.openRoom(id);
      try {
        if (await open.exists) await open.room.keepHouse();
      } finally {
        if (open.wantedAt === 0) this.closeRoom(id, open);
      }
    }
  }

  /** A store that is away fails for every workspace on every tick. */
  private logFailure(error: unknown): void {
    const now = this.context.now();
    if (now - this.failureLoggedAt < RELAY_TIMING.sweep) return;
    this.failureLoggedAt = now;
    this.context.log?.error(error instanceof RuniError ? {} : { err: error }, messageOf(error));
  }
}
