/** What keeps a step from being clean. */
import type { VNode } from 'preact';
import { whatToChange } from '../../../shared/finding-words.js';
import {
  actionOn,
  type OtherStep,
  type PlanBreak,
  type PlanConflict,
  type PlanStep,
} from '../../../shared/plan.js';
import type { FindingStatus } from '../../../shared/status.js';
import { capitalised, inert } from '../../../shared/text.js';
import { nameOf } from '../rules/plan.js';
import { Output } from '../ui/output.js';
import { usePage } from '../ui/paging.js';
import { Path } from '../ui/text.js';

function Other({ other }: { other: OtherStep }): VNode {
  return (
    <>
      <strong>{nameOf(other)}</strong>
      {other.step !== undefined && ` (step ${other.step + 1})`}
    </>
  );
}

function Edit({ finding, names }: { finding: FindingStatus; names: [string, string] }): VNode {
  return (
    <p class="step-detail note">
      <strong>To change:</strong> {whatToChange(finding, names, inert)}
    </p>
  );
}

interface CollisionProps {
  step: PlanStep;
  other: PlanConflict;
  verb: string;
}

function Collision({ step, other, verb }: CollisionProps): VNode {
  const { paths, findings = [] } = other;
  const { shown, more } = usePage(
    paths.filter((path) => !findings.some((finding) => finding.path === path)),
    2,
    50,
  );
  const names: [string, string] = [nameOf(step), nameOf(other)];
  return (
    <li>
      <span class="note">
        {verb} <Other other={other} />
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

function TrialOutput({ text, label }: { text: string | undefined; label: string }): VNode | null {
  if (!text) return null;
  return (
    <details class="step-detail">
      <summary>Output of the trial</summary>
      <Output text={text} label={label} />
    </details>
  );
}

function FailedTrial({ step, other }: { step: PlanStep; other: PlanBreak }): VNode {
  return (
    <li>
      <span class="note">
        Passes alone, and fails with <Other other={other} />
      </span>
      <TrialOutput text={other.output} label={`Trial of ${nameOf(step)} with ${nameOf(other)}`} />
    </li>
  );
}

export function Obstacles({ step }: { step: PlanStep }): VNode {
  const { breaks = [], conflicts, uncompared = [], tried, output } = step;
  const all = [
    ...breaks.map((other, at) => <FailedTrial key={`trial ${at}`} step={step} other={other} />),
    ...conflicts.map((other, at) => (
      <Collision key={`over ${at}`} step={step} other={other} verb={capitalised(actionOn(other))} />
    )),
    ...uncompared.map((other, at) => (
      <Collision key={`with ${at}`} step={step} other={other} verb="Not compared with" />
    )),
  ];
  const { shown, more } = usePage(all, 3, 50);
  return (
    <>
      {shown}
      {more && <li>{more}</li>}
      {tried === 'fails-alone' && (
        <li>
          <span class="note">It fails on its target alone</span>
          <TrialOutput text={output} label={`Trial of ${nameOf(step)} alone`} />
        </li>
      )}
      {tried === 'conflicts' && (
        <li class="note">git stops when it is merged after the clean steps</li>
      )}
    </>
  );
}
