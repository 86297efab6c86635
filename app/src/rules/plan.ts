import type { PlanStep, StepName } from '../../../shared/plan.js';
import { inert } from '../../../shared/text.js';

/** Two steps that collide, by their places in the order. */
export interface Arc {
  earlier: number;
  later: number;
  /** False where they share files whose lines Runi cannot compare. */
  certain: boolean;
}

export function arcsOf(order: PlanStep[]): Arc[] {
  return order.flatMap(({ conflicts, breaks = [], uncompared = [] }, later) =>
    [...conflicts, ...breaks, ...uncompared]
      .map((other) => ({
        earlier: other.step ?? -1,
        later,
        certain: !uncompared.some((one) => one === other),
      }))
      .filter(({ earlier }) => earlier >= 0),
  );
}

/** How many steps of its stack are directly above it in the list, from which its elbow can hang. */
export function depthOf(order: PlanStep[], index: number): number {
  return order[index]?.stackedOnStep === index - 1 ? depthOf(order, index - 1) + 1 : 0;
}

/** Stays the same while steps change places. Namesakes have only their order to differ by. */
export function keysOf(order: PlanStep[]): string[] {
  const names = order.map(({ member, branch, worktree }) =>
    JSON.stringify([member, branch, worktree]),
  );
  return names.map(
    (name, index) => name + names.slice(0, index).filter((one) => one === name).length,
  );
}

/** Whether rebasing would not be enough: the merge needs an edit. */
export function breaksBuild({ breaks, conflicts }: PlanStep): boolean {
  return breaks !== undefined || conflicts.some(({ findings }) => findings);
}

export function touches({ earlier, later }: Arc, step: number): boolean {
  return earlier === step || later === step;
}

const STEPS_NAMED = 2;

export function nameOf({ branch, member, worktree }: StepName): string {
  return inert(branch ?? (worktree ? `detached HEAD in ${worktree}` : `${member}’s detached HEAD`));
}

/** "fix-login (step 3), search (step 7) and 4 more". */
export function nameSteps(order: PlanStep[], steps: number[]): string {
  const named = steps
    .slice(0, STEPS_NAMED)
    .map((step) => `${nameOf(order[step] as PlanStep)} (step ${step + 1})`)
    .join(', ');
  return steps.length > STEPS_NAMED ? `${named} and ${steps.length - STEPS_NAMED} more` : named;
}
