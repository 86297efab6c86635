import type { VNode } from 'preact';
import type { Listed } from '../../../shared/status-rows.js';
import { type Mark, stripOf } from '../rules/strip.js';

function Marks({ marks, class: className }: { marks: Mark[]; class: string }): VNode {
  return (
    <g class={className}>
      {marks.map(({ left, width }, index) => (
        <rect key={index} x={`${left}%`} width={`${width}%`} rx="2" />
      ))}
    </g>
  );
}

/** A file from its first line to its last, with what one side changed. */
export function FileStrip({ finding, side }: { finding: Listed; side: number }): VNode | null {
  const { kind, reason } = finding;
  if (kind === 'same-number' || reason === 'both-added') return <p class="strip new">new file</p>;
  if (kind === 'same-checkout') return <p class="strip unknown">one copy of the file</p>;
  if (reason === 'trial') return null;
  if (kind === 'breaks') {
    const defines = reason === 'duplicate' || side === (finding.actor ?? 0);
    return <p class="strip new">{defines ? 'the definition' : 'the use'}</p>;
  }
  const strip = stripOf(finding);
  const changes = strip?.lanes[side];
  if (!changes)
    return kind === 'same-file' ? <p class="strip unknown">lines not compared</p> : null;
  // The lines stand beside it as text.
  return (
    <svg class="strip" aria-hidden="true">
      <Marks marks={strip.collisions} class="collisions" />
      <Marks marks={changes} class="changes" />
    </svg>
  );
}
