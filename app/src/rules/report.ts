import type { Outcome, Report } from '../../../shared/report.js';

export const OUTCOME_LABELS: Record<Outcome, string> = {
  open: 'Still open',
  landed: 'Stood when a side landed',
  gone: 'Gone before the merge',
};
export const OUTCOMES = Object.keys(OUTCOME_LABELS) as Outcome[];

/** The findings that appeared on one day, by what became of them. */
export interface Day extends Record<Outcome | 'found', number> {
  /** Midnight, in the reader's time zone. */
  date: Date;
}

function midnightOf(time: string): Date {
  return new Date(new Date(time).setHours(0, 0, 0, 0));
}

/** A day is not always 24 hours long. */
function dayAfter(date: Date): Date {
  return new Date(new Date(date).setDate(date.getDate() + 1));
}

/** Every day that has begun since the report's start. What was found before counts on the first. */
export function countByDay({ since, rows }: Pick<Report, 'since' | 'rows'>, now: string): Day[] {
  const days: Day[] = [];
  for (let date = dayAfter(midnightOf(since)); date <= new Date(now); date = dayAfter(date)) {
    days.push({ date, found: 0, open: 0, landed: 0, gone: 0 });
  }
  for (const { foundAt, outcome } of rows) {
    const day = days.findLast(({ date }) => date <= new Date(foundAt)) ?? days[0];
    if (!day) continue;
    day.found++;
    day[outcome]++;
  }
  return days;
}
