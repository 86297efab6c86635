/** Random three-way merges. Texts are bytes, held as latin1. */
import fc from 'fast-check';

export interface MergeCase {
  base: string;
  ours: string;
  theirs: string;
  /** The base of `theirs`, where the integration branch has moved on from `base`. */
  main?: string;
}

interface Splice {
  at: number;
  remove: number;
  insert: string[];
}

/** Repeated lines are what make a diff ambiguous, as blank lines and braces do in real code. */
const line = fc.oneof(
  fc.constantFrom('\n', '}\n', '  return;\n', '  }\n'),
  fc.nat(300).map((number) => `line ${number}\n`),
);
const lines = fc.array(line, { minLength: 10, maxLength: 60, size: 'max' });
const splice = fc.record({
  at: fc.nat(1_000),
  remove: fc.nat(3),
  insert: fc.array(line, { maxLength: 3 }),
});
const splices = fc.array(splice, { minLength: 1, maxLength: 3 });

function spliced(base: string[], edits: Splice[]): string[] {
  return edits.reduce(
    (text, { at, remove, insert }) => text.toSpliced(at % (text.length + 1), remove, ...insert),
    base,
  );
}

const ingredients = fc.record({
  base: lines,
  ours: splices,
  theirs: splices,
  main: splices,
  /** An edit that both sides make. */
  shared: fc.array(splice, { maxLength: 1 }),
  dropsLastNewline: fc.nat(9).map((die) => die === 9),
});

function merges(moved: boolean): fc.Arbitrary<MergeCase> {
  return ingredients
    .map((parts) => {
      const ours = spliced(parts.base, [...parts.shared, ...parts.ours]).join('');
      const start = spliced(parts.base, moved ? [...parts.shared, ...parts.main] : parts.shared);
      return {
        base: parts.base.join(''),
        ours: parts.dropsLastNewline ? ours.slice(0, -1) : ours,
        theirs: spliced(start, parts.theirs).join(''),
        main: moved ? start.join('') : undefined,
      };
    })
    .filter(({ base, ours, theirs, main = base }) => ours !== base && theirs !== main);
}

export const anyMerge = merges(false);
export const anyMergeWithMovedMain = merges(true);
