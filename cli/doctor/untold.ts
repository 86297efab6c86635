/** Whether the default mode fits how agents are used here. */
import type { LogRow } from '../../shared/local-api.js';
import type { Settings } from '../../shared/settings.js';
import { DAY } from '../../shared/timing.js';
import { describeUntold, untoldOf } from '../../shared/untold.js';
import { type Finding, warn } from './check.js';

const DAYS = 7;

/** Where nothing is left to fix, nothing is said. */
export function checkUntold(rows: LogRow[], settings: Settings, now: number): Finding[] {
  const untold = untoldOf(rows, now - DAYS * DAY, settings);
  if (!untold.fix) return [];
  const message = `In the last ${DAYS} days, ${describeUntold(untold)}. Agents hear only at their next prompt, and a headless run has none.`;
  return [warn(message, untold.fix)];
}
