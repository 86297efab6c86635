import { existsSync, readFileSync } from 'node:fs';
import { codeOf, messageOf, RuniError } from '../../shared/errors.js';
import type { FileChange } from '../installer.js';

/** Runi's share of one file of an agent's. */
export interface Registration {
  path: string;
  install(): FileChange[];
  uninstall(): FileChange[];
  /** Only for a file that can hold hooks. */
  updateHooks?(): FileChange[];
  /** Whether anything in the file is marked as Runi's. */
  isPresent(): boolean;
}

/** Null where there is no file. A byte-order mark is kept, so that it is written back. */
export function readSettings(path: string): string | null {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readFileSync(path));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return null;
    if (codeOf(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA') {
      throw new RuniError(`${path} is not UTF-8 text.`, 'Save it as UTF-8, and try again.');
    }
    throw new RuniError(`Cannot read ${path}: ${messageOf(error)}`, 'Make it a readable file.');
  }
}

/** A file that never names the launcher need not even parse for uninstall to pass it by. */
export function namesLauncher(path: string): boolean {
  return existsSync(path) && readFileSync(path).includes('.runi');
}

export function brokenSettings(path: string, line: number, cause: string): RuniError {
  return new RuniError(
    `${path}, line ${line}: ${cause}.`,
    'Correct that line, and try again. Runi has not changed the file.',
  );
}

/** A list of one change, or of none where nothing differs. */
export function changed(change: FileChange): FileChange[] {
  return change.before === change.after ? [] : [change];
}

/** That of the last line break, which is where Runi adds text. */
export function lineEndOf(text: string): string {
  return text[text.lastIndexOf('\n') - 1] === '\r' ? '\r\n' : '\n';
}
