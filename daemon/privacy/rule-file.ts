import { lstatSync, readFileSync } from 'node:fs';
import { codeOf } from '../../shared/errors.js';
import { look } from '../platform/stamp.js';

const MAX_BYTES = 1024 * 1024;
/** Every changed path is tried against every rule. */
const MAX_LINES = 5_000;
/** Far longer ones compile to an expression that fails, and only once it is tried. */
const MAX_RULE_LENGTH = 4_096;

type RuleFile = { lines: string[] } | { unreadable: string };

/** A missing file has no rules. Any other failure is a reason to hide everything. */
export function readRuleFile(path: string): RuleFile {
  const because = (cause: string): RuleFile => ({ unreadable: `${path} cannot be read: ${cause}` });
  const stats = look(path, { follow: true });
  if (stats && !stats.isFile()) return because('it is not a file');
  if (stats && stats.size > MAX_BYTES) return because('it is larger than 1 MiB');
  try {
    if (!stats && !lstatSync(path, { throwIfNoEntry: false })) return { lines: [] };
    const text = new TextDecoder().decode(readFileSync(path));
    if (text.includes('\0')) return because('it is not UTF-8 text');
    const lines = text.normalize('NFC').split(/\r\n?|\n/);
    if (lines.at(-1) === '') lines.pop();
    if (lines.length > MAX_LINES) return because(`it has more than ${MAX_LINES} lines`);
    const long = lines.findIndex((line) => line.length > MAX_RULE_LENGTH && !line.startsWith('#'));
    if (long === -1) return { lines };
    return because(`line ${long + 1} has more than ${MAX_RULE_LENGTH} characters`);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') return because(codeOf(error) ?? 'unknown error');
    return look(path) ? because('it is a link to nothing') : { lines: [] };
  }
}
