/** The files that a shell command prints, which is how an agent with no read tool reads. */
import { isAbsolute, resolve } from 'node:path';
import { LIMITS } from '../../shared/limits.js';

const PRINTERS = /^(?:cat|bat|nl|head|tail|less|more|sed|awk|grep|rg|type|gc|get-content)$/i;
/** A word with its quoted parts, or what ends a simple command. */
const TOKEN = /(?:"[^"]*"|'[^']*'|\\ |[^\s"';|&()<>])+|[;|&()>\n]|<</g;
const ENDS_COMMAND = /^[;|&()>\n]$/;
const IN_PLACE = /^(?:-[a-zA-Z]*i|--in-place)/;
const QUOTING = /"([^"]*)"|'([^']*)'|\\( )/g;

function simpleCommands(line: string): string[][] {
  const commands: string[][] = [[]];
  for (const [token] of line.matchAll(TOKEN)) {
    // A here-document is text, and not commands.
    if (token === '<<') break;
    if (ENDS_COMMAND.test(token)) commands.push([]);
    else commands.at(-1)?.push(token.replace(QUOTING, '$1$2$3'));
  }
  return commands;
}

/**
 * Every operand of a program that prints files, as an absolute path. A pattern or a count among
 * them names no file that anyone holds, so it does no harm.
 */
export function filesReadBy(command: string, cwd: string): string[] {
  if (!isAbsolute(cwd) || `${command}${cwd}`.includes('\0')) return [];
  const paths = new Set<string>();
  let directory = cwd;
  for (const [program = '', ...words] of simpleCommands(command.slice(0, LIMITS.commandRead))) {
    const operands = words.filter((word) => word !== '' && !word.startsWith('-'));
    if (program === 'cd') directory = resolve(directory, operands[0] ?? '.');
    const isEdit = program === 'sed' && words.some((word) => IN_PLACE.test(word));
    if (isEdit || !PRINTERS.test(program)) continue;
    for (const operand of operands) paths.add(resolve(directory, operand));
  }
  return [...paths].slice(0, LIMITS.readsPerCommand);
}
