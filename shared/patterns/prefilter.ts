/**
 * Most pairs differ in their plain text, and are ruled out here before an automaton is built.
 * These checks only ever rule out: that two patterns overlap is for the automata to say.
 */
import { hasWildcard } from './resolve.js';

type Direction = 1 | -1;

/** Both ends of a pattern read as a slash. */
function characterAt(text: string, index: number): string {
  return index < 0 || index >= text.length ? '/' : (text[index] as string);
}

function isWildcard(character: string): boolean {
  return character === '*' || character === '?';
}

function nextSlash(text: string, from: number, direction: Direction): number {
  let index = from;
  while (characterAt(text, index) !== '/') index += direction;
  return index;
}

/** Whether two names, read from these places up to a wildcard, differ. */
function namesDiffer(
  a: string,
  inA: number,
  b: string,
  inB: number,
  direction: Direction,
): boolean {
  for (let offset = 0; ; offset += direction) {
    const fromA = characterAt(a, inA + offset);
    const fromB = characterAt(b, inB + offset);
    if (isWildcard(fromA) || isWildcard(fromB)) return false;
    if (fromA !== fromB) return true;
    if (fromA === '/') return false;
  }
}

/** Pairs the segments off from one end, as far as a `**`, and compares both ends of each pair. */
function segmentsDiffer(a: string, b: string, direction: Direction): boolean {
  let inA = direction === 1 ? 0 : a.length - 1;
  let inB = direction === 1 ? 0 : b.length - 1;
  while (inA >= 0 && inB >= 0 && inA < a.length && inB < b.length) {
    if (namesDiffer(a, inA, b, inB, direction)) return true;
    if (isDoubleStar(a, inA, direction) || isDoubleStar(b, inB, direction)) return false;
    inA = nextSlash(a, inA, direction);
    inB = nextSlash(b, inB, direction);
    if (namesDiffer(a, inA - direction, b, inB - direction, direction === 1 ? -1 : 1)) return true;
    inA += direction;
    inB += direction;
  }
  return false;
}

function isDoubleStar(text: string, index: number, direction: Direction): boolean {
  return text[index] === '*' && text[index + direction] === '*';
}

/** Either of the two may be a path. */
export function startsDiffer(a: string, b: string): boolean {
  return segmentsDiffer(a, b, 1);
}

export function endRulesOut(pattern: string, path: string): boolean {
  return hasWildcard(pattern) && segmentsDiffer(pattern, path, -1);
}

/** A pattern with no wildcard has no fixed end, since it covers everything beneath it. */
export function endsDiffer(a: string, b: string): boolean {
  return hasWildcard(a) && hasWildcard(b) && segmentsDiffer(a, b, -1);
}
