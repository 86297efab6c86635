/** The checker's verdict on two claim patterns. */
import { RuniError } from '../../../shared/errors.js';
import { analyzePathOverlap } from '../../../shared/patterns/overlap.js';
import { hintsOn } from '../../../shared/patterns/pitfalls.js';
import { resolvePattern } from '../../../shared/patterns/resolve.js';
import type { Tone } from './severity.js';

export type Pair = [string, string];

export interface Verdict {
  tone: Tone;
  title: string;
  witness?: string;
  text: string;
  /** How the patterns were read, where that may surprise. */
  advice: string[];
}

function compare([a, b]: Pair): Omit<Verdict, 'advice'> {
  if (!a.trim() || !b.trim()) {
    const text = 'Enter two patterns, or pick a pair below.';
    return { tone: 'calm', title: 'No verdict yet', text };
  }
  const { overlap, witness } = analyzePathOverlap(a, b);
  if (!overlap) return { tone: 'good', title: 'No overlap', text: 'No file is under both.' };
  if (witness !== null) return { tone: 'danger', title: 'Overlap', text: 'Both cover', witness };
  const text = 'The search reached its limit, so Runi assumes that they overlap.';
  return { tone: 'danger', title: 'Overlap', text };
}

export function judge(pair: Pair): Verdict {
  try {
    const typed = pair.filter((pattern) => pattern.trim() !== '');
    const advice = hintsOn([...new Set(typed.map((pattern) => resolvePattern(pattern)))]);
    const verdict = compare(pair);
    if (advice.length === 0 || verdict.tone === 'danger') return { ...verdict, advice };
    const text = verdict.tone === 'good' ? 'As written, no file is under both.' : '';
    return { tone: 'warning', title: 'Check the pattern', text, advice };
  } catch (error) {
    if (!(error instanceof RuniError)) throw error;
    const text = `${error.message} ${error.fix ?? ''}`;
    return { tone: 'warning', title: 'Not a pattern', text, advice: [] };
  }
}
