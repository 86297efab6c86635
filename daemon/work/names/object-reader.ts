/** Reads git's objects one by one, through a single process that starts at the first. */

import { type ChildProcessByStdio, spawn } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import type { GitObject } from '../../git/objects.js';

interface Waiter {
  resolve(object: GitObject | undefined): void;
  reject(error: Error): void;
}

export class ObjectReader {
  private git: ChildProcessByStdio<Writable, Readable, null> | undefined;
  private readonly waiting: Waiter[] = [];
  private chunks: Buffer[] = [];
  /** How many more bytes the object that is arriving needs. */
  private lacking = 0;
  private failure: Error | undefined;

  constructor(
    private readonly root: string,
    private readonly environment: NodeJS.ProcessEnv,
  ) {}

  /** Undefined for an object that the clone lacks. */
  read(name: string): Promise<GitObject | undefined> {
    if (this.failure) return Promise.reject(this.failure);
    if (/[\r\n]/.test(name)) return Promise.resolve(undefined);
    this.git ??= this.start();
    this.git.stdin.write(`${name}\n`);
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }));
  }

  close(): void {
    this.git?.stdin.end();
  }

  private start(): ChildProcessByStdio<Writable, Readable, null> {
    const git = spawn('git', ['cat-file', '--batch'], {
      cwd: this.root,
      env: this.environment,
      stdio: ['pipe', 'pipe', 'ignore'],
      windowsHide: true,
    });
    const fail = (): void => {
      this.failure = new Error('git cat-file ended.');
      for (const { reject } of this.waiting.splice(0)) reject(this.failure);
    };
    git.on('error', fail).on('close', fail);
    git.stdin.on('error', fail);
    git.stdout.on('data', (chunk: Buffer) => this.receive(chunk));
    return git;
  }

  private receive(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.lacking -= chunk.length;
    if (this.lacking > 0) return;
    let rest = Buffer.concat(this.chunks);
    for (let start = rest.indexOf('\n') + 1; start > 0; start = rest.indexOf('\n') + 1) {
      const [, id, size] = /^(\w+) \w+ (\d+)\n/.exec(rest.toString('latin1', 0, start)) ?? [];
      const end = id === undefined ? start : start + Number(size) + 1;
      this.lacking = end - rest.length;
      if (this.lacking > 0) break;
      this.waiting
        .shift()
        ?.resolve(id ? { id, content: rest.subarray(start, end - 1) } : undefined);
      rest = rest.subarray(end);
    }
    this.chunks = [rest];
  }
}
