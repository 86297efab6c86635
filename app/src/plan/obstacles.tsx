/** What keeps a step from being clean. */
import type { VNode } from 'preact';
import { causeOf } from '../../../shared/finding-words.js';
import type { PlanBreak, PlanConflict, PlanStep } from '../../../shared/plan.js';
import type { FindingStatus } from '../../../shared/status.js';
import { inert } from '../../../shared/text.js';
import { pathOn } from '../rules/findings.js';
import { stepOf } from '../rules/plan.js';
import { Output } from '../ui/output.js';
import { usePage } from '../ui/paging.js';
import { Path } from '../ui/text.js';

interface Place {
  order: PlanStep[];
  index: number;
}

function nameOf({ branch, member }: PlanBreak): string {
  return inert(branch ?? `${member}’s detached HEAD`);
}

function Other({ order, index, other }: Place & { other: PlanBreak }): VNode {
  const step = stepOf(order, index, other);
  return (
    <>
      <strong>{nameOf(other)}</strong>
      {step >= 0 && ` (${step + 1})`}
    </>
  );
}

/** The use has to follow the definition, on whichever side it is. */
function Edit({ finding, names }: { finding: FindingStatus; names: [string, string] }): VNode {
  const user = 1 - (finding.actor ?? 0);
  return (
    <p class="step-detail">
      Edit{' '}
      <span class="chip" data-tone="danger">
        <Path path={pathOn(finding, user)} />
      </span>{' '}
      <span class="note">{causeOf(finding, names, inert)}</span>
    </p>
  );
}

function Collision({ verb, ...props }: Place & { other: PlanConflict; verb: string }): VNode {
  const { order, index, other } = props;
  const { paths, findings = [] } = other;
  const { shown, more } = usePage(
    paths.filter((path) => !findings.some((finding) => finding.path === path)),
    2,
    50,
  );
  const names: [string, string] = [nameOf(order[index] as PlanStep), nameOf(other)];
  return (
    <li>
      <span class="note">
        {verb} <Other {...props} />
      </span>
      {shown.map((path) => (
        <span key={path} class="chip">
          <Path path={path} />
        </span>
      ))}
      {more}
      {findings.map((finding) => (
        <Edit key={finding.id} finding={finding} names={names} />
      ))}
    </li>
  );
}

function FailedTrial(props: Place & { other: PlanBreak }): VNode {
  const { other } = props;
  return (
    <li>
      <span class="note">
        Passes alone, and fails with <Other {...props} />
      </span>
      {other.output && (
        <details class="step-detail">
          <summary>Output of the trial</summary>
          <Output
            text={other.output}
            label={`Trial of step ${props.index + 1} with ${nameOf(other)}`}
          />
        </details>
      )}
    </li>
  );
}

export function Obstacles(place: Place): VNode {
  const { breaks = [], conflicts, uncompared = [], tried } = place.order[place.index] as PlanStep;
  const all = [
    ...breaks.map((other) => (
      <FailedTrial key={`trial ${nameOf(other)}`} {...place} other={other} />
    )),
    ...conflicts.map((other) => (
      <Collision key={`over ${nameOf(other)}`} {...place} other={other} verb="Rebase over" />
    )),
    ...uncompared.map((other) => (
      <Collision key={`with ${nameOf(other)}`} {...place} other={other} verb="Not compared with" />
    )),
  ];
  const { shown, more } = usePage(all, 3, 50);
  return (
    <>
      {shown}
      {more && <li>{more}</li>}
      {tried === 'fails-alone' && <li class="note">It fails on its target alone</li>}
      {tried === 'conflicts' && (
        <li class="note">git stops when it is merged after the clean steps</li>
      )}
    </>
  );
}
