import type { PlanBreak, PlanStep } from '../../../shared/plan.js';
import { inert } from '../../../shared/text.js';

/** Two steps that collide, by their places in the order. */
export interface Arc {
  earlier: number;
  later: number;
  /** False where they share files whose lines Runi cannot compare. */
  certain: boolean;
}

/** The earlier step that is meant, or -1 for the integration branch. */
export function stepOf(order: PlanStep[], later: number, { member, branch }: PlanBreak): number {
  return order.findIndex(
    (step, index) => index < later && step.member === member && step.branch === branch,
  );
}

export function arcsOf(order: PlanStep[]): Arc[] {
  return order.flatMap(({ conflicts, breaks = [], uncompared = [] }, later) =>
    [...conflicts, ...breaks, ...uncompared]
      .map((other) => ({
        earlier: stepOf(order, later, other),
        later,
        certain: !uncompared.some((one) => one === other),
      }))
      .filter(({ earlier }) => earlier >= 0),
  );
}

/** How many steps lie beneath it in its stack. */
export function depthOf(order: PlanStep[], index: number): number {
  const lower = order[index]?.stackedOn;
  const below = order.findLastIndex((step, at) => at < index && step.branch === lower);
  return below < 0 ? 0 : depthOf(order, below) + 1;
}

/** Stays the same while steps change places. Detached heads have only their order to differ by. */
export function keysOf(order: PlanStep[]): string[] {
  const names = order.map(({ member, branch }) => JSON.stringify([member, branch]));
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

/** "fix-login (3), search (7) and 4 more". */
export function nameSteps(order: PlanStep[], steps: number[]): string {
  const named = steps
    .slice(0, STEPS_NAMED)
    .map((step) => `${inert(order[step]?.branch ?? 'a detached HEAD')} (${step + 1})`)
    .join(', ');
  return steps.length > STEPS_NAMED ? `${named} and ${steps.length - STEPS_NAMED} more` : named;
}
