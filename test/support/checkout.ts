import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Outcome } from './run.js';
import { runSync } from './run-sync.js';

/** Spares each commit and fetch a second process, which would find nothing to do. */
const NO_MAINTENANCE = ['-c', 'maintenance.auto=false'];

export class Checkout {
  constructor(
    readonly root: string,
    readonly env: NodeJS.ProcessEnv,
  ) {}

  path(relative: string): string {
    return join(this.root, relative);
  }

  git(...args: string[]): string {
    const { code, stdout, stderr } = this.tryGit(...args);
    if (code !== 0) throw new Error(`Command failed: git ${args.join(' ')}\n${stderr}`);
    return stdout.trim();
  }

  /** For a command whose failure is an answer. */
  tryGit(...args: string[]): Outcome {
    return runSync('git', [...NO_MAINTENANCE, ...args], { cwd: this.root, env: this.env });
  }

  read(relative: string): string {
    return readFileSync(this.path(relative), 'utf8');
  }

  write(relative: string, content: string | Buffer): void {
    mkdirSync(dirname(this.path(relative)), { recursive: true });
    writeFileSync(this.path(relative), content);
  }

  commit(message = 'Change'): void {
    this.git('add', '-A');
    this.git('commit', '-q', '-m', message);
  }

  /** A linked worktree beside this one, on a new branch. */
  worktree(branch: string): Checkout {
    const root = `${this.root}-${branch}`;
    this.git('worktree', 'add', '-q', '-b', branch, root);
    return new Checkout(root, this.env);
  }
}
