import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from '../../shared/node/home.js';
import { StoredFile, type StoredFormat } from '../../shared/node/stored-file.js';
import type { Problem } from '../../shared/status.js';

/** What a file holds, in memory. It changes only once the file has. */
export class Kept<T> {
  value: T;

  constructor(
    private readonly file: StoredFile<T>,
    empty: T,
    private readonly changed?: () => void,
  ) {
    this.value = file.read() ?? empty;
  }

  get isLost(): boolean {
    return this.file.isLost;
  }

  set(value: T): void {
    this.file.write(value);
    this.value = value;
    this.changed?.();
  }
}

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

  /** `changed` is called after each write. */
  keep<T>(name: string, format: StoredFormat<T>, empty: T, changed?: () => void): Kept<T> {
    return new Kept(this.open(name, format), empty, changed);
  }

  /** For the daemon as it starts, since reading alone changes nothing. */
  mend(): void {
    for (const file of this.precious.values()) file.mend();
  }
}
