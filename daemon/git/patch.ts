/** Reduces git's patches to line ranges and hashes. No content outlives the parse. */

import { hash } from 'node:crypto';
import { LIMITS } from '../../shared/limits.js';
import type { Hunk } from '../../shared/presence.js';
import { slicer } from '../platform/waiting.js';

export interface FilePatch {
  /** Absent for what git would not compare by lines, and past the limit. */
  hunks?: Hunk[];
  binary?: true;
  /** Hash of the new number, where a line that states a version has changed. */
  version?: string;
  /** Many lines have changed, in nothing but what a formatter changes. */
  reformat?: true;
  /** The change adds a line that opens or closes a conflict. */
  markers?: true;
}

/** Of a file that is too large to compare, all that is known is whether it `hasMarkers` at all. */
export function addsMarkers({ markers, hunks, binary }: FilePatch, hasMarkers: boolean): boolean {
  return markers ?? (!hunks && !binary && hasMarkers);
}

/**
 * The diff that `git merge` makes. One line of context is asked for and then dropped: with
 * none, git first cuts off the files' common tail, which can move a hunk.
 */
export const PATCH_OPTIONS = [
  '--patch',
  '--unified=1',
  '--inter-hunk-context=0',
  '--diff-algorithm=histogram',
  '--no-indent-heuristic',
  '--no-prefix',
  '--no-renames',
];

const HASH_DIGITS = 16;
/** As a manifest states its own: in JSON, TOML, YAML or XML, and hardly indented. */
const VERSION_LINE =
  /^([-+])[\t ]{0,4}(?:"version"\s*:|version\s*[:=]|<version>)\s*["']?(\d[\w.+-]*)/;
/** An attribute can make them longer. The row of `=` between the two sides also underlines headings, so it does not count. */
const ADDED_MARKER = /^\+(?:<{7,}|>{7,}) /;
const BULK_LINES = 10;
const LAYOUT = /[\s"'`;,()]/g;
const FILE_HEADER = 'diff --git ';

/** By the files' names, which are one plain word each. */
export async function parsePatch(output: Buffer): Promise<Map<string, FilePatch>> {
  const pause = slicer();
  const patches = new Map<string, FilePatch>();
  for (let start = 0; start < output.length; ) {
    const next = output.indexOf(`\n${FILE_HEADER}`, start);
    const end = next < 0 ? output.length : next + 1;
    const [header = '', ...lines] = output.toString('latin1', start, end).split('\n');
    patches.set(header.slice(header.lastIndexOf(' ') + 1), parseFile(lines.slice(0, -1)));
    start = end;
    await pause();
  }
  return patches;
}

function parseFile(lines: string[]): FilePatch {
  const bodyStart = lines.findIndex((line) => line.startsWith('@@ '));
  const header = (bodyStart < 0 ? lines : lines.slice(0, bodyStart)).join('\n');
  if (/^Binary files /m.test(header)) return { binary: true };
  const body = bodyStart < 0 ? [] : lines.slice(bodyStart);
  const hunks = parseHunks(body);
  const addsMarker = body.some((line) => ADDED_MARKER.test(line));
  const patch: FilePatch = addsMarker ? { markers: true } : {};
  if (isReformat(body, hunks)) patch.reformat = true;
  if (hunks.length > LIMITS.hunksPerFile) return patch;
  if (patch.reformat) return { ...patch, hunks };
  const version = raisedVersion(body);
  return { ...patch, hunks, ...(version && { version }) };
}

function isReformat(lines: string[], hunks: Hunk[]): boolean {
  const replaced = hunks.reduce((sum, [start, end]) => sum + end - start, 0);
  if (replaced === 0) return false;
  // A few lines count only if nothing but their ends has changed.
  const layout = replaced < BULK_LINES ? /\r/g : LAYOUT;
  const without = (sign: string): string =>
    lines
      .filter((line) => /^[-+ ]/.test(line) && !line.startsWith(sign))
      .map((line) => line.slice(1))
      .join('\n')
      .replace(layout, '');
  return without('+') === without('-');
}

function raisedVersion(lines: string[]): string | undefined {
  const numbers = new Map<string | undefined, string | undefined>();
  for (const line of lines) {
    const [, sign, number] = VERSION_LINE.exec(line) ?? [];
    if (!numbers.has(sign)) numbers.set(sign, number);
  }
  const [before, after] = [numbers.get('-'), numbers.get('+')];
  return before && after && before !== after ? hashLines([after]) : undefined;
}

function parseHunks(lines: string[]): Hunk[] {
  const hunks: Hunk[] = [];
  let position = 0;
  let open: { start: number; added: string[] } | undefined;
  const close = (): void => {
    if (open) hunks.push([open.start, position, open.added.length, hashLines(open.added)]);
    open = undefined;
  };
  for (const [index, line] of lines.entries()) {
    if (hunks.length > LIMITS.hunksPerFile) break;
    if (line.startsWith('-') || line.startsWith('+')) {
      open ??= { start: position, added: [] };
      const ending = lines[index + 1]?.startsWith('\\') ? '' : '\n';
      if (line.startsWith('-')) position++;
      else open.added.push(line.slice(1) + ending);
    } else if (!line.startsWith('\\')) {
      close();
      const [, first, count] = /^@@ -(\d+)(?:,(\d+))?/.exec(line) ?? [];
      if (first === undefined) position++;
      else position = count === '0' ? Number(first) : Number(first) - 1;
    }
  }
  close();
  return hunks;
}

function hashLines(lines: string[]): string {
  return hash('sha256', Buffer.from(lines.join(''), 'latin1')).slice(0, HASH_DIGITS);
}
