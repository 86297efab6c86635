import { isDeepStrictEqual } from 'node:util';
import { listOf, objectOf } from '../common/payload.js';
import type { FileChange } from '../installer.js';
import { commandOf, isRuniServer, isRuniStatusLine, serverLine } from './commands.js';
import { changed, lineEndOf, namesLauncher, type Registration, readSettings } from './files.js';
import { type FoundHook, findRuniHooks, type HookTable } from './hook-table.js';
import { isBlank, JsonDocument, type JsonPath } from './json-document.js';
import { type Receipt, ReceiptFile } from './receipt.js';

/** What Runi wants in one JSON settings file. */
export interface Wanted {
  hooks?: HookTable;
  server?: { at: string[]; value: object };
  /** Names for a list of allowed tools. They bear no mark, so a receipt lists the user's own. */
  allow?: { at: string[]; names: string[] };
  /** Added only if `add`. One of Runi's that is there is kept up to date, and removed, either way. */
  statusLine?: { value: object; add: boolean };
  /** The `version` that a new file starts with. */
  version?: number;
}

const STATUS_LINE = ['statusLine'];

const withoutSpace = (text: string): string => text.replace(/\s/g, '');

/** A file with no settings in it gets an object after whatever comments it has. */
function withObject(text: string): string {
  if (!isBlank(text)) return text;
  const lineEnd = lineEndOf(text);
  return `${text}${text.trim() === '' || text.endsWith('\n') ? '' : lineEnd}{}${lineEnd}`;
}

export function readJsonSettings(path: string): JsonDocument {
  return new JsonDocument(path, withObject(readSettings(path) ?? ''));
}

export class JsonRegistration implements Registration {
  private readonly receiptFile: ReceiptFile;

  constructor(
    home: string,
    readonly path: string,
    private readonly wanted: Wanted,
  ) {
    this.receiptFile = new ReceiptFile(home, path);
  }

  isPresent(): boolean {
    return this.isMarked(readJsonSettings(this.path));
  }

  hooks(): FoundHook[] {
    return findRuniHooks(readJsonSettings(this.path));
  }

  install(): FileChange[] {
    const before = readSettings(this.path);
    const document = new JsonDocument(this.path, withObject(before ?? ''));
    const receipt = this.isMarked(document)
      ? this.receiptFile.read()
      : this.receiptFor(before, document);
    const { version } = this.wanted;
    if (version && document.emptyAt([])) document.add(['version'], version);
    this.addHooks(document, receipt);
    this.addServer(document);
    this.addAllowed(document);
    this.addStatusLine(document);
    if (document.text === before) return [];
    const summary = `Add ${this.contents()}`;
    return [
      { path: this.path, before, after: document.text, summary },
      ...this.receiptFile.plan(receipt),
    ];
  }

  updateHooks(): FileChange[] {
    if (!this.wanted.hooks || !namesLauncher(this.path) || this.hooks().length === 0) return [];
    const document = readJsonSettings(this.path);
    const before = document.text;
    this.addHooks(document, this.receiptFile.read());
    return changed({
      path: this.path,
      before,
      after: document.text,
      summary: "Update Runi's hooks",
    });
  }

  uninstall(): FileChange[] {
    if (!namesLauncher(this.path) || !this.isPresent()) return this.receiptFile.plan({});
    const document = readJsonSettings(this.path);
    const before = document.text;
    const receipt = this.receiptFile.read();
    this.removeAll(document, receipt);
    const wasBlank = receipt.empty?.[''] === undefined;
    const isBlankAgain = withoutSpace(document.text) === withoutSpace(`${receipt.blank ?? ''}{}`);
    const after = wasBlank && isBlankAgain ? (receipt.blank ?? null) : document.text;
    return [
      ...changed({ path: this.path, before, after, summary: `Remove ${this.contents()}` }),
      ...this.receiptFile.plan({}),
    ];
  }

  private contents(): string {
    const { hooks, server, allow } = this.wanted;
    const parts = [hooks && 'hooks', server && 'MCP server', allow && 'allowed tools'];
    const listed = new Intl.ListFormat('en').format(parts.flatMap((part) => part ?? []));
    return `Runi's ${listed || 'status line'}`;
  }

  private isMarked(document: JsonDocument): boolean {
    const { hooks, server } = this.wanted;
    if (isRuniStatusLine(document.get(STATUS_LINE))) return true;
    if (hooks && findRuniHooks(document).length > 0) return true;
    return server !== undefined && isRuniServer(document.get(server.at));
  }

