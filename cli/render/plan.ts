import type { NonEmpty } from '../../shared/collections.js';
import { groupBy } from '../../shared/collections.js';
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
  const rows = steps.map(({ branch, member, own, source, needsSync }, index) => [
    `${first + index}.`,
    colors.bold(branchLabel(branch)),
    inert(member) + (own ? ' (you)' : ''),
    colors.dim(SOURCES[source] + (needsSync ? ', needs a sync for a routine conflict' : '')),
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

/** `steps` have one target. */
function renderOrder(steps: NonEmpty<PlanStep>): string[] {
  const target = branchLabel(steps[0].target);
  const headingOf = ({ bot, clean, unknown }: PlanStep): string => {
    if (bot) return `Bots' branches for ${target}, last`;
    if (clean) return `Free to merge into ${target}, in this order`;
    return unknown ? `Not known to be free for ${target}` : `To rebase first, for ${target}`;
  };
  const sections = [...groupBy(steps, headingOf)];
  const listed = sections.flatMap(([, some]) => some);
  return paragraphs(
    ...sections.map(([heading, some]) =>
      section(heading, stepLines(some, listed.indexOf(some[0]) + 1)),
    ),
  );
}

export function renderPlan(plan: Plan): string[] {
  const clean = plan.order.filter((step) => step.clean);
  const remarks = [
    plan.order.length === 0 && 'No unlanded branch is in sight.',
    !plan.exact &&
      `The search was cut short, so more than ${counted(clean.length, 'step')} may be clean.`,
    !seesEverything(plan) &&
      colors.yellow('Runi cannot see everything, so the plan may be incomplete.'),
  ];
  return paragraphs(
    ...Array.from(groupBy(plan.order, ({ target }) => target).values(), renderOrder),
    renderProblems(plan.problems),
    remarks.filter((remark) => remark !== false),
  );
}
