import type { PlanConflict, PlanStep } from '../../../shared/plan.js';
import { inert } from '../../../shared/text.js';

/** Two steps that collide, by their places in the order. */
export interface Arc {
  earlier: number;
  later: number;
  /** False where they share files whose lines Runi cannot compare. */
  certain: boolean;
}

/** The earlier step that is meant, or -1 for the integration branch. */
export function stepOf(order: PlanStep[], later: number, { member, branch }: PlanConflict): number {
  return order.findIndex(
    (step, index) => index < later && step.member === member && step.branch === branch,
  );
}

export function arcsOf(order: PlanStep[]): Arc[] {
  return order.flatMap(({ conflicts, uncompared = [] }, later) =>
    [...conflicts, ...uncompared]
      .map((other) => ({
        earlier: stepOf(order, later, other),
        later,
        certain: conflicts.includes(other),
      }))
      .filter(({ earlier }) => earlier >= 0),
  );
}

export function touches({ earlier, later }: Arc, step: number): boolean {
  return earlier === step || later === step;
}

const STEPS_NAMED = 2;

/** "fix-login (3), search (7) and 4 more". */
export function nameSteps(order: PlanStep[], steps: number[]): string {
  const named = steps
    .slice(0, STEPS_NAMED)
    .map((step) => `${inert(order[step]?.branch ?? 'a detached HEAD')} (${step + 1})`)
    .join(', ');
  return steps.length > STEPS_NAMED ? `${named} and ${steps.length - STEPS_NAMED} more` : named;
}
