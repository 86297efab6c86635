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

/** Every day from the report's start to `now`. What was found before it counts on the first. */
export function countByDay({ since, rows }: Pick<Report, 'since' | 'rows'>, now: string): Day[] {
  const days: Day[] = [];
  // A day is not always 24 hours long.
  for (const date = midnightOf(since); date <= new Date(now); date.setDate(date.getDate() + 1)) {
    days.push({ date: new Date(date), found: 0, open: 0, landed: 0, gone: 0 });
  }
  for (const { foundAt, outcome } of rows) {
    const day = days.findLast(({ date }) => date <= new Date(foundAt)) ?? days[0];
    if (!day) continue;
    day.found++;
    day[outcome]++;
  }
  return days;
}
