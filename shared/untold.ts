/** Sessions that ended on a conflict of which they never heard, as headless runs do by default. */
import type { Settings } from './settings.js';
import { counted } from './text.js';

export interface Untold {
  sessions: number;
  /** The setting that reaches them. Absent where there are none, or one that does is in force. */
  fix?: string;
}

const FIX =
  'runi config mode autonomous (or, to tell them only as they finish: runi config stop-check on)';

export function untoldOf(
  rows: { type: string; time: string; session: string }[],
  since: number,
  settings: Settings,
): Untold {
  const recent = rows.filter(({ type, time }) => type === 'untold' && Date.parse(time) >= since);
  const sessions = new Set(recent.map(({ session }) => session)).size;
  const isReached = settings.mode === 'autonomous' || settings['stop-check'] === 'on';
  return sessions === 0 || isReached ? { sessions } : { sessions, fix: FIX };
}

export function describeUntold({ sessions }: Untold): string {
  return `${counted(sessions, 'session')} ended on a conflict and never heard of it`;
}
