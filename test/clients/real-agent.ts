import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import type { Checkout } from '../support/checkout.js';
import type { Client, Place } from './clients.js';
import { isolated } from './isolation.js';
import { MockModel, type Step, type Turn } from './mock-model.js';

/** A real client in a scratch home, with a mock model to talk to. */
export class RealAgent {
  readonly model = new MockModel();
  /** Overrides the scratch environment. */
  readonly env: NodeJS.ProcessEnv = {};
  private readonly flags: string[] = [];
  private readonly place: Place;
  private readonly socket: string;

  constructor(
    private readonly client: Client,
    private readonly repo: Checkout,
    private readonly home: string,
    private readonly port: number,
  ) {
    this.place = { repo: repo.root, url: `http://127.0.0.1:${port}` };
    this.socket = join(dirname(home), 'model.sock');
  }

  async prepare(): Promise<void> {
    this.write(this.client.files(this.place));
    await this.model.listen(this.socket);
    onTestFinished(() => this.model.close());
  }

  /** Refuses these of Runi's tools from now on, as the client's user would. */
  deny(...tools: string[]): void {
    const { args = [], env = {}, files = {} } = this.client.deny(tools);
    this.flags.push(...args);
    Object.assign(this.env, env);
    this.write(files);
  }

  /** Makes the client wait for a hook for longer than any test lasts. */
  waitForHooks(): void {
    const { hooksFile } = this.client;
    if (!hooksFile) return;
    const before = readFileSync(join(this.home, hooksFile), 'utf8');
    const after = before.replace(
      /("timeout(?:Sec)?": ?)(\d+)/g,
      (_, key, time) => key + time * 100,
    );
    expect(after).not.toBe(before);
    this.write({ [hooksFile]: after });
  }

  /** One headless run of a new session. */
  run(...steps: Step[]): Promise<Turn> {
    return this.play(steps, false);
  }

  /** The next prompt of the latest session. */
  resume(...steps: Step[]): Promise<Turn> {
    return this.play(steps, true);
  }

  /** Runs one of the client's own commands, and gives what it printed. */
  async command(...args: string[]): Promise<string> {
    const { stdin, output, exited } = this.start(args);
    stdin.end();
    await exited;
    return output();
  }

  /** Starts the client. `exited` fails with its output unless it exits with 0. */
  start(args: string[]) {
    const command = isolated([this.client.program ?? '', ...args], this.socket, this.port);
    const env = { ...this.repo.env, ...this.client.env(this.place), ...this.env };
    // In a process group of its own, so that a test that fails leaves no part of it running.
    const child = spawn('env', command, { cwd: this.repo.root, env, detached: true });
    onTestFinished(() => {
      const isRunning = child.exitCode === null && child.signalCode === null;
      if (child.pid && isRunning) process.kill(-child.pid, 'SIGKILL');
    });
    let output = '';
    child.stdout.on('data', (chunk) => (output += chunk));
    child.stderr.on('data', (chunk) => (output += chunk));
    const exited = once(child, 'exit').then(([code]) => {
      if (this.model.failure) throw this.model.failure;
      expect(code, output).toBe(0);
    });
    return { stdin: child.stdin, output: () => output, exited };
  }

  private write(files: Record<string, string>): void {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(this.home, path)), { recursive: true });
      writeFileSync(join(this.home, path), text);
    }
  }

  private async play(steps: Step[], resume: boolean): Promise<Turn> {
    const turn = this.model.turn(...steps);
    const args = [...this.client.args(turn.prompt, resume), ...this.flags];
    const { stdin, output, exited } = this.start(args);
    stdin.end();
    await exited;
    expect(output()).not.toMatch(/hook.{0,20}(error|failed)/i);
    expect(turn.finished, output()).toBe(true);
    return turn;
  }
}
