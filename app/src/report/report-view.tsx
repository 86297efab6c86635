import type { VNode } from 'preact';
import type { Report, ReportRow } from '../../../shared/report.js';
import type { Listed } from '../../../shared/status-rows.js';
import { inert } from '../../../shared/text.js';
import { SECOND, shortAge } from '../../../shared/timing.js';
import { marksOn } from '../finding/parts.js';
import { findByKey } from '../rules/findings.js';
import { countByDay, OUTCOME_LABELS, OUTCOMES } from '../rules/report.js';
import { KIND_LABELS, KIND_TONES, toneOf } from '../rules/severity.js';
import type { ViewProps } from '../shell/view-props.js';
import { Empty, Section, Waiting } from '../ui/blocks.js';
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

function OpenRow({ row, finding }: { row: ReportRow; finding: Listed | undefined }): VNode {
  const { id, kind, path, sides, foundAt } = row;
  const names = [...new Set(sides.map(({ member, branch }) => inert(branch ?? member)))];
  return (
    <li class="row open-finding" tabIndex={-1}>
      <span class="badge" data-tone={finding ? toneOf(finding) : KIND_TONES[kind]}>
        {KIND_LABELS[kind]}
      </span>
      <Link to={{ finding: id }} class="row-link">
        {path ? <Path path={path} /> : 'A hidden file'}
      </Link>
      <span class="note">
        {[names.join(' and '), ...(finding ? marksOn(finding) : [])].join(' · ')} · found{' '}
        <Age time={foundAt} />
      </span>
    </li>
  );
}

function StillOpen({ rows, findings }: { rows: ReportRow[]; findings: Listed[] }): VNode {
  const { shown, more } = usePage(rows, 8, 50);
  return (
    <Section title="Still open" count={rows.length}>
      <div class="card">
        <ul>
          {shown.map((row) => (
            <OpenRow key={row.id} row={row} finding={findByKey(findings, row.id)} />
          ))}
        </ul>
        {more}
      </div>
    </Section>
  );
}

function Week({ report, findings }: { report: Report; findings: Listed[] }): VNode {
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
      {open.length > 0 && <StillOpen rows={open} findings={findings} />}
    </>
  );
}

export function ReportView({ scene, report: { value, failure } }: ViewProps): VNode {
  if (!value) return <Waiting failure={failure} text="Reading the week…" />;
  return <Week report={value} findings={scene.findings} />;
}
