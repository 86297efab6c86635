import type { VNode } from 'preact';
import type { Listed, ListedSide } from '../../../shared/status-rows.js';
import { inert } from '../../../shared/text.js';
import { pathOn, spansOn } from '../rules/findings.js';
import { describeSide, linesOn } from '../rules/sides.js';
import { Output } from '../ui/output.js';
import { Path, Prose } from '../ui/text.js';
import { Diff } from './diff.js';
import { SideName } from './parts.js';

/** What `runi why` has of one side. */
export interface SideChange {
  diff?: string | null;
  baseLines?: string;
  /** Why there is no diff, or what stands in its place. */
  remark?: string;
  task?: string;
  state?: string;
}

export function SidePane(props: { finding: Listed; index: number; change: SideChange }): VNode {
  const { finding, index, change } = props;
  const { sides } = finding;
  const side = sides[index] as ListedSide;
  const facts = [linesOn(finding, index), change.state].filter(Boolean).join(' · ');
  const task = change.task ?? side.prompt;
  return (
    <div class={side.own ? 'side own' : 'side'}>
      <div class="side-head">
        <SideName side={side} sides={sides} />
        {finding.otherPath && <Path path={pathOn(finding, index)} />}
        {task && <q class="prompt">{inert(task)}</q>}
        {facts && <p class="note">{facts}</p>}
      </div>
      <div>
        {change.remark && (
          <p class="note no-diff">
            <Prose text={change.remark} />
          </p>
        )}
        {change.baseLines && <Output text={change.baseLines} label="The lines that it replaces" />}
        {change.diff && (
          <Diff
            diff={change.diff}
            colliding={finding.kind === 'conflict' ? spansOn(finding, index) : []}
            label={`Change of ${describeSide(side, sides)}`}
          />
        )}
      </div>
    </div>
  );
}
