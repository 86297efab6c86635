import { type Automaton, automatonOf, STUCK, skip, step } from './automaton.js';
import type { Budget } from './overlap.js';
import { endRulesOut, startsDiffer } from './prefilter.js';

/** States that one series of questions may visit, beyond each one's own allowance. */
const SERIES_CEILING = 1_000_000;
/** Enough for an everyday pattern, so that costly ones cannot use up its turn. */
const ALLOWANCE_PER_CHARACTER = 4;

/** Whether a resolved pattern covers `path`, which is literal, whatever it holds. */
export function covers(pattern: string, path: string): boolean {
  return coversWithin({ left: Number.POSITIVE_INFINITY }, pattern, path) === true;
}

/** `covers` for many patterns of other people's, in bounded work. Undefined where that ran out. */
export function boundedCovers(): (pattern: string, path: string) => boolean | undefined {
  const budget: Budget = { left: SERIES_CEILING };
  return (pattern, path) => coversWithin(budget, pattern, path);
}

function coversWithin(budget: Budget, pattern: string, spelled: string): boolean | undefined {
  // A pattern has its accents composed, and git keeps a name as the disk has it.
  const path = spelled.normalize('NFC');
  if (startsDiffer(pattern, path) || endRulesOut(pattern, path)) return false;
  budget.left = Math.max(0, budget.left) + ALLOWANCE_PER_CHARACTER * (path.length + 1);
  return accepts(budget, automatonOf(pattern), `${path}/`);
}

/** Follows every state at once, so that the cost is at most states times characters. */
function accepts(budget: Budget, automaton: Automaton, text: string): boolean | undefined {
  /** For each state, how much of the text had been read when it was last entered. */
  const enteredAt = new Array<number>(automaton.length + 1).fill(-1);
  let states: number[] = [];
  let read = 0;

  function enter(state: number): void {
    if (state === STUCK || enteredAt[state] === read) return;
    enteredAt[state] = read;
    states.push(state);
    enter(skip(automaton, state));
  }

  enter(0);
  while (read < text.length && states.length > 0) {
    budget.left -= states.length;
    if (budget.left < 0) return undefined;
    const character = text.codePointAt(read) as number;
    read += character > 0xffff ? 2 : 1;
    const before = states;
    states = [];
    for (const state of before) enter(step(automaton, state, character));
  }
  return enteredAt[automaton.length] === text.length;
}
