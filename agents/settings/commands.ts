/**
 * The command lines that setup registers. They never change, or Codex would ask for trust again.
 * Their form follows from the launcher's name, so each system's can be tested on any other.
 */
import { NODE_LAUNCHER } from '../../shared/node/systems/windows-launcher.js';
import { listOf, objectOf, textOf } from '../common/payload.js';

export interface Command {
  command: string;
  args: string[];
}

const PLAIN_WORD = /^[\w/.@+-]+$/;

function isForWindows(launcher: string): boolean {
  return launcher.endsWith(NODE_LAUNCHER);
}

/** Gemini CLI expands `$NAME` anywhere in its settings, so a quote follows every dollar sign. */
function shellWord(word: string): string {
  if (PLAIN_WORD.test(word)) return word;
  return `'${word.replaceAll("'", `'\\''`).replaceAll('$', () => "$''")}'`;
}

/** PowerShell takes typographic quotes for quotes too. */
function powerShellWord(word: string): string {
  return PLAIN_WORD.test(word) ? word : `'${word.replace(/['‘’‚‛]/g, '$&$&')}'`;
}

function launcherLine(launcher: string, ...words: string[]): string {
  const start = isForWindows(launcher) ? `node ${powerShellWord(launcher)}` : shellWord(launcher);
  return [start, ...words].join(' ');
}

/** For starting the launcher without a shell. */
export function launcherCommand(launcher: string, ...args: string[]): Command {
  if (isForWindows(launcher)) return { command: 'node', args: [launcher, ...args] };
  return { command: launcher, args };
}

/** For running a registered line as the agents do. */
export function shellCommand(launcher: string, line: string): Command {
  if (!isForWindows(launcher)) return { command: 'sh', args: ['-c', line] };
  return { command: 'powershell', args: ['-NoProfile', '-NonInteractive', '-Command', line] };
}

/** The ending keeps a missing or failing launcher from blocking a prompt or denying a tool. */
export function hookCommand(launcher: string, ...words: string[]): string {
  const ending = isForWindows(launcher) ? '; exit 0' : ' 2>/dev/null || true';
  return launcherLine(launcher, 'hook', ...words) + ending;
}

/** On Windows its shell is Git Bash or PowerShell, whichever is there, so the hook goes without. */
export function claudeHookFields(launcher: string): Partial<Command> {
  if (isForWindows(launcher)) return launcherCommand(launcher, 'hook', 'claude');
  return { command: hookCommand(launcher, 'claude') };
}

/** Copilot runs the entry that is named after the system's shell. */
export function copilotHookFields(launcher: string, event: string): Record<string, string> {
  const shell = isForWindows(launcher) ? 'powershell' : 'bash';
  return { [shell]: hookCommand(launcher, 'copilot', event) };
}

/** Cursor lets a hook's failure pass, but blocks a tool when one succeeds and prints no JSON. */
export function cursorHookCommand(launcher: string): string {
  const line = launcherLine(launcher, 'hook', 'cursor');
  return isForWindows(launcher) ? line : `${line} 2>/dev/null || echo '{}'`;
}

export function statusLineCommand(launcher: string): string {
  return launcherLine(launcher, 'statusline');
}

/** Clients expand variables in a server's command, so a path with a dollar sign goes through sh. */
export function serverCommand(launcher: string): Command {
  if (isForWindows(launcher) || !launcher.includes('$')) return launcherCommand(launcher, 'mcp');
  return { command: '/bin/sh', args: ['-c', `exec ${shellWord(launcher)} mcp`] };
}

// The launcher's path is the mark. It may be another home's, where settings were copied or moved.
const LAUNCHER = String.raw`[/\\]\.runi[/\\]bin[/\\]runi`;
const BY_SH = String.raw`^(?:\S*|'.*)${LAUNCHER}'?`;
const BY_NODE = String.raw`^node (?:\S*|'.*)${LAUNCHER}\.cjs'?`;

const RUNI_HOOKS = [
  new RegExp(String.raw`${BY_SH} hook [\w. ]+ 2>/dev/null \|\| (?:true|echo '\{\}')$`),
  new RegExp(String.raw`${BY_NODE} hook [\w. ]+(?:; exit 0)?$`),
];
const RUNI_STATUS_LINE = new RegExp(`^(?![~$])(?:${BY_SH}|${BY_NODE}) statusline$`);
const RUNI_SERVER = new RegExp(String.raw`${LAUNCHER}(?:\.cjs)?'? mcp$`);

/** As one line, which its system's shell runs. */
export function commandOf(handler: unknown): string {
  const { command, bash, powershell, args } = objectOf(handler);
  const words = listOf(args).map((arg) => powerShellWord(textOf(arg)));
  return [textOf(command ?? bash ?? powershell), ...words].join(' ');
}

export function isRuniHook(handler: unknown): boolean {
  return RUNI_HOOKS.some((form) => form.test(commandOf(handler)));
}

/** Not a command of the user's own, which calls Runi's among others or spells the home as setup never does. */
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
