/** Results go to standard output, and everything else to standard error. */
import picocolors from 'picocolors';
import { messageOf, RuniError } from '../shared/errors.js';
import { escapeUnits, inert } from '../shared/text.js';

const MESSAGE_LENGTH = 4_000;

/** What JSON.stringify leaves raw, though a terminal acts on it or hides it. */
const UNSAFE_IN_JSON = /(?!\n)[\p{Cc}\p{Cf}\p{Co}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

/**
 * Colours for standard output: only on a terminal, and never under NO_COLOR. On a pipe `isTTY` is
 * undefined, which would leave the choice to picocolors, and it colours under CI and on Windows.
 */
export const colors = picocolors.createColors(
  process.stdout.isTTY === true && process.stdout.hasColors(),
);

export function print(...lines: string[]): void {
  if (lines.length > 0) process.stdout.write(`${lines.join('\n')}\n`);
}

/** A remark for the person that a script should not have to skip. */
export function note(...lines: string[]): void {
  if (lines.length > 0) process.stderr.write(`${lines.join('\n')}\n`);
}

/** JSON that parses to exactly `value` and is safe to show in a terminal. */
export function formatJson(value: unknown, indent = 2): string {
  return JSON.stringify(value, null, indent).replace(UNSAFE_IN_JSON, escapeUnits);
}

export function printJson(value: unknown): void {
  print(formatJson(value));
}

/** Prints the cause and the fix. Either can quote a path, an argument or a relay's words. */
export function printError(error: unknown): void {
  const fix = error instanceof RuniError ? error.fix : 'runi doctor may say more.';
  note(`runi: ${inert(messageOf(error), MESSAGE_LENGTH)}`);
  if (fix) note(`Fix: ${inert(fix, MESSAGE_LENGTH)}`);
}
