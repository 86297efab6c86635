import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from '../../shared/node/home.js';
import { StoredFile, type StoredFormat } from '../../shared/node/stored-file.js';
import type { Problem } from '../../shared/status.js';

/** The files under `~/.runi/state`. */
export class StateFiles {
  private readonly precious = new Map<string, { mend(): void }>();

  constructor(
    readonly home: Home,
    readonly report: (problem: Problem) => void,
  ) {}

  pathOf(name: string): string {
    return join(this.home.state, name);
  }

  list(folder: string): string[] {
    return existsSync(this.pathOf(folder)) ? readdirSync(this.pathOf(folder)) : [];
  }

  open<T>(name: string, format: StoredFormat<T>): StoredFile<T> {
    const file = new StoredFile(this.pathOf(name), format, this.report);
    if (format.precious) this.precious.set(name, file);
    return file;
  }

  /** For the daemon as it starts, since reading alone changes nothing. */
  mend(): void {
    for (const file of this.precious.values()) file.mend();
  }
}
