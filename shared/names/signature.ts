import type { Arguments, Signature } from './facts.js';

function fits(signature: Signature, { count, keywords = [], results }: Arguments): boolean {
  const { positional, keywordOnly = [], anyCount, anyKeyword } = signature;
  if (count > positional.length && !anyCount) return false;
  if (results !== undefined && results !== signature.results) return false;

  const filled = new Set(positional.slice(0, count).map(({ keyword }) => keyword));
  const unfilled = [...positional.slice(count), ...keywordOnly];
  const named = new Set(unfilled.map(({ keyword }) => keyword));
  const given = new Set<string | undefined>(keywords);
  return (
    keywords.every((keyword) => named.has(keyword) || (anyKeyword && !filled.has(keyword))) &&
    unfilled.every(({ keyword, optional }) => optional || given.has(keyword))
  );
}

/** Whether any of a function's overloads takes these arguments. */
export function accepts(overloads: Signature[], given: Arguments): boolean {
  return overloads.some((signature) => fits(signature, given));
}
