/** Whole daemons and a relay in the test's own process: real git, files and sockets. */
import { cpSync, mkdirSync, rmSync } from 'node:fs';
import { constants, getPriority } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { readHook } from '../../agents/adapters.js';
import { type World as DaemonWorld, systemWorld } from '../../daemon/engine/world.js';
import { systemClock } from '../../daemon/platform/clock.js';
import { createService, type Service } from '../../daemon/server/service.js';
import type { Scan } from '../../daemon/worktree/types.js';
import { createInviteLink, serve } from '../../relay/index.js';
import type { Call } from '../../shared/local-api.js';
import { homeOf } from '../../shared/node/home.js';
import { ancestorsOf, type ProcessId } from '../../shared/node/processes.js';
import type { Status } from '../../shared/status.js';
import { DAY } from '../../shared/timing.js';
import { Checkout } from './checkout.js';
import { withSocket } from './local-socket.js';
import { sharedParser } from './parser.js';
import { CLI, type Outcome, run, scratchEnvironment } from './run.js';
import { ClaudeSession } from './session.js';
import { SkippingClock } from './skipping-clock.js';
import { useWorldAsHome } from './use-world.js';

/** Longer than a tick of the clock that stamps files, so that a write is before or after a hook. */
const TICK = 12;

/** Above every real pid, so that a command or an MCP server is never taken for a session's agent. */
const FIRST_PID = 2 ** 30;
let lastPid = FIRST_PID;

/** At the lowest priority, a process hardly runs for as long as other tests keep the cores busy. */
export const BACKGROUND_PRIORITY = Math.min(getPriority() + 1, constants.priority.PRIORITY_LOW);

export class LocalSession extends ClaudeSession {
  readonly process: ProcessId = { pid: ++lastPid, started: 'test' };
  /** Runs while an answer is on its way, and says whether the hook took it. */
  takesAnswer: () => boolean | Promise<boolean> = () => true;

  constructor(
    private readonly machine: LocalMachine,
    repo: Checkout,
    id?: string,
  ) {
    super(repo, id);
  }

  kill(): void {
    this.machine.dead.add(this.process.pid);
  }

  protected async send(payload: object): Promise<string> {
    const hook = readHook('claude', undefined, JSON.parse(JSON.stringify(payload)));
    if (!hook) return '';
    const isToolStart = hook.event.type.endsWith('-start');
    if (hook.event.type.endsWith('-end')) await sleep(TICK);
    let printed = '';
    const origin = { at: this.machine.clock.now(), findAgent: () => this.process };
    await this.machine.service.hook(hook.event, origin, async (answer) => {
      const isTaken = await this.takesAnswer();
      if (isTaken) printed = JSON.stringify(hook.reply(answer)) ?? '';
      return isTaken;
    });
    if (isToolStart || hook.event.type.endsWith('-end')) await sleep(TICK);
    return printed;
  }
}

/** The disk's clock does not skip, so what a scan says of time is moved to the daemon's. */
function shifted(scan: Scan, by: number): Scan {
  const span = <T extends { from: number; to: number }>(one: T) => ({
    ...one,
    from: one.from + by,
    to: one.to + by,
  });
  const vanished = new Map([...scan.vanished].map(([path, v]) => [path, { ...v, at: v.at + by }]));
  return { ...span(scan), edits: scan.edits.map(span), vanished, switchedBy: scan.switchedBy + by };
}

export class LocalMachine {
  readonly clock = new SkippingClock();
  readonly env: NodeJS.ProcessEnv;
  readonly dead = new Set<number>();
  service: Service;
  log = '';
  /** Through JSON, as over the socket. */
  readonly call: Call = async (method, params) =>
    JSON.parse(JSON.stringify(await this.service.call(method, params)));

  constructor(
    readonly home: string,
    private readonly replaced: Partial<DaemonWorld> = {},
  ) {
    mkdirSync(homeOf(home).root, { recursive: true });
    this.env = scratchEnvironment(home);
    this.service = this.start();
  }

  clone(origin: string, name = 'api'): Checkout {
    new Checkout(this.home, this.env).git('clone', '-q', origin, name);
    return new Checkout(join(this.home, name), this.env);
  }

  /** The built CLI, in a process of its own. */
  runi(args: string[], cwd: string = this.home, input?: string): Promise<Outcome> {
    return run(process.execPath, [CLI, ...args], { cwd, env: this.env, input });
  }

  status(repo: Checkout): Promise<Status> {
    return this.call('status', { cwd: repo.root });
  }

  async session(repo: Checkout, id?: string): Promise<LocalSession> {
    await this.call('config', {});
    const session = new LocalSession(this, repo, id);
    await session.hook('SessionStart', { source: 'startup' });
    return session;
  }

