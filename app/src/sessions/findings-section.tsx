import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { OVERLAP_KINDS } from '../../../shared/overlap-kinds.js';
import { byFile, isBetweenOthersBranches, type Listed } from '../../../shared/status-rows.js';
import { calmOf, countKind, isQuiet, KIND_TONES } from '../rules/severity.js';
import { Section } from '../ui/blocks.js';
import { usePage } from '../ui/paging.js';
import type { Compose } from '../ui/people.js';
import { FindingRow } from './finding-row.js';

/** Between these, the list begins with as many rows as are the reader's. */
const FIRST_ROWS = { least: 8, most: 50 };

interface FindingsSectionProps {
  findings: Listed[];
  compose: Compose;
  /** What stands in place of an empty list. */
  empty: ComponentChildren;
}

function Tally({ findings }: { findings: Listed[] }): VNode {
  const counts = OVERLAP_KINDS.map((kind) => ({
    kind,
    count: findings.filter((finding) => finding.kind === kind && !isQuiet(finding)).length,
  })).filter(({ count }) => count > 0);
  return (
    <ul class="legend tally">
      {counts.map(({ kind, count }) => (
        <li key={kind} data-tone={KIND_TONES[kind]}>
          {countKind(count, kind)}
        </li>
      ))}
    </ul>
  );
}

/** The reader's first, worst first, one row for a file. Those between others' pushed branches are a count. */
export function FindingsSection({ findings, compose, empty }: FindingsSectionProps): VNode {
  const [showsAll, setShowsAll] = useState(false);
  const listed = findings.filter((finding) => showsAll || !isBetweenOthersBranches(finding));
  const leftOut = findings.length - listed.length;
  const rows = byFile(listed, calmOf);
  const yours = rows.filter(([{ sides }]) => sides.some(({ own }) => own)).length;
  const { shown, more } = usePage(
    rows,
    Math.min(Math.max(yours, FIRST_ROWS.least), FIRST_ROWS.most),
    50,
  );
  return (
    <Section
      title="Overlaps"
      count={rows.length}
      aside={<Tally findings={rows.map(([first]) => first)} />}
    >
      {findings.length === 0 ? (
        empty
      ) : (
        <div class="card">
          <ul>
            {shown.map((row) => (
              <FindingRow key={row[0].path} row={row} compose={compose} />
            ))}
          </ul>
          {more}
          {leftOut > 0 && (
            <button type="button" class="more" onClick={() => setShowsAll(true)}>
              {leftOut} between other people’s pushed branches
            </button>
          )}
        </div>
      )}
    </Section>
  );
}
