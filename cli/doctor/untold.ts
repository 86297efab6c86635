/** Whether the default mode fits how agents are used here. */
import type { LogRow } from '../../shared/local-api.js';
import type { Mode } from '../../shared/settings.js';
import { counted } from '../../shared/text.js';
import { DAY } from '../../shared/timing.js';
import { type Finding, warn } from './check.js';

const DAYS = 7;

/** Under `autonomous` nothing is left to fix, so nothing is said. */
export function checkUntold(rows: LogRow[], mode: Mode, now: number): Finding[] {
  const recent = rows.filter(
    ({ type, time }) => type === 'untold' && now - Date.parse(time) < DAYS * DAY,
  );
  const sessions = new Set(recent.map(({ session }) => session)).size;
  if (sessions === 0 || mode === 'autonomous') return [];
  const message = `In the last ${DAYS} days, ${counted(sessions, 'session')} ended on a conflict and never heard of it, since agents hear only at their next prompt.`;
  return [warn(message, 'runi config mode autonomous')];
}
