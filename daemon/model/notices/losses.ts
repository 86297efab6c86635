import { type Loss, PROBLEM_OF_LOSS } from '../../team/losses.js';
import { noteKey, type Told } from '../told/told.js';
import type { Reply } from './compose.js';
/** Tells a session, once, that its machine's claims or messages are gone. */
export function noteOnLosses(session: string, losses: Loss[], { noted }: Told): Reply | undefined {
  const keyOf = ({ what, at }: Loss): string => noteKey('model', 'loss', what, String(at));
  const untold = losses.filter((loss) => !noted.has(keyOf(loss)));
  if (untold.length === 0) return undefined;
  const problems = untold.map(({ what }) => PROBLEM_OF_LOSS[what]);
  const text = problems.map(({ message, fix }) => `Runi: ${message} ${fix}`).join('\n');
  const rows = problems.map(({ message }) => ({ type: 'notice' as const, answer: message }));
  return {
    answer: { context: text, line: text },
    heard: { noted: untold.map(keyOf), onReceipt: [{ type: 'log', session, rows }] },
  };
}
