import type { VNode } from 'preact';
import type { NonEmpty } from '../../../shared/collections.js';
import type { Listed } from '../../../shared/status-rows.js';
import { Explanation, KindBadge, Paths, SideName } from '../finding/parts.js';
import { keyOf } from '../rules/findings.js';
import { KIND_LABELS } from '../rules/severity.js';
import { describeSide, linesOn } from '../rules/sides.js';
import { Link } from '../ui/link.js';
import { usePage } from '../ui/paging.js';
import { type Compose, MessageSide } from '../ui/people.js';
import { FileStrip } from './file-strip.js';

function summaryOf({ kind, sides }: Listed): string {
  const names = sides.slice(0, 2).map((side) => describeSide(side, sides));
  return `${KIND_LABELS[kind]}: ${names.join(' and ')}`;
}

function OthersOnFile({ findings }: { findings: Listed[] }): VNode {
  const { shown, more } = usePage(findings, 3, 50);
  return (
    <div class="also">
      {shown.map((finding) => (
        <Link key={keyOf(finding)} to={{ finding: keyOf(finding) }} class="text-link">
          {summaryOf(finding)}
        </Link>
      ))}
      {more}
    </div>
  );
}

/** `row` has the findings of one file. */
export function FindingRow({ row, compose }: { row: NonEmpty<Listed>; compose: Compose }): VNode {
  const [finding, ...others] = row;
  const { sides } = finding;
  const { shown, more } = usePage(sides, 3, 50);
  return (
    <li class="row finding" tabIndex={-1}>
      <KindBadge finding={finding} />
      <div class="finding-title">
        <h3>
          <Link to={{ finding: keyOf(finding) }} class="row-link">
            <Paths finding={finding} />
          </Link>
        </h3>
        <Explanation finding={finding} />
        {others.length > 0 && <OthersOnFile findings={others} />}
      </div>
      <div class="lanes">
        {shown.map((side, index) => (
          <div key={side.session ?? index} class={side.own ? 'lane own' : 'lane'}>
            <SideName side={side} sides={sides} />
            <span class="note lane-lines">{linesOn(finding, index)}</span>
            <FileStrip finding={finding} side={index} />
            <MessageSide side={side} sides={sides} compose={compose} />
          </div>
        ))}
        {more}
      </div>
    </li>
  );
}
