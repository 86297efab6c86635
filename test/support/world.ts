/** Real machines for tests and benchmarks: scratch homes, git clones, daemons and relays. */
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createInviteLink } from '../../relay/index.js';
import { DAY } from '../../shared/timing.js';
import { Checkout } from './checkout.js';
import { type Folder, readFolder, writeFolder } from './folder.js';
import { Machine } from './machine.js';
import { CLI, scratchEnvironment } from './run.js';

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** "line 1\nline 2\n…", with the given lines replaced. */
export function numberedLines(count: number, replaced: Record<number, string> = {}): string {
  const line = (number: number): string => `${replaced[number] ?? `line ${number}`}\n`;
  return Array.from({ length: count }, (_, index) => line(index + 1)).join('');
}

const DEFAULT_FILES = {
  'README.md': '# api\n',
  'src/auth.ts': numberedLines(100),
  'src/db.ts': numberedLines(100),
  'src/routes.ts': numberedLines(100),
};

/** Most tests start from the same few files, so git makes each small origin once for a process. */
const origins = new Map<string, Folder>();
const SMALL_ORIGIN = 20_000;

export class Relay {
  process: ChildProcess | undefined;
  output = '';

  constructor(
    private readonly world: World,
    readonly port: number,
    /** `--data DIR` or `--redis URL`. */
    readonly store: string[],
  ) {}

  get url(): string {
    return `ws://127.0.0.1:${this.port}`;
  }

  async start(): Promise<void> {
    const args = [CLI, 'relay', 'serve', ...this.store, '--port', String(this.port)];
    const earlier = this.output.length;
    const child = this.world.spawn(process.execPath, args);
    child.stdout?.on('data', (chunk) => (this.output += chunk));
    child.stderr?.on('data', (chunk) => (this.output += chunk));
    this.process = child;
    for (let tries = 0; tries < 600 && child.exitCode === null; tries++) {
      // Until this one listens, an answer on its port would be from another test's server.
      if (this.output.includes('"listening"', earlier) && (await this.isHealthy())) return;
      await sleep(50);
    }
    throw new Error(`The relay did not start: ${this.output}`);
  }

  private async isHealthy(): Promise<boolean> {
    const health = await fetch(`http://127.0.0.1:${this.port}/healthz`).catch(() => undefined);
    return health?.ok === true;
  }

  async kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    if (this.process?.kill(signal)) await once(this.process, 'exit');
  }

  invite(member: string, { url = this.url, workspace = 'acme' } = {}): string {
    const args = [CLI, 'relay', 'invite', member, ...this.store, '--url', url];
    const env = scratchEnvironment(this.world.root);
    const options = { env, encoding: 'utf8' } as const;
    return execFileSync(process.execPath, [...args, '--workspace', workspace], options).trim();
  }
}

export class World {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'runi-')));
  private readonly machines: Machine[] = [];
  private readonly children: ChildProcess[] = [];

  /** A process that ends with the world. */
  spawn(command: string, args: string[], env = scratchEnvironment(this.root)): ChildProcess {
    const child = spawn(command, args, { env, cwd: this.root });
    this.children.push(child);
    return child;
  }

  machine(name: string, env: NodeJS.ProcessEnv = {}): Machine {
    const machine = new Machine(this, join(this.root, name), env);
    this.machines.push(machine);
    return machine;
  }

  /** A bare repository with one commit on `main`. */
  origin(files: Record<string, string> = DEFAULT_FILES, name = 'api'): string {
    const bare = join(this.root, `${name}.git`);
    const key = JSON.stringify([name, files]);
    const known = origins.get(key);
    if (known) {
      writeFolder(bare, known);
      return bare;
    }
    const seed = new Checkout(join(this.root, `${name}-seed`), scratchEnvironment(this.root));
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(seed.root, path)), { recursive: true });
      writeFileSync(join(seed.root, path), content);
    }
    seed.git('init', '-q', '-b', 'main');
    seed.commit('First');
    seed.git('clone', '-q', '--bare', '--template=', '.', bare);
    if (key.length < SMALL_ORIGIN) origins.set(key, readFolder(bare));
    return bare;
  }

  async relay(store = ['--data', join(this.root, 'relay')]): Promise<Relay> {
    const relay = new Relay(this, await freePort(), store);
    try {
      await relay.start();
      return relay;
    } catch (error) {
      // Another test can take the port before the relay has started.
      if (/EADDRINUSE|in use/.test(relay.output)) return this.relay(store);
      throw error;
    }
  }

  /** A machine that has joined the relay's workspace, with a tracked clone. */
  async member(name: string, link: string, origin: string, env: NodeJS.ProcessEnv = {}) {
    const machine = this.machine(name, env);
    const repo = machine.clone(origin);
    await machine.call('join', { link });
    await machine.call('track', { cwd: repo.root });
    return { machine, repo };
  }

  /** A relay, and the members ana (admin) and bo. */
  async team(files?: Record<string, string>) {
    const origin = this.origin(files);
    const data = join(this.root, 'relay');
    const relay = await this.relay(['--data', data]);
    // In this process, which saves starting one. The first to be invited is the admin.
    const terms = { url: relay.url, workspace: 'acme', admin: false, reusable: false, ttl: DAY };
    const admit = async (member: string) => {
      const { link } = await createInviteLink({ data }, { ...terms, member });
      return this.member(member, link, origin);
    };
    const ana = await admit('ana');
    const bo = await admit('bo');
    return { origin, relay, ana, bo };
  }

  async close(): Promise<void> {
    await Promise.all(this.machines.map((machine) => machine.killDaemon()));
    for (const child of this.children) child.kill('SIGKILL');
    // A late hook may still be spooling, and only this form empties the folder again when it retries.
    await rm(this.root, { recursive: true, force: true, maxRetries: 10 });
  }
}
