import { once } from 'node:events';
import { type ClientOptions, WebSocket } from 'ws';
import { applyUpdate } from '../../../shared/holders.js';
import { LIMITS } from '../../../shared/limits.js';
import type { Holder, PresenceUpdate } from '../../../shared/presence.js';
import {
  type Claim,
  type DaemonFrame,
  hello,
  type Identity,
  PROTOCOL_VERSION,
  type RelayFrame,
  type RelayRequest,
  relayFrameSchema,
} from '../../../shared/protocol.js';
import { full } from './frames.js';

type FrameOf<Type extends RelayFrame['type']> = RelayFrame & { type: Type };

export interface Credentials {
  identity: Identity;
  token: string;
}

/** The daemon's end of the protocol over a real socket. It checks every frame that it gets. */
export class WireDaemon {
  readonly frames: RelayFrame[] = [];
  /** The same, as they were sent. */
  readonly texts: string[] = [];
  readonly claims = new Map<string, Claim>();
  /** Settles with the close code. */
  readonly closed: Promise<number>;
  private readonly machines = new Map<string, { online: boolean; holders: Map<string, Holder> }>();
  private readonly waiters = new Set<() => void>();
  private counter = 0;
  private requests = 0;

  private constructor(readonly socket: WebSocket) {
    this.closed = new Promise((resolve) => socket.on('close', resolve));
    socket.on('error', () => {});
    socket.on('message', (data) => this.texts.push(String(data)));
    socket.on('message', (data) => this.hear(relayFrameSchema.parse(JSON.parse(String(data)))));
  }

  static async open(url: string, options?: ClientOptions): Promise<WireDaemon> {
    const daemon = new WireDaemon(
      new WebSocket(url, { maxPayload: LIMITS.frameBytes, ...options }),
    );
    await once(daemon.socket, 'open');
    return daemon;
  }

  static async join(url: string, code: string, machine = 'laptop'): Promise<Credentials> {
    const daemon = await WireDaemon.open(url);
    daemon.send({ type: 'join', protocol: PROTOCOL_VERSION, code, machine });
    return daemon.next('joined');
  }

  static async signIn(url: string, token: string, presence = full()): Promise<WireDaemon> {
    const daemon = await WireDaemon.open(url);
    daemon.send(hello(token));
    await daemon.next('synced');
    daemon.publish(presence);
    await daemon.sync();
    return daemon;
  }

  send(frame: DaemonFrame): void {
    this.socket.send(JSON.stringify(frame));
  }

  publish(update: PresenceUpdate): void {
    this.send({ type: 'presence', counter: ++this.counter, update });
  }

  /** Rejects with the `failed` frame's fields. */
  async request<Result = unknown>(request: RelayRequest): Promise<Result> {
    const id = ++this.requests;
    this.send({ type: 'request', id, request });
    const answer = await this.find((frame) => 'id' in frame && frame.id === id);
    if (answer.type === 'result') return answer.result as Result;
    throw Object.assign(new Error(), answer);
  }

  async sync(): Promise<void> {
    await this.request({ op: 'sync' });
  }

  async close(): Promise<void> {
    this.socket.close();
    await this.closed;
  }

  all<Type extends RelayFrame['type']>(type: Type): FrameOf<Type>[] {
    return this.frames.filter((frame): frame is FrameOf<Type> => frame.type === type);
  }

  /** The first frame of the type, past or future. Rejects with the refusal if none can come. */
  async next<Type extends RelayFrame['type']>(type: Type): Promise<FrameOf<Type>> {
    return (await this.find((frame) => frame.type === type, 0)) as FrameOf<Type>;
  }

  /** What this daemon believes of another machine. */
  sees(machine: string): { online: boolean; paths: string[] } {
    const { online = false, holders = new Map<string, Holder>() } =
      this.machines.get(machine) ?? {};
    return { online, paths: [...holders.values()].flatMap(({ files }) => [...files.keys()]) };
  }

  private find(
    wanted: (frame: RelayFrame) => boolean,
    from = this.frames.length,
  ): Promise<RelayFrame> {
    let index = from;
    return new Promise((resolve, reject) => {
      const look = (): void => {
        for (; index < this.frames.length; index++) {
          const frame = this.frames[index] as RelayFrame;
          if (!wanted(frame)) continue;
          this.waiters.delete(look);
          resolve(frame);
          return;
        }
      };
      this.waiters.add(look);
      look();
      void this.closed.then((code) => {
        reject(new Error(`Closed with ${code}: ${this.all('refused')[0]?.message}`));
      });
    });
  }

  private hear(frame: RelayFrame): void {
    this.frames.push(frame);
    if (frame.type === 'presence') {
      const holders = this.machines.get(frame.machine)?.holders ?? new Map<string, Holder>();
      applyUpdate(holders, frame.update);
      this.machines.set(frame.machine, { online: frame.online, holders });
    } else if (frame.type === 'offline') {
      const holders = [...(this.machines.get(frame.machine)?.holders ?? [])];
      const unmerged = holders.filter(([, { info }]) => info.state === 'unmerged');
      this.machines.set(frame.machine, { online: false, holders: new Map(unmerged) });
    } else if (frame.type === 'claims') {
      if (frame.full) this.claims.clear();
      for (const id of frame.removed) this.claims.delete(id);
      for (const claim of frame.added) this.claims.set(claim.id, claim);
    }
    for (const look of this.waiters) look();
  }
}
