import { LIMITS } from './limits.js';

const LINE_BREAKS = /[\t\n\v\f\r\u0085\u2028\u2029]+/g;
const INVISIBLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Default_Ignorable_Code_Point}]/gu;
const TAG_OPENING = /<(?=[a-z/!?|])/gi;

/** Someone else's text as one line, without control or invisible characters, and capped. */
export function inert(text: string, maxLength: number = LIMITS.labelLength): string {
  const visible = text.replace(LINE_BREAKS, ' ').replace(INVISIBLE, '');
  if (visible.length <= maxLength) return visible;
  // The cut can split a surrogate pair, and the second pass drops the half that is left.
  return `${visible.slice(0, maxLength - 1).replace(INVISIBLE, '')}…`;
}

/** Someone else's text as data in a prompt. It can close neither its quotes nor a tag around it. */
export function quoted(text: string, maxLength: number = LIMITS.labelLength): string {
  return JSON.stringify(inert(text, maxLength)).replace(TAG_OPENING, '\\u003c');
}

/** Joiners within a word or an emoji, and an emoji's selector: text looks different without them. */
const SHAPING =
  /(?<=[\p{L}\p{M}\p{So}\p{Sk}])(?<!\p{ASCII})(?<!\u200c|\u200d)(?:\u200c|\u200d)|(?<=\p{Emoji})(?:\ufe0e|\ufe0f)/u;

/** Writes out as escapes what would act or hide, but for the characters in `kept`. */
function spelledOut(text: string, kept: string): string {
  const unseen = new RegExp(`(${SHAPING.source})|${INVISIBLE.source}|[\\u2028\\u2029]`, 'gu');
  return text.replace(unseen, (character: string, shaping?: string) =>
    shaping || kept.includes(character) ? character : escapeUnits(character),
  );
}

/** As `quoted`, but nothing is lost: it is one line of JSON that reads back as the same text. */
export function quotedWhole(text: string): string {
  return spelledOut(JSON.stringify(text), '').replace(TAG_OPENING, '\\u003c');
}

/** Someone else's text with its lines and tabs, for a page or an indented block. */
export function inertLines(text: string): string {
  return spelledOut(text.replaceAll('\r\n', '\n'), '\n\t');
}

/** "1 overlap", "2 overlaps". */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** A character as JSON's escapes. */
export function escapeUnits(character: string): string {
  return character
    .split('')
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
    .join('');
}

const FEW = 3;

/** "a, b, c and 2 more". */
export function firstFew<Item>(items: Item[], nameOf: (item: Item) => string = String): string {
  const more = items.length > FEW ? ` and ${items.length - FEW} more` : '';
  return (
    items
      .slice(0, FEW)
      .map((item) => nameOf(item))
      .join(', ') + more
  );
}

const SHORT_ID_LENGTH = 12;

export function shortId(commit: string): string {
  return commit.slice(0, SHORT_ID_LENGTH);
}

export function capitalised(text: string): string {
  return text.replace(/^./, (first) => first.toUpperCase());
}
