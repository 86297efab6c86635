import type { VNode } from 'preact';
import { inert } from '../../../shared/text.js';
import { diffLines } from '../rules/diff.js';
import { type Finding, pathOn } from '../rules/findings.js';
import { describeSide, linesOn, type Side } from '../rules/sides.js';
import { usePage } from '../ui/paging.js';
import { Path, Prose } from '../ui/text.js';
import { SideName } from './parts.js';

/** What `runi why` has of one side. */
export interface SideChange {
  diff?: string | null;
  /** Why there is no diff, or what stands in its place. */
  remark?: string;
  task?: string;
  state?: string;
}

function Diff({ diff, label }: { diff: string; label: string }): VNode {
  const { shown, more } = usePage(diffLines(diff), 300, 1000);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <section class="diff" tabIndex={0} aria-label={label}>
      {shown.map(({ kind, number, text }, index) => (
        <div key={index} class={kind}>
          <span class="number">{number}</span>
          <span>{text}</span>
        </div>
      ))}
      {more}
    </section>
  );
}

export function SidePane(props: { finding: Finding; index: number; change: SideChange }): VNode {
  const { finding, index, change } = props;
  const { sides } = finding;
  const side = sides[index] as Side;
  const facts = [linesOn(finding, index), change.state].filter(Boolean).join(' · ');
  const task = change.task ?? side.task;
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
        {change.diff && (
          <Diff diff={change.diff} label={`Change of ${describeSide(side, sides)}`} />
        )}
      </div>
    </div>
  );
}
