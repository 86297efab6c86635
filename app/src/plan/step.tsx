import type { VNode } from 'preact';
import type { PlanConflict, PlanStep } from '../../../shared/plan.js';
import { inert } from '../../../shared/text.js';
import { nameSteps, stepOf } from '../rules/plan.js';
import type { Tone } from '../rules/severity.js';
import { usePage } from '../ui/paging.js';
import { Branch, Path } from '../ui/text.js';

interface StepProps {
  order: PlanStep[];
  index: number;
  /** The later steps that must be rebased over it. */
  followers: number[];
  chosen: boolean;
  /** It collides with the chosen step. */
  near: boolean;
  onChoose: () => void;
}

function Collision(props: { other: PlanConflict; step: number; certain: boolean }): VNode {
  const { other, step, certain } = props;
  const { shown, more } = usePage(other.paths, 2, 50);
  return (
    <li>
      <span class="note">
        {certain ? 'Rebase over' : 'Not compared with'}{' '}
        <strong>{inert(other.branch ?? `${other.member}’s detached HEAD`)}</strong>
        {step >= 0 && ` (${step + 1})`}
      </span>
      {shown.map((path) => (
        <span key={path} class="chip">
          <Path path={path} />
        </span>
      ))}
      {more}
    </li>
  );
}

function verdictOn({ clean, conflicts, uncompared }: PlanStep): { tone: Tone; label: string } {
  if (conflicts.length > 0) return { tone: 'danger', label: 'Rebase' };
  if (!clean || uncompared?.length) return { tone: 'warning', label: 'Unsure' };
  return { tone: 'good', label: 'Clean' };
}

export function Step({ order, index, followers, chosen, near, onChoose }: StepProps): VNode {
  const step = order[index] as PlanStep;
  const { shown, more } = usePage([...step.conflicts, ...(step.uncompared ?? [])], 3, 50);
  const { tone, label } = verdictOn(step);
  return (
    <li class={chosen || near ? 'row step near' : 'row step'} data-tone={tone} tabIndex={-1}>
      <button type="button" class="step-name" aria-pressed={chosen} onClick={onChoose}>
        <span class="step-number">{index + 1}</span>
        <span class="step-title">
          <Branch name={step.branch} />
          <span class="note">
            {step.own ? 'you' : inert(step.member)} ·{' '}
            {step.source === 'session' ? 'live' : step.source}
            {step.bot && ' · bot'}
            {step.needsSync && ' · needs a sync'}
          </span>
        </span>
      </button>
      <span class="badge">{label}</span>
      {shown.length + followers.length > 0 && (
        <ul class="step-collisions">
          {shown.map((other, place) => (
            <Collision
              key={place}
              other={other}
              step={stepOf(order, index, other)}
              certain={place < step.conflicts.length}
            />
          ))}
          {more && <li>{more}</li>}
          {followers.length > 0 && (
            <li class="note">Collides with {nameSteps(order, followers)}</li>
          )}
        </ul>
      )}
    </li>
  );
}
