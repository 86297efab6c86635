import { type RuniError, UsageError } from '../errors.js';
import { LIMITS } from '../limits.js';
import { quoted } from '../text.js';

/** Where a pattern was typed. */
export interface Place {
  /** The worktree's absolute path. */
  root: string;
  /** The current directory, relative to `root`: empty at the root. */
  directory: string;
  windows: boolean;
}

const WINDOWS_DRIVE = /^[a-z]:/i;
/** An absolute path is longer than the pattern that it resolves to. */
const TYPED_LENGTH = 8 * LIMITS.patternLength;

export function hasWildcard(pattern: string): boolean {
  return pattern.includes('*') || pattern.includes('?');
}

/**
 * A pattern as people type it, in its resolved form: relative to the repository's root, in NFC,
 * with no empty, `.` or `..` segment. The whole repository is `**`.
 * With no `place`, the pattern is taken from the root and cannot be absolute.
 */
export function resolvePattern(typed: string, place?: Place): string {
  if (typed.length > TYPED_LENGTH) throw tooLong(typed);
  if (typed.trim() === '') {
    throw badPattern(
      'The pattern is empty.',
      'Name a file, a directory or a glob such as src/*.ts',
    );
  }
  if (typed.includes('\0')) {
    throw badPattern(`The pattern ${quoted(typed)} holds a NUL character.`, 'Remove it');
  }

  const text = withSlashes(typed, place);
  if (!place && text.startsWith('/')) {
    throw badPattern(
      `The pattern ${quoted(typed)} starts with a slash, and so leaves the repository.`,
      "Write it from the repository's root, such as src/api",
    );
  }
  const segments = isAbsolute(text, place)
    ? belowRoot(text, place)
    : withoutDots(`${withSlashes(place?.directory ?? '', place)}/${text}`);
  if (!segments) {
    throw badPattern(
      `The pattern ${quoted(typed)} leaves the repository.`,
      'Use a path inside the repository, such as src/api, with no leading slash',
    );
  }

  // "packages/*/" names directories, and so what is in them, as "packages/api/" does.
  const namesDirectories = text.endsWith('/') && segments.some(hasWildcard);
  if (segments.length === 0 || (namesDirectories && segments.at(-1) !== '**')) segments.push('**');

  const pattern = segments.join('/');
  if (pattern.length > LIMITS.patternLength) throw tooLong(pattern);
  return pattern;
}

function withSlashes(text: string, place: Place | undefined): string {
  return (place?.windows ? text.replaceAll('\\', '/') : text).normalize('NFC');
}

function isAbsolute(text: string, place: Place | undefined): boolean {
  return text.startsWith('/') || (place?.windows === true && WINDOWS_DRIVE.test(text));
}

/** The segments of a path, or undefined when a `..` climbs above its start. */
function withoutDots(path: string): string[] | undefined {
  const segments: string[] = [];
  for (const segment of path.split('/')) {
    if (segment === '..') {
      if (segments.pop() === undefined) return undefined;
    } else if (segment !== '' && segment !== '.') {
      segments.push(segment);
    }
  }
  return segments;
}

/** The segments of an absolute path after the root's, or undefined when it is elsewhere. */
function belowRoot(path: string, place: Place | undefined): string[] | undefined {
  if (!place) return undefined;
  const root = withoutDots(withSlashes(place.root, place));
  const segments = withoutDots(path);
  if (!root || !segments) return undefined;

  const comparable = (parts: string[]): string =>
    place.windows ? parts.join('/').toLowerCase() : parts.join('/');
  const inside = comparable(segments.slice(0, root.length)) === comparable(root);
  return inside ? segments.slice(root.length) : undefined;
}

function tooLong(pattern: string): RuniError {
  return badPattern(
    `The pattern has ${pattern.length} characters, and the limit is ${LIMITS.patternLength}.`,
    'Name a directory above it, or use a wildcard',
  );
}

function badPattern(message: string, fix: string): RuniError {
  return new UsageError(message, fix);
}
