import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import WebSocket, { WebSocketServer } from 'ws';

export interface Crossing {
  direction: 'to-relay' | 'to-daemon';
  text: string;
}

interface Pair {
  daemon: WebSocket;
  relay: WebSocket;
  frozen: boolean;
}

/** Stands between daemons and a relay: records every frame, and can be made to fail. */
export class Tap {
  readonly crossings: Crossing[] = [];
  /** The request line and headers of each connection. */
  readonly handshakes: string[] = [];
  /** Alters each frame on its way. */
  rewrite = (text: string): string => text;
  private readonly pairs = new Set<Pair>();
  private isCut = false;

  private constructor(
    private readonly server: WebSocketServer,
    public relayUrl: string,
  ) {
    server.on('connection', (daemon, request) => {
      this.handshakes.push([request.url, ...request.rawHeaders].join('\n'));
      if (this.isCut) daemon.terminate();
      else this.connect({ daemon, relay: new WebSocket(this.relayUrl), frozen: false });
    });
  }

  static async open(relayUrl: string): Promise<Tap> {
    const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
    await once(server, 'listening');
    return new Tap(server, relayUrl);
  }

  /** Give this to `relay.invite`, and the machine that joins goes through the tap. */
  get url(): string {
    return `ws://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** Everything that has crossed, as one text. */
  get recording(): string {
    return [...this.handshakes, ...this.crossings.map(({ text }) => text)].join('\n');
  }

  /** Ends every connection, and refuses new ones until `heal`. */
  cut(): void {
    this.isCut = true;
    for (const { daemon, relay } of this.pairs) {
      daemon.terminate();
      relay.terminate();
    }
    this.pairs.clear();
  }

  heal(): void {
    this.isCut = false;
  }

  /** Lets nothing more cross the present connections, not even their end, as when a lid is shut. */
  freeze(): void {
    for (const pair of this.pairs) pair.frozen = true;
  }

  /** Drops the daemons' ends, and leaves the relay's open. Returns a function that closes those. */
  leaveHalfOpen(): () => void {
    const pairs = [...this.pairs];
    for (const pair of pairs) {
      pair.frozen = true;
      pair.daemon.terminate();
    }
    return () => {
      for (const { relay } of pairs) relay.terminate();
    };
  }

  close(): void {
    this.cut();
    this.server.close();
  }

  private connect(pair: Pair): void {
    const { daemon, relay } = pair;
    this.pairs.add(pair);
    const opened = once(relay, 'open').catch(() => {});
    const forward = (from: WebSocket, to: WebSocket, direction: Crossing['direction']): void => {
      from.on('error', () => {});
      from.on('message', async (data) => {
        this.crossings.push({ direction, text: data.toString() });
        await opened;
        if (!pair.frozen && to.readyState === WebSocket.OPEN)
          to.send(this.rewrite(data.toString()));
      });
      from.on('close', (code) => {
        if (pair.frozen) return;
        this.pairs.delete(pair);
        if (code >= 4000) to.close(code);
        else to.close();
      });
    };
    forward(daemon, relay, 'to-relay');
    forward(relay, daemon, 'to-daemon');
  }
}
