import type { VNode } from 'preact';
import type { Report, ReportRow } from '../../../shared/report.js';
import { inert } from '../../../shared/text.js';
import { SECOND, shortAge } from '../../../shared/timing.js';
import { useAnswer } from '../data/use-answer.js';
import { countByDay, OUTCOME_LABELS, OUTCOMES } from '../rules/report.js';
import { KIND_LABELS, KIND_TONES } from '../rules/severity.js';
import type { ViewProps } from '../shell/view-props.js';
import { Empty, Problems, Section, Waiting } from '../ui/blocks.js';
import { Link } from '../ui/link.js';
import { usePage } from '../ui/paging.js';
import { Age, Path } from '../ui/text.js';
import { FilesChart, WeekChart } from './charts.js';

function Figures({ report }: { report: Report }): VNode {
  const figures: [string, number | string][] = [
    ['Found', report.found],
    ['Told to an agent', report.told],
    ...OUTCOMES.map((outcome): [string, number] => [OUTCOME_LABELS[outcome], report[outcome]]),
  ];
  const delay = report.medianWarningMs;
  if (delay !== undefined) {
    figures.push(['From edit to warning, median', delay < SECOND ? 'under 1s' : shortAge(delay)]);
  }
  return (
    <dl class="figures">
      {figures.map(([label, value]) => (
        <div key={label} class="card">
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function StillOpen({ rows }: { rows: ReportRow[] }): VNode {
  const { shown, more } = usePage(rows, 8, 50);
  return (
    <Section title="Still open" count={rows.length}>
      <div class="card">
        <ul>
          {shown.map(({ id, kind, path, sides, foundAt }) => (
            <li key={id} class="row open-finding" tabIndex={-1}>
              <span class="badge" data-tone={KIND_TONES[kind]}>
                {KIND_LABELS[kind]}
              </span>
              <Link to={{ finding: id }} class="row-link">
                {path ? <Path path={path} /> : 'A hidden file'}
              </Link>
              <span class="note">
                {[...new Set(sides.map(({ member, branch }) => inert(branch ?? member)))].join(
                  ' and ',
                )}{' '}
                · found <Age time={foundAt} />
              </span>
            </li>
          ))}
        </ul>
        {more}
      </div>
    </Section>
  );
}

function Week({ report }: { report: Report }): VNode {
  if (report.found === 0) {
    const text = 'Conflicts that this machine sees are counted here, with what became of them.';
    return <Empty icon="report" title="Nothing was found in the last 7 days" text={text} />;
  }
  const open = report.rows.filter(({ outcome }) => outcome === 'open');
  return (
    <>
      <Section title="The last 7 days" aside="As this machine saw them">
        <Figures report={report} />
      </Section>
      <div class="charts">
        <WeekChart days={countByDay(report, new Date().toISOString())} />
        {report.files.length > 0 && <FilesChart files={report.files} />}
      </div>
      {open.length > 0 && <StillOpen rows={open} />}
    </>
  );
}

export function ReportView({ scene }: ViewProps): VNode {
  const { value: report, failure } = useAnswer('report', scene.place);
  if (!report) return <Waiting failure={failure} text="Reading the week…" />;
  return (
    <>
      <Problems problems={report.problems} besides={scene.status.problems} />
      <Week report={report} />
    </>
  );
}
