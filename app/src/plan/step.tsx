import type { VNode } from 'preact';
import { needsRebase, type PlanStep, syncMarkOf } from '../../../shared/plan.js';
import { inert } from '../../../shared/text.js';
import { breaksBuild, depthOf, nameSteps } from '../rules/plan.js';
import type { Tone } from '../rules/severity.js';
import { Age, Branch } from '../ui/text.js';
import { Obstacles } from './obstacles.js';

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

/** A pip for each. Paths alone earn none. */
const EVIDENCE: PlanStep['restsOn'][] = ['lines', 'names', 'trial'];

const RESTS_ON: Record<PlanStep['restsOn'], string> = {
  paths: 'Paths only',
  lines: 'Lines',
  names: 'Lines and names',
  trial: 'A trial',
};

function verdictOn(step: PlanStep): { tone: Tone; label: string } {
  const { clean, conflicts, uncompared, tried, passedWith } = step;
  if (breaksBuild(step)) return { tone: 'danger', label: 'Breaks' };
  if (needsRebase(step) || tried === 'conflicts') return { tone: 'danger', label: 'Rebase' };
  if (conflicts.length > 0) return { tone: 'danger', label: 'Edit' };
  if (tried === 'fails-alone') return { tone: 'danger', label: 'Fails' };
  if (!clean || uncompared?.length) return { tone: 'warning', label: 'Unsure' };
  return { tone: 'good', label: tried === 'passes' && !passedWith ? 'Passes' : 'Clean' };
}

/** What the verdict rests on, and how old that is. */
function Evidence({ step: { restsOn, triedAt, changedAt } }: { step: PlanStep }): VNode {
  return (
    <p class="step-evidence note">
      <span class="pips" aria-hidden="true">
        {EVIDENCE.map((kind, rank) => (
          <span key={kind} data-on={rank <= EVIDENCE.indexOf(restsOn) || undefined} />
        ))}
      </span>
      <span>
        {RESTS_ON[restsOn]}, {!triedAt && 'changed '}
        <Age time={triedAt ?? changedAt} />
      </span>
    </p>
  );
}

export function Step({ order, index, followers, chosen, near, onChoose }: StepProps): VNode {
  const step = order[index] as PlanStep;
  const { tone, label } = verdictOn(step);
  const depth = depthOf(order, index);
  const syncMark = syncMarkOf(step);
  const passedWith = step.passedWith?.flatMap((other) => other.step ?? []);
  return (
    <li class={chosen || near ? 'row step near' : 'row step'} data-tone={tone} tabIndex={-1}>
      <button type="button" class="step-name" aria-pressed={chosen} onClick={onChoose}>
        <span class="step-number">{index + 1}</span>
        <span
          class={depth > 0 ? 'step-title stacked' : 'step-title'}
          style={{ '--depth': String(depth) }}
        >
          <Branch name={step.branch} />
          <span class="note">
            {step.own ? 'you' : inert(step.member)} ·{' '}
            {step.source === 'session' ? 'live' : step.source}
            {step.stackedOnStep !== undefined &&
              ` · on top of ${nameSteps(order, [step.stackedOnStep])}`}
            {step.worktree && ` · in ${inert(step.worktree)}`}
            {syncMark && ` · ${syncMark}`}
            {step.bot && ' · bot'}
          </span>
        </span>
      </button>
      <span class="badge">{label}</span>
      <ul class="step-collisions">
        <Obstacles step={step} />
        {passedWith && <li class="note">Passed together with {nameSteps(order, passedWith)}</li>}
        {followers.length > 0 && (
          <li class="note">Lands first, so {nameSteps(order, followers)} must adapt</li>
        )}
      </ul>
      <Evidence step={step} />
    </li>
  );
}
