import type { Plan, PlanConflict, PlanStep } from '../../shared/plan.js';
import { seesEverything } from '../../shared/status-words.js';
import { counted, inert } from '../../shared/text.js';
import { colors } from '../output.js';
import { branchLabel, names, paragraphs, renderProblems, section, table } from './layout.js';

const PATHS_SHOWN = 5;

const SOURCES: Record<PlanStep['source'], string> = {
  session: 'in progress',
  unmerged: 'unmerged',
  pushed: 'pushed',
  integration: '',
};

function describeConflict(action: string, { branch, paths }: PlanConflict): string {
  const more = paths.length > PATHS_SHOWN ? ` and ${paths.length - PATHS_SHOWN} more` : '';
  const files =
    paths.length > 0 ? names(paths.slice(0, PATHS_SHOWN)) + more : 'files that you ignore';
  return `${action} ${branchLabel(branch)}: ${files}`;
}

function stepLines(steps: PlanStep[], first: number): string[] {
  const rows = steps.map(({ branch, member, own, source }, index) => [
    `${first + index}.`,
    colors.bold(branchLabel(branch)),
    inert(member) + (own ? ' (you)' : ''),
    colors.dim(SOURCES[source]),
  ]);
  return table(rows).flatMap((row, index) => {
    const { conflicts = [], uncompared = [] } = steps[index] ?? {};
    const notes = [
      ...conflicts.map((conflict) => describeConflict('rebase over', conflict)),
      ...uncompared.map((conflict) => describeConflict('cannot be compared with', conflict)),
    ];
    return [row, ...notes.map((note) => `    ${note}`)];
  });
}

export function renderPlan(plan: Plan): string[] {
  const clean = plan.order.filter((step) => step.clean);
  const rest = plan.order.filter((step) => !step.clean && !step.unknown);
  const unknown = plan.order.filter((step) => step.unknown);
  const remarks = [
    plan.order.length === 0 && 'No unlanded branch is in sight.',
    !plan.exact &&
      `The search was cut short, so more than ${counted(clean.length, 'step')} may be clean.`,
    !seesEverything(plan) &&
      colors.yellow('Runi cannot see everything, so the plan may be incomplete.'),
  ];
  return paragraphs(
    section(`Free to merge into ${branchLabel(plan.base)}, in this order`, stepLines(clean, 1)),
    section('To rebase first', stepLines(rest, clean.length + 1)),
    section('Not known to be free', stepLines(unknown, clean.length + rest.length + 1)),
    renderProblems(plan.problems),
    remarks.filter((remark) => remark !== false),
  );
}
