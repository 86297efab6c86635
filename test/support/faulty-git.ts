/** A `git` for the PATH that is the real one until it is told to misbehave. */

import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { findProgram } from './programs.js';
import { scratchEnvironment } from './run.js';

export type Misbehaviour = 'fails' | 'is killed' | 'hangs';

export class FaultyGit {
  /** Has this one first. */
  readonly path: string;
  private readonly real = findProgram('git') as string;
  private readonly program: string;
  private readonly flag: string;

  constructor(private readonly folder: string) {
    mkdirSync(folder, { recursive: true });
    this.path = [folder, scratchEnvironment(folder).PATH].join(delimiter);
    this.program = join(folder, 'git');
    this.flag = join(folder, 'faulty');
    this.remove();
  }

  /** In each call whose folder and arguments match `when`, a pattern of the shell's. */
  misbehave(how: Misbehaviour, when = '*'): void {
    const action = {
      fails: 'exit 128',
      'is killed': 'kill -9 $$',
      hangs: `while [ -e '${this.flag}' ]; do sleep 0.1; done`,
    }[how];
    writeFileSync(this.flag, '');
    this.install(`[ -e '${this.flag}' ] && case "$PWD $*" in ${when}) ${action} ;; esac`);
  }

  /** Has each call's arguments written to `log`, a line each. */
  record(log: string): void {
    this.install(`echo "$*" >> '${log}'`);
  }

  heal(): void {
    rmSync(this.flag, { force: true });
  }

  /** Also spares each call a shell. One that is just starting may fail of it. */
  remove(): void {
    this.heal();
    symlinkSync(this.real, join(this.folder, 'next'));
    renameSync(join(this.folder, 'next'), this.program);
  }

  private install(first: string): void {
    const script = `#!/bin/sh\n${first}\nexec '${this.real}' "$@"\n`;
    writeFileSync(join(this.folder, 'next'), script, { mode: 0o755 });
    renameSync(join(this.folder, 'next'), this.program);
  }
}
