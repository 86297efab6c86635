/** Thousands of stand-in daemons in one process. They speak the protocol and keep no state. */
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket } from 'ws';
import type { HolderPatch, Hunk, PresenceUpdate } from '../../shared/presence.js';
import { type DaemonFrame, PROTOCOL_VERSION, type RelayRequest } from '../../shared/protocol.js';
import { SECOND, TIMING } from '../../shared/timing.js';
import { changed, draft, full, holder } from '../../test/support/relay/frames.js';

const FILES_PER_SESSION = 10;
const CHANGE_MARK = Buffer.from('"branch":"change-');
const LAST_RESULT = '{"type":"result","id":2,';

function work(session: string, files: number, branch = 'feature'): HolderPatch {
  const paths = Array.from({ length: files }, (_, n) => `src/features/${session}/module-${n}.ts`);
  const patch = holder(session, paths, { branch });
  const hunks = [10, 40].map((start): Hunk => [start, start + 3, 5, 'b'.repeat(16)]);
  for (const file of patch.files) {
    file.change = { kind: 'modified', baseBlob: 'a'.repeat(40), digest: 'c'.repeat(16), hunks };
  }
  return patch;
}

class StandIn {
  /** It has signed in, published and had its claim decided. */
  isReady = false;
  private socket: WebSocket | undefined;
  private counter = 0;
  private backoff: number = TIMING.reconnectMin;

  /** Without a token it talks to the bare server, which has no sign-in. */
  constructor(
    private readonly crowd: Crowd,
    private readonly name: string,
    private readonly url: string,
    private readonly token: string | undefined,
  ) {}

  connect(): void {
    if (this.crowd.isDismissed) return;
    const { token } = this;
    const socket = new WebSocket(this.url, { perMessageDeflate: false });
    this.socket = socket;
    socket.on('error', () => {});
    socket.on('open', () => {
      if (token) this.send({ type: 'hello', protocol: PROTOCOL_VERSION, token });
      else this.isReady = true;
    });
    socket.on('message', (frame: Buffer) => this.hear(frame));
    socket.on('close', () => {
      this.isReady = false;
      setTimeout(() => this.connect(), this.backoff * (0.5 + Math.random() / 2)).unref();
      this.backoff = Math.min(this.backoff * 2, TIMING.reconnectMax);
    });
  }

  send(frame: DaemonFrame): void {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(frame));
  }

  change(number: number): void {
    this.publish(changed(work(this.name, 1, `change-${number}`)));
  }

  hangUp(): void {
    this.socket?.terminate();
  }

  private publish(update: PresenceUpdate): void {
    this.send({ type: 'presence', counter: ++this.counter, update });
  }

  private hear(frame: Buffer): void {
    if (this.isReady) {
      const mark = frame.indexOf(CHANGE_MARK);
      const start = mark + CHANGE_MARK.length;
      if (mark >= 0)
        this.crowd.heard(Number.parseInt(frame.toString('latin1', start, start + 9), 10));
      return;
    }
    const opening = frame.toString('latin1', 0, LAST_RESULT.length);
    if (opening.startsWith('{"type":"welcome"')) this.resend();
    if (opening !== LAST_RESULT) return;
    this.isReady = true;
    this.backoff = TIMING.reconnectMin;
  }

  private resend(): void {
    const { name } = this;
    this.counter = 0;
    this.publish(full(work(name, FILES_PER_SESSION), work(`${name}b`, FILES_PER_SESSION)));
    const requests: RelayRequest[] = [
      { op: 'retain', ids: [name] },
      { op: 'claim', claims: [draft(name, `src/features/${name}/**`)] },
    ];
    for (const [index, request] of requests.entries()) {
      this.send({ type: 'request', id: index + 1, request });
    }
  }
}

export class Crowd {
  isDismissed = false;
  private readonly daemons: StandIn[];
  private readonly heartbeat: NodeJS.Timeout;
  private sentAt: number[] = [];
  private delays: number[] = [];

  constructor(places: { url: string; token?: string }[]) {
    this.daemons = places.map(({ url, token }, n) => new StandIn(this, `d${n}`, url, token));
    const slices = 1_000;
    let beat = 0;
    this.heartbeat = setInterval(() => {
      for (let n = beat++ % slices; n < this.daemons.length; n += slices) {
        const daemon = this.daemons[n];
        if (daemon?.isReady) daemon.send({ type: 'ping' });
      }
    }, TIMING.heartbeat / slices);
  }

  async connect(): Promise<void> {
    for (const [n, daemon] of this.daemons.entries()) {
      daemon.connect();
      if (n % 50 === 49) await sleep(25);
    }
    await this.ready();
  }

  async ready(): Promise<void> {
    const deadline = Date.now() + 180 * SECOND;
    while (!this.daemons.every(({ isReady }) => isReady)) {
      if (Date.now() > deadline) throw new Error('Not all daemons could connect.');
      await sleep(50);
    }
  }

  heard(change: number): void {
    this.delays.push(performance.now() - (this.sentAt[change] ?? Number.NaN));
  }

  /** The milliseconds that each change took to each of its `readers`. */
  async makeChanges(perSecond: number, seconds: number, readers: number): Promise<number[]> {
    this.sentAt = [];
    this.delays = [];
    const total = perSecond * seconds;
    const start = performance.now();
    for (let change = 0; change < total; change++) {
      const wait = start + (change * SECOND) / perSecond - performance.now();
      if (wait > 0) await sleep(wait);
      this.sentAt[change] = performance.now();
      // A prime stride spreads the changes over all teams.
      this.daemons[(change * 7_919) % this.daemons.length]?.change(change);
    }
    for (let tries = 0; this.delays.length < total * readers; tries++) {
      if (tries > 600) throw new Error(`Only ${this.delays.length} of ${total * readers} arrived.`);
      await sleep(50);
    }
    return this.delays;
  }

  dismiss(): void {
    this.isDismissed = true;
    clearInterval(this.heartbeat);
    for (const daemon of this.daemons) daemon.hangUp();
  }
}
