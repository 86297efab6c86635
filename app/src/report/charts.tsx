import type { VNode } from 'preact';
import type { Report } from '../../../shared/report.js';
import { type Day, OUTCOME_LABELS, OUTCOMES } from '../rules/report.js';
import { Section } from '../ui/blocks.js';
import { usePage } from '../ui/paging.js';
import { Path } from '../ui/text.js';

function DayBar({ day, most }: { day: Day; most: number }): VNode {
  const outcomes = OUTCOMES.filter((outcome) => day[outcome] > 0);
  const parts = outcomes.map((outcome) => `${OUTCOME_LABELS[outcome]}: ${day[outcome]}`).join(', ');
  return (
    <li title={parts}>
      <div class="day-bar">
        <span class="note">{day.found}</span>
        {outcomes.map((outcome) => (
          <div
            key={outcome}
            data-outcome={outcome}
            style={{ height: `${(100 * day[outcome]) / most}%` }}
          />
        ))}
      </div>
      <span class="note">{day.date.toLocaleDateString('en', { weekday: 'short' })}</span>
      <span class="visually-hidden">{parts}</span>
    </li>
  );
}

export function WeekChart({ days }: { days: Day[] }): VNode {
  const most = Math.max(1, ...days.map(({ found }) => found));
  return (
    <Section title="Found each day" aside="Older ones are in the first bar">
      <div class="card">
        <ul class="days">
          {days.map((day) => (
            <DayBar key={day.date.getTime()} day={day} most={most} />
          ))}
        </ul>
        <ul class="card-foot legend note">
          {OUTCOMES.map((outcome) => (
            <li key={outcome} data-outcome={outcome}>
              {OUTCOME_LABELS[outcome]}
            </li>
          ))}
        </ul>
      </div>
    </Section>
  );
}

export function FilesChart({ files }: Pick<Report, 'files'>): VNode {
  const { shown, more } = usePage(files, 6, 50);
  const most = Math.max(1, ...files.map(({ count }) => count));
  return (
    <Section title="Files that collide most">
      <div class="card">
        <ul class="hot-files">
          {shown.map(({ path, count }) => (
            <li key={path}>
              <Path path={path} />
              <strong>{count}</strong>
              <div class="hot-bar" style={{ width: `${(100 * count) / most}%` }} />
            </li>
          ))}
        </ul>
        {more}
      </div>
    </Section>
  );
}
