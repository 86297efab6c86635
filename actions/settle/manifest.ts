/** Merges a JSON manifest by key. The result is their text with your changes made in it, so its layout stays. */

import { isUtf8 } from 'node:buffer';
import { isDeepStrictEqual } from 'node:util';
import {
  applyEdits,
  getNodeValue,
  modify,
  type Node,
  type ParseError,
  parseTree,
  visit,
} from 'jsonc-parser';
import { LIMITS } from '../../shared/limits.js';
import type { Versions } from './regions.js';

export const JSON_MANIFEST = /(^|\/)(package|composer|deno|[jt]sconfig(\.[\w-]+)?)\.jsonc?$/;
const BYTE_ORDER_MARK = '\ufeff';
const DEEPEST = 32;

type Json = Record<string, unknown>;
type Change = [keys: string[], value: unknown];

function isObject(value: unknown): value is Json {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function hasKeyTwice({ type, children = [] }: Node): boolean {
  const keys = type === 'object' ? children.map((property) => property.children?.[0]?.value) : [];
  return new Set(keys).size < keys.length || children.some(hasKeyTwice);
}

function read(text: string): { value: Json; comments: string } | undefined {
  const errors: ParseError[] = [];
  if ((text.match(/[[{]/g)?.length ?? 0) > LIMITS.settledLines) return undefined;
  const root = parseTree(text, errors, { allowTrailingComma: true });
  if (root?.type !== 'object' || errors.length > 0 || hasKeyTwice(root)) return undefined;
  let comments = '';
  visit(text, {
    onComment: (offset, length) => {
      comments += text.slice(offset, offset + length);
    },
  });
  return { value: getNodeValue(root), comments };
}

/** What to do to theirs. Undefined where both have changed one value, and differently. A list is one value. */
function changesOf(
  keys: string[],
  base: unknown,
  yours: unknown,
  theirs: unknown,
): Change[] | undefined {
  if (isDeepStrictEqual(yours, base) || isDeepStrictEqual(yours, theirs)) return [];
  const old = base ?? {};
  if (!isObject(old) || !isObject(yours) || !isObject(theirs) || keys.length > DEEPEST)
    return isDeepStrictEqual(theirs, base) ? [[keys, yours]] : undefined;
  const names = new Set([...Object.keys(yours), ...Object.keys(old)]);
  const at = (object: Json, name: string): unknown =>
    Object.hasOwn(object, name) ? object[name] : undefined;
  const changes = Array.from(names, (name) =>
    changesOf([...keys, name], at(old, name), at(yours, name), at(theirs, name)),
  );
  return changes.every((some) => some !== undefined) ? changes.flat() : undefined;
}

/** In sorted order where the keys are, and else behind the key that it follows in yours, since order can matter. */
function placeAmong(keys: string[], yours: Json): (present: string[]) => number {
  const name = keys.at(-1) ?? '';
  const own = Object.keys(keys.slice(0, -1).reduce((object, key) => object[key] as Json, yours));
  const isSorted = (names: string[]): boolean =>
    names.every(
      (one, place) => place === 0 || (names[place - 1] ?? '').localeCompare(one, 'en') <= 0,
    );
  return (present) => {
    if (isSorted(own) && isSorted(present))
      return present.filter((one) => one.localeCompare(name, 'en') < 0).length;
    const before = own.slice(0, own.indexOf(name)).findLast((one) => present.includes(one));
    return before === undefined ? 0 : present.indexOf(before) + 1;
  };
}

export function mergeManifest(versions: Versions): string | undefined {
  const bytes = [versions.base, versions.yours, versions.theirs].map((text) =>
    Buffer.from(text, 'latin1'),
  );
  if (!bytes.every((one) => isUtf8(one))) return undefined;
  const texts = bytes.map((one) => new TextDecoder().decode(one));
  const [base, yours, theirs] = texts.map(read);
  // A comment of yours has no key by which it could be carried over.
  if (!base || !yours || !theirs || yours.comments !== base.comments) return undefined;
  const changes = changesOf([], base.value, yours.value, theirs.value);
  // Node takes the first condition that fits, and a long number would be written back rounded.
  const isUnproved = ([keys, value]: Change): boolean =>
    (/^(exports|imports)$/.test(keys[0] ?? '') &&
      !/^[.#]/.test(keys.at(-1) ?? '') &&
      keys.length > 1) ||
    (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER);
  if (!changes || changes.some(isUnproved)) return undefined;
  let text = texts[2] ?? '';
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = {
    insertSpaces: indent[0] === ' ',
    tabSize: indent.length,
    eol: text.includes('\r\n') ? '\r\n' : '\n',
  };
  for (const [keys, value] of changes) {
    text = applyEdits(
      text,
      modify(text, keys, value, {
        formattingOptions,
        getInsertionIndex: placeAmong(keys, yours.value),
      }),
    );
  }
  if (read(text)?.comments !== theirs.comments) return undefined;
  const mark = bytes[2]?.toString().startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : '';
  return Buffer.from(mark + text).toString('latin1');
}
