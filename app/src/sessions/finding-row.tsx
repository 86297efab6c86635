import type { VNode } from 'preact';
import { Explanation, KindBadge, Paths, SideName } from '../finding/parts.js';
import type { Finding } from '../rules/findings.js';
import { linesOn } from '../rules/sides.js';
import { Link } from '../ui/link.js';
import { usePage } from '../ui/paging.js';
import { type Compose, MessageSide } from '../ui/people.js';
import { FileStrip } from './file-strip.js';

export function FindingRow({ finding, compose }: { finding: Finding; compose: Compose }): VNode {
  const { sides } = finding;
  const { shown, more } = usePage(sides, 3, 50);
  return (
    <li class="row finding" tabIndex={-1}>
      <KindBadge finding={finding} />
      <div class="finding-title">
        <h3>
          <Link to={{ finding: finding.key }} class="row-link">
            <Paths finding={finding} />
          </Link>
        </h3>
        <Explanation finding={finding} />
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
