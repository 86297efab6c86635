import type { ComponentChildren, VNode } from 'preact';
import { OVERLAP_KINDS } from '../../../shared/overlap-kinds.js';
import type { Finding } from '../rules/findings.js';
import { countKind, isQuiet, KIND_TONES } from '../rules/severity.js';
import { Section } from '../ui/blocks.js';
import { usePage } from '../ui/paging.js';
import type { Compose } from '../ui/people.js';
import { FindingRow } from './finding-row.js';

interface FindingsSectionProps {
  title: string;
  findings: Finding[];
  compose: Compose;
  /** What stands in place of an empty list. Without it, the section is left out. */
  empty?: ComponentChildren;
}

function Tally({ findings }: { findings: Finding[] }): VNode {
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

export function FindingsSection(props: FindingsSectionProps): VNode | null {
  const { title, findings, compose, empty } = props;
  const { shown, more } = usePage(findings, 8, 50);
  if (findings.length === 0 && !empty) return null;
  return (
    <Section title={title} count={findings.length} aside={<Tally findings={findings} />}>
      {findings.length === 0 ? (
        empty
      ) : (
        <div class="card">
          <ul>
            {shown.map((finding) => (
              <FindingRow key={finding.key} finding={finding} compose={compose} />
            ))}
          </ul>
          {more}
        </div>
      )}
    </Section>
  );
}
