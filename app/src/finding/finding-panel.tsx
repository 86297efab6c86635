import type { VNode } from 'preact';
import type { Listed, ListedSide } from '../../../shared/status-rows.js';
import type { Why } from '../../../shared/why.js';
import { type Answer, useAnswer } from '../data/use-answer.js';
import type { Place, Scene } from '../data/use-live.js';
import { findByKey, nearSide, pathOn } from '../rules/findings.js';
import { describeSide } from '../rules/sides.js';
import { Failure } from '../ui/blocks.js';
import { Output } from '../ui/output.js';
import { usePage } from '../ui/paging.js';
import type { Compose } from '../ui/people.js';
import { Actions } from './actions.js';
import { Advice } from './advice.js';
import { Explanation, KindBadge, Paths } from './parts.js';
import { type SideChange, SidePane } from './side-pane.js';

interface PanelProps {
  scene: Scene;
  compose: Compose;
}

type OpenedProps = PanelProps & { finding: Listed };

const CUT = 'The change is too long to show whole.';
const NO_DIFF: SideChange = { remark: 'No diff to show.' };

/** `runi why` in one side's worktree. With no side on this machine, the page's own asks for both. */
function useWhy(place: Place, finding: Listed, index: number): Answer<Why> {
  const checkout = finding.sides[index]?.checkout;
  const isOnlooker = nearSide(finding) < 0 && (index === 0 || finding.otherPath !== undefined);
  // Without the dot, a path could be taken for a session's id.
  const question = {
    ...place,
    worktree: checkout ?? place.worktree,
    path: `./${pathOn(finding, index)}`,
    finding: finding.id,
  };
  return useAnswer('why', checkout || isOnlooker ? question : undefined);
}

function Opened({ scene, finding, compose }: OpenedProps): VNode {
  const { sides } = finding;
  const near = nearSide(finding);
  const reader = sides[near];
  const answers = [useWhy(scene.place, finding, 0), useWhy(scene.place, finding, 1)];
  const why = answers[Math.max(0, near)]?.value;
  const failure = answers.find((answer) => answer.failure)?.failure;
  const others = answers.flatMap(({ value }) => value?.others ?? []);
  const standings = answers.map(({ value }) =>
    value?.others.find(({ id }) => id && id === finding.id),
  );
  const advised = standings[near];
  const root = scene.repository.checkouts.find(({ id }) => id === reader?.checkout)?.root;
  const output = others.find((other) => other.id === finding.id)?.output;
  const { shown, more } = usePage(sides, 2, 50);

  function changeOn(side: ListedSide): SideChange {
    if (!why) return failure ? {} : { remark: 'Reading the change…' };
    if (side === reader) return why.diff ? { diff: why.diff, remark: why.cut && CUT } : NO_DIFF;
    const other =
      advised ??
      others.find(({ member, branch }) => member === side.member && branch === side.branch);
    if (!other) return NO_DIFF;
    const { diff, baseLines, noDiff, cut, task, state } = other;
    if (diff !== null) return { diff, remark: cut && CUT, task, state };
    const remark = baseLines ? `${noDiff} These are the lines that it replaces:` : noDiff;
    return { baseLines, remark, task, state };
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
        {advised && reader && root && (
          <Advice other={advised} title={`For ${describeSide(reader, sides)}:`} root={root} />
        )}
        {output && (
          <div class="card">
            <Output text={output} label="The end of the trial’s log" />
          </div>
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
      <Actions scene={scene} finding={finding} standings={standings} compose={compose} />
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
