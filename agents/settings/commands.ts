/** The command lines that setup registers. They never change, or Codex would ask for trust again. */
import { objectOf, textOf } from '../common/payload.js';

/** Gemini CLI expands `$NAME` anywhere in its settings, so a quote follows every dollar sign. */
function shellWord(word: string): string {
  if (/^[\w/.@+-]+$/.test(word)) return word;
  return `'${word.replaceAll("'", `'\\''`).replaceAll('$', () => "$''")}'`;
}

/** The ending keeps a missing or failing launcher from blocking a prompt or denying a tool. */
export function hookCommand(launcher: string, ...words: string[]): string {
  return `${shellWord(launcher)} hook ${words.join(' ')} 2>/dev/null || true`;
}

export function statusLineCommand(launcher: string): string {
  return `${shellWord(launcher)} statusline`;
}

/** Clients expand variables in a server's command, so a path with a dollar sign goes through sh. */
export function serverCommand(launcher: string): { command: string; args: string[] } {
  if (!launcher.includes('$')) return { command: launcher, args: ['mcp'] };
  return { command: '/bin/sh', args: ['-c', `exec ${shellWord(launcher)} mcp`] };
}

// The launcher's path is the mark. It may be another home's, where settings were copied or moved.
const RUNI_HOOK =
  /^(?:\S*|'.*)[/\\]\.runi[/\\]bin[/\\]runi'? hook [\w. ]+ 2>\/dev\/null \|\| true$/;
const RUNI_STATUS_LINE = /^(?:\S*|'.*)[/\\]\.runi[/\\]bin[/\\]runi'? statusline$/;
const RUNI_SERVER = /[/\\]\.runi[/\\]bin[/\\]runi'? mcp$/;

export function commandOf(handler: unknown): string {
  const { command, bash } = objectOf(handler);
  return textOf(command ?? bash);
}

export function isRuniHook(handler: unknown): boolean {
  return RUNI_HOOK.test(commandOf(handler));
}

/** Not a command of the user's own that calls Runi's among others. */
export function isRuniStatusLine(statusLine: unknown): boolean {
  return RUNI_STATUS_LINE.test(commandOf(statusLine));
}

export function serverLine(server: unknown): string {
  const { command, args = [] } = objectOf(server);
  return [command, args].flat().map(textOf).join(' ');
}

export function isRuniServer(server: unknown): boolean {
  return RUNI_SERVER.test(serverLine(server));
}
