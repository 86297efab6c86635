/** What the command did on each tree, kept so that a repeat runs nothing. */

import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { LIMITS } from '../../shared/limits.js';
import { type Home, makePrivateDirectory } from '../../shared/node/home.js';
import { StoredFile } from '../../shared/node/stored-file.js';
import { trialsIn } from './folders.js';

const schema = z.object({
  hasPassed: z.boolean(),
  failures: z.int(),
  output: z.string(),
  code: z.int().optional(),
  /** The commits that it holds for, where the command has run git and so may depend on more than the files. */
  history: z.string().optional(),
});
export type Build = z.infer<typeof schema>;

export class Results {
  private readonly folder: string;

  constructor(home: Home) {
    this.folder = join(trialsIn(home), 'results');
    makePrivateDirectory(this.folder);
  }

  logOf(key: string): string {
    return join(this.folder, `${key}.log`);
  }

  get(key: string): Build | undefined {
    return this.fileOf(key).read();
  }

  set(key: string, build: Build): void {
    this.fileOf(key).write(build);
  }

  /** The logs stay, since verdicts name them. */
  forgetAll(): void {
    for (const key of this.keys()) this.fileOf(key).remove();
  }

  /** Leaves the newest. */
  trim(): void {
    const timeOf = (key: string): number =>
      statSync(this.logOf(key), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const keys = this.keys();
    if (keys.length <= LIMITS.trialResults) return;
    const timed = keys.map((key) => ({ key, time: timeOf(key) })).sort((a, b) => b.time - a.time);
    for (const { key } of timed.slice(LIMITS.trialResults)) {
      this.fileOf(key).remove();
      rmSync(this.logOf(key), { force: true });
    }
  }

  private keys(): string[] {
    return readdirSync(this.folder).flatMap((name) => /^(.*)\.log$/.exec(name)?.[1] ?? []);
  }

  /** One that is damaged is built again. */
  private fileOf(key: string): StoredFile<Build> {
    return new StoredFile(join(this.folder, `${key}.json`), { version: 1, schema }, () => {});
  }
}
