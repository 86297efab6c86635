import { UsageError } from './errors.js';
import { DAY, HOUR, MINUTE, SECOND } from './timing.js';

const UNITS: Record<string, number> = { s: SECOND, m: MINUTE, h: HOUR, d: DAY };
const PART = /(\d{1,6}(?:\.\d{1,6})?)([smhd])/g;

/** Milliseconds for "90s", "1.5h", "1h30m" or "7d". A bare number is refused: it has no unit. */
export function parseDuration(text: string): number {
  const compact = text.trim().toLowerCase();
  let total = 0;
  for (const [, amount, unit = ''] of compact.matchAll(PART)) {
    total += Number(amount) * (UNITS[unit] ?? 0);
  }
  if (total < 1 || compact.replace(PART, '') !== '') {
    throw new UsageError(
      `"${text}" is not a length of time.`,
      'Give a number above zero and a unit (s, m, h or d), such as 30m, 2h or 7d.',
    );
  }
  return Math.round(total);
}
