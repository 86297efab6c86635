import type { VNode } from 'preact';
import type { WhyOther } from '../../../shared/why.js';
import { useAnswer } from '../data/use-answer.js';
import type { Scene } from '../data/use-live.js';
import { type Finding, findByKey, nearSide, pathOn } from '../rules/findings.js';
import { describeSide, type Side } from '../rules/sides.js';
import { Failure } from '../ui/blocks.js';
import { usePage } from '../ui/paging.js';
import type { Compose } from '../ui/people.js';
import { Prose } from '../ui/text.js';
import { Actions } from './actions.js';
import { Explanation, KindBadge, Paths } from './parts.js';
import { type SideChange, SidePane } from './side-pane.js';

interface PanelProps {
  scene: Scene;
  compose: Compose;
}

type OpenedProps = PanelProps & { finding: Finding };

const NO_DIFF: SideChange = { remark: 'No diff to show.' };

function Advice({ other, title }: { other: WhyOther; title: string }): VNode {
  return (
    <section class="advice" aria-label="What to do">
      <p>
        <strong>{title}</strong> <Prose text={other.advice} />
      </p>
    </section>
  );
}

function Opened({ scene: { place }, finding, compose }: OpenedProps): VNode {
  const { sides, otherPath } = finding;
  const near = nearSide(finding, place.worktree);
  const reader = sides[near];
  // With no side on this machine, the page's own worktree asks, as an onlooker.
  const from = { ...place, worktree: reader?.checkout ?? place.worktree };
  const first = useAnswer('why', { ...from, path: `./${pathOn(finding, near)}` });
  const second = useAnswer(
    'why',
    otherPath && !reader ? { ...from, path: `./${otherPath}` } : undefined,
  );
  const why = first.value;
  const failure = first.failure ?? second.failure;
  const others = [...(why?.others ?? []), ...(second.value?.others ?? [])];
  const advised = others.find(({ id }) => id === finding.id);
  const { shown, more } = usePage(sides, 2, 50);

  function changeOn(side: Side): SideChange {
    if (!why) return failure ? {} : { remark: 'Reading the change…' };
    if (side === reader) return why.diff ? { diff: why.diff } : NO_DIFF;
    const other =
      advised ??
      others.find(({ member, branch }) => member === side.member && branch === side.branch);
    if (!other) return NO_DIFF;
    const { diff, baseLines, noDiff, cut, task, state } = other;
    if (diff !== null) return { diff, remark: cut && 'Only the start is shown.', task, state };
    const remark = baseLines ? `${noDiff} These are the lines that it replaces:` : noDiff;
    return { diff: baseLines, remark, task, state };
  }

  return (
    <>
      <div class="dialog-part">
        <div class="finding-head">
          <KindBadge finding={finding} />
          <h3>
            <Paths finding={finding} />
          </h3>
          <Explanation finding={finding} />
        </div>
        <Failure error={failure} />
        {advised && reader && (
          <Advice other={advised} title={`For ${describeSide(reader, sides)}:`} />
        )}
        <div class="sides">
          {shown.map((side, index) => (
            <SidePane
              key={side.session ?? index}
              finding={finding}
              index={index}
              change={changeOn(side)}
            />
          ))}
        </div>
        {more}
      </div>
      <Actions place={place} finding={finding} near={near} compose={compose} />
    </>
  );
}

export function FindingPanel({ findingKey, ...props }: PanelProps & { findingKey: string }): VNode {
  const finding = findByKey(props.scene.findings, findingKey);
  if (finding) return <Opened {...props} finding={finding} />;
  return (
    <p class="dialog-part">
      Runi does not see this finding at present. It has ended, or a side is out of sight.
    </p>
  );
}
