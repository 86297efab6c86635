/** Parses each blob once. */
import { crc32 } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { LIMITS } from '../shared/limits.js';
import { forgetArgumentsAt } from './errors.js';
import { nameOf } from './files.js';
import type { Language, Outline } from './language.js';
import { Parsers, type WasmLocator } from './syntax.js';

export interface ParsedFile extends Outline {
  /** How many lines each syntax error spans, which tells one set of them from another. */
  errors: string;
  /** A checksum of each line, to tell a new reference from an old one that has shifted. */
  lines: Uint32Array;
}

/** Definitions and references, at about 150 bytes each. */
const CACHED_ENTRIES = 60_000;

export class Outlines {
  private readonly parsers: Parsers;
  private readonly cache = new LRUCache<string, { file?: ParsedFile }>({
    maxSize: CACHED_ENTRIES,
    sizeCalculation: ({ file }) =>
      1 + (file ? file.locals.length + file.exports.length + file.references.length : 0),
  });

  constructor(locate: WasmLocator) {
    this.parsers = new Parsers(locate);
  }

  /** Undefined for a file that is huge or unreadable. */
  async of(
    language: Language,
    path: string,
    blob: string,
    read: () => Promise<string | undefined>,
  ): Promise<ParsedFile | undefined> {
    const key = `${blob} ${nameOf(path)}`;
    const known = this.cache.get(key);
    if (known) return known.file;
    const text = await read();
    const file = text === undefined ? undefined : await this.parse(language, path, text);
    this.cache.set(key, { file });
    return file;
  }

  private async parse(
    language: Language,
    path: string,
    text: string,
  ): Promise<ParsedFile | undefined> {
    if (text.length > LIMITS.parsedFileLength) return undefined;
    const parsed = await this.parsers.parse(language.grammarOf(path), text);
    if (!parsed) return undefined;
    const outline = language.outline(parsed.root, path);
    forgetArgumentsAt(parsed.errors, outline);
    const errors = parsed.errors.filter((error) => !language.tolerates?.(error));
    return {
      ...outline,
      errors: errors.map(({ line, lastLine }) => lastLine - line + 1).join(),
      lines: Uint32Array.from(text.split('\n'), (line) => crc32(line.trim())),
    };
  }
}
