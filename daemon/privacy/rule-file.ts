/** Reads one of Runi's ignore files. A missing one has no rules. Any other failure is a reason to hide everything. */

import { lstatSync, readFileSync } from 'node:fs';
import { quote } from 'shlex';
import { codeOf } from '../../shared/errors.js';
import { isDecoded } from '../../shared/paths.js';
import type { CloneState } from '../git/ref-reader.js';
import { IGNORE_FILE, type RootReader, readRootFile, type Unreadable } from '../git/root-files.js';
import { look } from '../platform/stamp.js';

const MAX_BYTES = 1024 * 1024;
const TOO_LARGE = { unreadable: 'it is larger than 1 MiB' };
/** Every changed path is tried against every rule. */
const MAX_LINES = 5_000;
/** Far longer ones compile to an expression that fails, and only once it is tried. */
const MAX_RULE_LENGTH = 4_096;

type Rules = { lines: string[] } | Unreadable;

export type RuleFile = Rules & {
  name: string;
  /** Where its rules start from, if not from the root. */
  folder?: string;
  /** A ref whose files it does not hide. */
  spares?: string | undefined;
};

export function parseRules(bytes: Buffer): Rules {
  if (bytes.length > MAX_BYTES) return TOO_LARGE;
  const text = new TextDecoder().decode(bytes);
  if (text.includes('\0')) return { unreadable: 'it is not UTF-8 text' };
  const lines = text.normalize('NFC').split(/\r\n?|\n/);
  if (lines.at(-1) === '') lines.pop();
  if (lines.length > MAX_LINES) return { unreadable: `it has more than ${MAX_LINES} lines` };
  const garbled = lines.findIndex((line) => !isDecoded(line) && !line.startsWith('#'));
  if (garbled >= 0) return { unreadable: `line ${garbled + 1} is not UTF-8 text` };
  const long = lines.findIndex((line) => line.length > MAX_RULE_LENGTH && !line.startsWith('#'));
  if (long === -1) return { lines };
  return { unreadable: `line ${long + 1} has more than ${MAX_RULE_LENGTH} characters` };
}

function readRules(path: string): Rules {
  const stats = look(path, { follow: true });
  if (stats && !stats.isFile()) return { unreadable: 'it is not a file' };
  if (stats && stats.size > MAX_BYTES) return TOO_LARGE;
  try {
    if (!stats && !lstatSync(path, { throwIfNoEntry: false })) return { lines: [] };
    return parseRules(readFileSync(path));
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') return { unreadable: codeOf(error) ?? 'unknown error' };
    return look(path) ? { unreadable: 'it is a link to nothing' } : { lines: [] };
  }
}

export function readRuleFile(path: string): RuleFile {
  return { name: path, ...readRules(path) };
}

/** The one that a branch has committed, if any. */
export async function readRuleFileOf(
  reader: RootReader,
  clone: CloneState,
  { name: branch, commit }: { name: string; commit: string },
): Promise<RuleFile | undefined> {
  const file = await readRootFile(reader, clone, commit, IGNORE_FILE);
  const name = `${branch}:${IGNORE_FILE}`;
  if (!file || !('unreadable' in file)) return file && { name, ...parseRules(file) };
  const howToFetch = file.isUnfetched ? `. To fetch it: git show ${quote(name)}` : '';
  return { ...file, name, unreadable: file.unreadable + howToFetch };
}
