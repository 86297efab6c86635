/** Runi's MCP server in Codex's `config.toml`, edited as text so that every other byte stays. */
import { isDeepStrictEqual } from 'node:util';
import { parse, stringify, TomlError } from 'smol-toml';
import { RuniError } from '../../shared/errors.js';
import { objectOf, type Payload } from '../common/payload.js';
import { ALLOWED_TOOLS } from '../common/runi-tools.js';
import type { FileChange } from '../installer.js';
import { isRuniServer, serverCommand, serverLine } from '../settings/commands.js';
import {
  brokenSettings,
  lineEndOf,
  namesLauncher,
  type Registration,
  readSettings,
} from '../settings/files.js';

const MARK = '# Added by runi setup, and removed by runi uninstall.';
const TABLE_HEADER = /^\s*\[/;
const RUNI_HEADER = /^\s*\[\s*mcp_servers\s*\.\s*["']?runi["']?\s*[.\]]/;
const COMMENT = /^\s*#/;

function parseConfig(path: string, text: string): Payload {
  try {
    return parse(text.replace(/^\uFEFF/, ''), { integersAsBigInt: 'asNeeded' });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the message quotes the file, which can hold keys.
    const [cause] = error.message.replace('Invalid TOML document: ', '').split('\n');
    throw brokenSettings(path, error.line, `not valid TOML (${cause})`);
  }
}

export function readConfig(path: string): Payload {
  return parseConfig(path, readSettings(path) ?? '');
}

const serverOf = (config: Payload): unknown => objectOf(config.mcp_servers).runi;

function otherSettings({ mcp_servers, ...settings }: Payload): Payload {
  const { runi: _, ...servers } = objectOf(mcp_servers);
  return { settings, servers };
}

function newTable(launcher: string): string[] {
  const approvals = ALLOWED_TOOLS.map((tool) => `tools.${tool}.approval_mode = "approve"`);
  return ['[mcp_servers.runi]', ...linesOf(serverCommand(launcher)), ...approvals];
}

/** All but the command stays, since the user may have turned tools off there. */
function movedTable(present: unknown, launcher: string): string[] {
  return linesOf({ mcp_servers: { runi: { ...objectOf(present), ...serverCommand(launcher) } } });
}

function linesOf(settings: object): string[] {
  return stringify(settings).split('\n').filter(Boolean);
}

/** The block takes the line break before it, and ends with one only if the file did. */
function withServer(text: string | null, table: string[]): string {
  const block = [MARK, ...table];
  if (text === null) return `${block.join('\n')}\n`;
  return [text, ...block, ...(text.endsWith('\n') ? [''] : [])].join(lineEndOf(text));
}

/** For the first lines of a valid file. */
function endsInString(text: string): boolean {
  try {
    parseConfig('', text);
    return false;
  } catch {
    return true;
  }
}

/** Codex adds tables under the server's, and may move or reformat it, so this goes by headers. */
function withoutServer(text: string): string | null {
  // Each line starts with the break before it.
  const lines = text.split(/(?=\r\n)|(?<!\r)(?=\n)/);
  const kept: string[] = [];
  let inside = false;
  for (const [place, line] of lines.entries()) {
    if (TABLE_HEADER.test(line))
      inside = RUNI_HEADER.test(line) && !endsInString(lines.slice(0, place).join(''));
    if (line.trim() === MARK) {
      // The blank line above the mark came with it.
      if (text.endsWith('\n') && kept.at(-1)?.endsWith('\n')) kept.pop();
    } else if (!inside || line.trim() === '' || COMMENT.test(line)) kept.push(line);
  }
  const rest = kept.join('');
  return text.startsWith(MARK) && rest.trim() === '' ? null : rest;
}

export class ConfigRegistration implements Registration {
  constructor(
    readonly path: string,
    private readonly launcher: string,
  ) {}

  isPresent(): boolean {
    return isRuniServer(serverOf(readConfig(this.path)));
  }

  install(): FileChange[] {
    const before = readSettings(this.path);
    const present = serverOf(readConfig(this.path));
    if (before === null || present === undefined) {
      return this.plan(before, withServer(before, newTable(this.launcher)), 'Add');
    }
    const isCurrent = serverLine(present) === serverLine(serverCommand(this.launcher));
    if (isCurrent || !isRuniServer(present)) return [];
    const table = movedTable(present, this.launcher);
    return this.plan(before, withServer(withoutServer(before), table), 'Add');
  }

  uninstall(): FileChange[] {
    if (!namesLauncher(this.path) || !this.isPresent()) return [];
    const before = readSettings(this.path) ?? '';
    return this.plan(before, withoutServer(before), 'Remove');
  }

  private plan(before: string | null, after: string | null, verb: 'Add' | 'Remove'): FileChange[] {
    if (!this.changesOnlyServer(before ?? '', after ?? '')) {
      throw new RuniError(
        `${this.path} is laid out so that Runi cannot ${verb.toLowerCase()} its MCP server safely.`,
        'Give each server a [mcp_servers.NAME] table of its own, and try again.',
      );
    }
    return [{ path: this.path, before, after, summary: `${verb} Runi's MCP server` }];
  }

  private changesOnlyServer(before: string, after: string): boolean {
    try {
      const [old, next] = [parseConfig(this.path, before), parseConfig(this.path, after)];
      const sameOthers = isDeepStrictEqual(otherSettings(old), otherSettings(next));
      return sameOthers && serverLine(serverOf(old)) !== serverLine(serverOf(next));
    } catch {
      return false;
    }
  }
}
