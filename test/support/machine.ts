import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Call } from '../../shared/local-api.js';
import { connectToDaemon } from '../../shared/node/client.js';
import { homeOf } from '../../shared/node/home.js';
import { readDaemonPid } from '../../shared/node/pid-file.js';
import { identifyProcess } from '../../shared/node/processes.js';
import type { Status } from '../../shared/status.js';
import { Checkout } from './checkout.js';
import { CLI, type Outcome, run, scratchEnvironment } from './run.js';
import { ScriptedSession, type Spawner } from './session.js';

/** One scratch home, and so one daemon. */
export class Machine {
  readonly env: NodeJS.ProcessEnv;
  /** The daemon's methods, without the cost of starting the CLI. Starts the daemon if need be. */
  readonly call: Call;

  constructor(
    private readonly world: Spawner,
    readonly home: string,
    env: NodeJS.ProcessEnv,
  ) {
    mkdirSync(home, { recursive: true });
    this.env = { ...scratchEnvironment(home), ...env };
    this.call = connectToDaemon({ home: homeOf(home), env: this.env });
  }

  clone(origin: string, name = 'api'): Checkout {
    new Checkout(this.home, this.env).git('clone', '-q', origin, name);
    return new Checkout(join(this.home, name), this.env);
  }

  runi(args: string[], cwd: string = this.home, input?: string | Buffer): Promise<Outcome> {
    return run(process.execPath, [CLI, ...args], {
      cwd,
      env: this.env,
      input,
    });
  }

  status(repo: Checkout): Promise<Status> {
    return this.call('status', { cwd: repo.root });
  }

  /** Starts a scripted Claude Code session, with a process of its own. */
  async session(repo: Checkout, id?: string): Promise<ScriptedSession> {
    await this.call('health', {});
    const session = new ScriptedSession(this.world, this.home, repo, id);
    await session.hook('SessionStart', { source: 'startup' });
    return session;
  }

  get daemonPid(): number | undefined {
    return readDaemonPid(homeOf(this.home));
  }

  /**
   * A daemon learns that an answer arrived only as the hook leaves, and tells it again if it dies
   * before it has saved that. A session's next event waits for the first, and a call for the second.
   */
  async killDaemonOnceSaved(session: ScriptedSession): Promise<void> {
    await session.hook('Stop');
    await this.call('health', {});
    await this.killDaemon();
  }

  async killDaemon(): Promise<void> {
    const pid = this.daemonPid;
    if (pid === undefined) return;
    process.kill(pid, 'SIGKILL');
    while (identifyProcess(pid)) await sleep(10);
  }
}