  private receiptFor(before: string | null, document: JsonDocument): Receipt {
    if (before === null) return {};
    if (isBlank(before)) return { blank: before };
    const { hooks = {}, server, allow, version } = this.wanted;
    const receipt: Receipt = {};
    const lists = Object.keys(hooks).map((event) => ['hooks', event]);
    for (const path of [...lists, server?.at ?? [], allow?.at ?? []]) {
      for (let depth = 0; depth <= path.length; depth++) {
        const ancestor = path.slice(0, depth);
        const text = document.emptyAt(ancestor);
        if (text) receipt.empty = { ...receipt.empty, [ancestor.join('.')]: text };
      }
    }
    const own = allow?.names.filter((name) => listOf(document.get(allow.at)).includes(name)) ?? [];
    if (isDeepStrictEqual(document.get([]), { version })) own.push('version');
    return own.length > 0 ? { ...receipt, own } : receipt;
  }

  /** A hook that is right stays where it is, since Codex remembers trust by position. */
  private addHooks(document: JsonDocument, receipt: Receipt): void {
    const { hooks } = this.wanted;
    if (!hooks) return;
    const missing = new Map(Object.entries(hooks));
    const outdated: FoundHook[] = [];
    for (const hook of findRuniHooks(document)) {
      if (isDeepStrictEqual(hook.entry, missing.get(hook.event))) missing.delete(hook.event);
      else outdated.push(hook);
    }
    for (const [event, entry] of missing) document.append(['hooks', event], entry);
    for (const { path } of outdated.reverse()) prune(document, path, receipt);
  }

  /** A server of that name which the user registered stays, and so do their additions to Runi's. */
  private addServer(document: JsonDocument): void {
    const { server } = this.wanted;
    if (!server) return;
    const present = document.get(server.at);
    if (present === undefined) {
      document.add(server.at, server.value);
    } else if (isRuniServer(present) && serverLine(present) !== serverLine(server.value)) {
      const { command, args } = objectOf(server.value);
      document.remove(server.at);
      document.add(server.at, { ...objectOf(present), command, args });
    }
  }

  private addAllowed(document: JsonDocument): void {
    const { at = [], names = [] } = this.wanted.allow ?? {};
    for (const name of names) {
      if (!listOf(document.get(at)).includes(name)) document.append(at, name);
    }
  }

  /** A status line of the user's own is never replaced. */
  private addStatusLine(document: JsonDocument): void {
    const { statusLine } = this.wanted;
    if (!statusLine) return;
    const present = document.get(STATUS_LINE);
    if (present === undefined && statusLine.add) document.add(STATUS_LINE, statusLine.value);
    const command = commandOf(statusLine.value);
    if (isRuniStatusLine(present) && commandOf(present) !== command) {
      document.replaceText([...STATUS_LINE, 'command'], JSON.stringify(command));
    }
  }

  private removeAll(document: JsonDocument, receipt: Receipt): void {
    const { hooks, server, allow, version } = this.wanted;
    const own = receipt.own ?? [];
    const { at = [], names = [] } = allow ?? {};
    if (isRuniStatusLine(document.get(STATUS_LINE))) prune(document, STATUS_LINE, receipt);
    for (const name of names.toReversed()) {
      const index = listOf(document.get(at)).lastIndexOf(name);
      if (index >= 0 && !own.includes(name)) prune(document, [...at, index], receipt);
    }
    if (server && isRuniServer(document.get(server.at))) prune(document, server.at, receipt);
    for (const { path } of hooks ? findRuniHooks(document).reverse() : []) {
      prune(document, path, receipt);
    }
    if (version && !own.includes('version') && isDeepStrictEqual(document.get([]), { version })) {
      prune(document, ['version'], receipt);
    }
  }
}

/** Removes an entry, and each object or list around it that was there for it alone. */
function prune(document: JsonDocument, path: JsonPath, receipt: Receipt): void {
  document.remove(path);
  const parent = path.slice(0, -1);
  const left = document.emptyAt(parent);
  if (left === undefined) return;
  const original = receipt.empty?.[parent.join('.')];
  if (original !== undefined) {
    if (withoutSpace(left) === withoutSpace(original)) document.replaceText(parent, original);
  } else if (parent.length > 0 && left.slice(1, -1).trim() === '') {
    prune(document, parent, receipt);
  }
}
