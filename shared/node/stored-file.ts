import { copyFileSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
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

function mapsAsEntries(_key: string, value: unknown): unknown {
  return value instanceof Map ? [...value] : value;
}

/** One versioned JSON document, replaced atomically. Damage is reported, and never overwritten. */
export class StoredFile<T> {
  private damaged = false;

  constructor(
    readonly path: string,
    private readonly format: StoredFormat<T>,
    private readonly report: (problem: Problem) => void,
  ) {}

  /** Changes nothing on the disk. Throws for a file that a newer Runi wrote. */
  read(): T | undefined {
    const stored = this.parse(this.path);
    if ('data' in stored) return stored.data;
    this.damaged = true;
    const spare = this.parse(this.sparePath);
    const data = 'data' in spare ? spare.data : undefined;
    const outcome = data === undefined ? 'Runi went on without it' : 'Runi used its spare copy';
    this.report({
      message: `${this.path} is damaged (${stored.damage}). ${outcome}.`,
      fix: `The damaged file is kept as ${this.path}.damaged once it is replaced. Check runi status.`,
    });
    return data;
  }

  /** Whether the last read found damage that no write has replaced yet. */
  get needsRepair(): boolean {
    return this.damaged;
  }

  write(data: T): void {
    const text = JSON.stringify({ version: this.format.version, data }, mapsAsEntries);
    const options = { mode: 0o600, fsync: this.format.precious ?? false };
    try {
      makePrivateDirectory(dirname(this.path));
      if (this.damaged) copyFileSync(this.path, `${this.path}.damaged`);
      this.damaged = false;
      // The spare goes first, so that a write that fails has not changed what is read.
      if (this.format.precious) replaceFile(this.sparePath, text, options);
      replaceFile(this.path, text, options);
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
    rmSync(this.path, { force: true });
    rmSync(this.sparePath, { force: true });
  }

  private get sparePath(): string {
    return `${this.path}.spare`;
  }

  private parse(path: string): { data: T | undefined } | { damage: string } {
    let envelope: z.infer<typeof envelopeSchema>;
    try {
      envelope = envelopeSchema.parse(JSON.parse(new TextDecoder().decode(readFileSync(path))));
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return { data: undefined };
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
