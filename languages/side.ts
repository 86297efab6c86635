/** One language's part of a piece of work, and the facts that are gathered about it. */

import { createHash } from 'node:crypto';
import { ensure } from '../shared/collections.js';
import { LIMITS } from '../shared/limits.js';
import type { Names } from '../shared/names/facts.js';
import { mapKeys } from '../shared/names/map-keys.js';
import type { FunctionSpan } from './language.js';
import type { Program, ScopeId } from './program.js';
import type { Renames } from './renames.js';

export interface Side {
  before: Program;
  after: Program;
  /** The changed files of this language. */
  paths: string[];
  renames: Renames;
  /** Those of them that cannot be read for certain, before or after. */
  unread: Set<string>;
  /** The names that those of them declare for every file. */
  globals: ReadonlySet<string>;
  /** How a reference would spell each name or module that it has removed or narrowed. */
  withdrawn: Set<string>;
  facts: Facts;
}

/** What a key stands for. It never leaves the machine. */
export interface Meaning {
  /** A name, or a module's path. */
  symbol: string;
  /** The files that the key gives away to someone who guesses it. */
  paths: string[];
  /** The name of the definition that took its place. */
  successor?: string | undefined;
  /** A function's parameters and results as written, before and after. */
  signatures?: [string, string] | undefined;
}

export interface FileFacts {
  names: Names;
  meanings: Map<string, Meaning>;
  /** Each before those inside it. */
  functions: FunctionSpan[];
  /** It, or another changed file of its module, could not be read, so facts may be missing. */
  partial?: boolean;
  /** It is this file that could not be read, or that has more names than are kept. */
  isUnread?: boolean;
}

/** Stands for all the files that say where imports lead. */
export const SETTINGS_KEY = 'settings';

const HASH_LENGTH = 16;

function hash(key: string): string {
  return createHash('sha256').update(key).digest('hex').slice(0, HASH_LENGTH);
}

export function keyOf({ kind, id }: ScopeId, name = ''): string {
  return `${kind}\0${id}\0${name}`;
}

/** Stands for the value that an import gives, apart from its type. */
export function valueKeyOf(key: string): string {
  return `${key}\0as a value`;
}

type Lists = Required<Omit<Names, 'unread'>>;

/** Takes facts with plain keys, and gives them back hashed. */
export class Facts {
  private readonly files = new Map<string, FileFacts>();

  of(path: string): FileFacts {
    return ensure(this.files, path, () => ({ names: {}, meanings: new Map(), functions: [] }));
  }

  add<Kind extends keyof Lists>(
    path: string,
    kind: Kind,
    fact: Lists[Kind][number],
    meaning?: Meaning,
  ): void {
    const file = this.of(path);
    file.names[kind] ??= [];
    const list: unknown[] = file.names[kind];
    if (list.length === LIMITS.namesPerFile) {
      file.isUnread = true;
      return;
    }
    list.push(fact);
    if (!meaning || typeof fact !== 'object') return;
    const key = hash(fact.key);
    const paths = new Set([...(file.meanings.get(key)?.paths ?? []), ...meaning.paths]);
    file.meanings.set(key, { ...meaning, paths: [...paths] });
  }

  hashed(): Map<string, FileFacts> {
    return new Map(
      Array.from(this.files, ([path, file]) => [
        path,
        { ...file, names: mapKeys(file.names, hash) },
      ]),
    );
  }
}
