import { copyFileSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import { codeOf, messageOf, RuniError } from '../errors.js';
import type { Problem } from '../status.js';
import { makePrivateDirectory } from './home.js';
import { replaceFile } from './replace-file.js';

export interface StoredFormat<T> {
  version: number;
  schema: z.ZodType<T>;
  /** Each turns the data of the version that is its key into that of the next. */
  migrations?: Record<number, (data: unknown) => unknown>;
  /** For what cannot be worked out again: flushed to the disk, and kept twice. */
  precious?: boolean;
}

const envelopeSchema = z.object({ version: z.int(), data: z.unknown() });

function collectionsAsLists(_key: string, value: unknown): unknown {
  return value instanceof Map || value instanceof Set ? [...value] : value;
}

/** One versioned JSON document, replaced atomically. Damage is reported, and never overwritten. */
export class StoredFile<T> {
  /** It had content, no copy of which the last read found, and no write has replaced it since. */
  isLost = false;
  private damaged = false;

  constructor(
    readonly path: string,
    private readonly format: StoredFormat<T>,
    private readonly report: (problem: Problem) => void,
  ) {}

  /** Changes nothing on the disk. Throws for a file that a newer Runi wrote. */
  read(): T | undefined {
    const stored = this.parse(this.path);
    this.damaged = 'damage' in stored;
    if (stored.data !== undefined || !(this.damaged || this.hasLeftTraces)) return stored.data;
    const { data } = this.parse(this.sparePath);
    this.isLost = data === undefined;
    const state = this.damaged ? `damaged (${stored.damage})` : 'missing';
    const outcome = this.isLost ? 'Runi went on without it' : 'Runi used its spare copy';
    const kept = `The damaged file is kept as ${this.path}.damaged once it is replaced. `;
    this.report({
      message: `${this.path} is ${state}. ${outcome}.`,
      fix: `${this.damaged ? kept : ''}Check runi status.`,
    });
    return data;
  }

  /** Puts back whatever a precious file lacks: itself, its spare or its marker. */
  mend(): void {
    const data = this.read();
    const isWhole = [this.path, this.sparePath, this.markerPath].every(existsSync);
    if (data !== undefined && (this.damaged || !isWhole)) this.write(data);
  }

  write(data: T): void {
    const text = JSON.stringify({ version: this.format.version, data }, collectionsAsLists);
    const options = { mode: 0o600, fsync: this.format.precious ?? false };
    try {
      makePrivateDirectory(dirname(this.path));
      if (this.damaged) copyFileSync(this.path, `${this.path}.damaged`);
      this.damaged = false;
      // The spare goes first, so that a write that fails has not changed what is read.
      if (this.format.precious) replaceFile(this.sparePath, text, options);
      replaceFile(this.path, text, options);
      if (this.format.precious) writeFileSync(this.markerPath, '', { mode: 0o600 });
      this.isLost = false;
    } catch (error) {
      throw new RuniError(
        `Cannot write ${this.path}: ${messageOf(error)}`,
        'Free some disk space or correct the permissions there.',
      );
    }
  }

  /** For a damaged file that will not be written again: keeps it, out of the way. */
  setAside(): void {
    if (this.damaged) renameSync(this.path, `${this.path}.damaged`);
  }

  remove(): void {
    for (const path of [this.markerPath, this.sparePath, this.path]) rmSync(path, { force: true });
  }

  private get sparePath(): string {
    return `${this.path}.spare`;
  }

  /** An empty file that tells one that was lost with its spare from one that never was. */
  private get markerPath(): string {
    return join(dirname(this.path), `.had-${basename(this.path, '.json')}`);
  }

  private get hasLeftTraces(): boolean {
    return this.format.precious === true && [this.sparePath, this.markerPath].some(existsSync);
  }

  /** Neither for a file that is not there. */
  private parse(path: string): { data?: T; damage?: string } {
    let envelope: z.infer<typeof envelopeSchema>;
    try {
      envelope = envelopeSchema.parse(JSON.parse(new TextDecoder().decode(readFileSync(path))));
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return {};
      return { damage: codeOf(error) ?? 'it is not the JSON that Runi wrote' };
    }
    if (envelope.version > this.format.version) {
      throw new RuniError(
        `${path} has format ${envelope.version}, and this Runi reads up to ${this.format.version}.`,
        'Install the newer Runi that wrote it.',
      );
    }
    let { data } = envelope;
    for (let version = envelope.version; version < this.format.version; version++) {
      const migrate = this.format.migrations?.[version];
      if (!migrate) return { damage: `no Runi wrote format ${version}` };
      try {
        data = migrate(data);
      } catch {
        return { damage: `it is not what format ${version} holds` };
      }
    }
    const parsed = this.format.schema.safeParse(data);
    if (parsed.success) return { data: parsed.data };
    return { damage: `unexpected value at "${parsed.error.issues[0]?.path.join('.')}"` };
  }
}
