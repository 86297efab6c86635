import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/** A forwarded port on loopback, as `ssh -L` gives, that can drop. */
export class Forward {
  private readonly sockets = new Set<Socket>();
  private isDropped = false;
  private readonly server = createServer((near) => this.accept(near));

  private constructor(private readonly target: number) {}

  static async to(port: number): Promise<Forward> {
    const forward = new Forward(port);
    await once(forward.server.listen(0, '127.0.0.1'), 'listening');
    return forward;
  }

  get port(): number {
    return (this.server.address() as AddressInfo).port;
  }

  drop(): void {
    this.isDropped = true;
    for (const socket of this.sockets) socket.destroy();
  }

  reopen(): void {
    this.isDropped = false;
  }

  close(): void {
    this.drop();
    this.server.close();
  }

  private keep(socket: Socket): Socket {
    this.sockets.add(socket);
    return socket.on('error', () => {}).on('close', () => this.sockets.delete(socket));
  }

  private accept(near: Socket): void {
    this.keep(near);
    if (this.isDropped) {
      near.destroy();
      return;
    }
    const far = this.keep(connect(this.target, '127.0.0.1'));
    near.on('close', () => far.destroy()).pipe(far);
    far.on('close', () => near.destroy()).pipe(near);
  }
}