  /** With `crash`, the next daemon finds the disk as it is at this moment. */
  async restart({ crash = false, meanwhile = (): unknown => undefined } = {}): Promise<void> {
    const { state } = homeOf(this.home);
    if (crash) cpSync(state, `${state}.then`, { recursive: true });
    await this.service.stop();
    await meanwhile();
    if (crash) {
      rmSync(state, { recursive: true });
      cpSync(`${state}.then`, state, { recursive: true });
      rmSync(`${state}.then`, { recursive: true });
    }
    this.service = this.start();
    await this.call('config', {});
  }

  private start(): Service {
    const log = pino({}, { write: (line) => (this.log += line) });
    const world = systemWorld(homeOf(this.home), log, this.clock);
    const service = createService({
      ...world,
      parser: sharedParser,
      processes: {
        backgroundPriority: BACKGROUND_PRIORITY,
        findDead: async (all) => all.filter(({ pid }) => this.dead.has(pid)),
        ancestorsOf: async (pid) =>
          pid > FIRST_PID ? [{ pid, started: 'test' }] : ancestorsOf(pid),
      },
      openWorktree: (options) =>
        world.openWorktree({
          ...options,
          clock: systemClock,
          watchedSince: options.watchedSince - this.clock.skipped,
          events: {
            ...options.events,
            scanned: (scan) => options.events.scanned(shifted(scan, this.clock.skipped)),
          },
        }),
      ...this.replaced,
    });
    return withSocket(service, homeOf(this.home), log);
  }
}

export interface LocalWorker {
  machine: LocalMachine;
  repo: Checkout;
  session: LocalSession;
}

/** All of it ends with the running test. */
export function useLocalWorld(files?: Record<string, string>) {
  const world = useWorldAsHome();
  const origin = world.origin(files);

  function machine(name: string, replaced?: Partial<DaemonWorld>): LocalMachine {
    const made = new LocalMachine(join(world.root, name), replaced);
    onTestFinished(() => made.service.stop());
    return made;
  }

  async function relay() {
    const location = { data: join(world.root, 'relay') };
    const clock = new SkippingClock();
    const start = (port: number) => serve({ location, host: '127.0.0.1', port, now: clock.now });
    let running: Awaited<ReturnType<typeof serve>> | undefined = await start(0);
    const { url } = running;
    const stop = async () => {
      await running?.stop();
      running = undefined;
    };
    onTestFinished(stop);
    /** At the same address. */
    const restart = async (meanwhile = (): unknown => undefined) => {
      await stop();
      await meanwhile();
      running = await start(Number(new URL(url).port));
    };
    const terms = { admin: false, reusable: false, ttl: DAY };
    /** The first to be invited is the admin. */
    const invite = async (member: string, via = url, workspace = 'acme') =>
      (await createInviteLink(location, { ...terms, member, workspace, url: via })).link;
    return { url, invite, clock, location, stop, restart };
  }

  /** A machine with a tracked clone, in a workspace if given a link. */
  async function member(name: string, link?: string) {
    const made = machine(name);
    const repo = made.clone(origin);
    if (link) await made.call('join', { link });
    await made.call('track', { cwd: repo.root });
    return { machine: made, repo };
  }

  /** The same, with a live session in the clone. */
  async function worker(name: string, link?: string): Promise<LocalWorker> {
    const made = await member(name, link);
    return { ...made, session: await made.machine.session(made.repo) };
  }

  return { world, origin, machine, relay, member, worker };
}

/** The members ana (admin) and bo, with no session yet. */
export async function useLocalTeam(files?: Record<string, string>) {
  const local = useLocalWorld(files);
  const relay = await local.relay();
  const ana = await local.member('ana', await relay.invite('ana'));
  const bo = await local.member('bo', await relay.invite('bo'));
  return { ...local, relay, ana, bo };
}

/** The members ana (admin) and bo, each with a live session in a clone of their own. */
export async function useLocalPair(files?: Record<string, string>) {
  const local = useLocalWorld(files);
  const relay = await local.relay();
  const ana = await local.worker('ana', await relay.invite('ana'));
  const bo = await local.worker('bo', await relay.invite('bo'));
  return { ...local, relay, ana, bo };
}

/** One person with no relay, and a live session in each of two worktrees. */
export async function useLocalWorktrees(files?: Record<string, string>) {
  const local = useLocalWorld(files);
  const first = await local.worker('ana');
  const { machine } = first;
  const repo = first.repo.worktree('second');
  const second: LocalWorker = { machine, repo, session: await machine.session(repo) };
  return { ...local, machine, first, second };
}

/** After this, every worker's daemon knows all that was done at any of them. */
export async function settle(...workers: Pick<LocalWorker, 'machine' | 'repo'>[]): Promise<void> {
  for (const { machine, repo } of [...workers, ...workers.slice(0, -1)]) await machine.status(repo);
}
