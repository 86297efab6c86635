import { groupBy, type NonEmpty } from '../../shared/collections.js';
import { whatToChange } from '../../shared/finding-words.js';
import {
  actionOn,
  needsRebase,
  type Plan,
  type PlanConflict,
  type PlanStep,
  type StepName,
  syncMarkOf,
} from '../../shared/plan.js';
import { BUILT, NOT_BUILT, seesEverything } from '../../shared/status-words.js';
import { counted, firstFew, inert } from '../../shared/text.js';
import { colors } from '../output.js';
import {
  barred,
  branchLabel,
  indent,
  names,
  paragraphs,
  pathLabel,
  renderProblems,
  section,
  table,
} from './layout.js';

const PATHS_SHOWN = 5;
const OUTPUT_SHOWN = 10;

const SOURCES: Record<PlanStep['source'], string> = {
  session: 'in progress',
  unmerged: 'unmerged',
  pushed: 'pushed',
  integration: '',
};

function stepLabel({ branch, worktree }: StepName): string {
  return branchLabel(branch) + (worktree ? ` in ${inert(worktree)}` : '');
}

function outputLines(output = ''): string[] {
  return indent(barred(output).slice(-OUTPUT_SHOWN));
}

function describeConflict(action: string, { paths, ...other }: PlanConflict): string {
  const more = paths.length > PATHS_SHOWN ? ` and ${paths.length - PATHS_SHOWN} more` : '';
  const files =
    paths.length > 0 ? names(paths.slice(0, PATHS_SHOWN)) + more : 'files that you ignore';
  return `${action} ${stepLabel(other)}: ${files}`;
}

function basisOf({ tried, passedWith, needsSync }: PlanStep): string {
  if (tried !== 'passes') return needsSync ? `and then ${NOT_BUILT}` : NOT_BUILT;
  return passedWith ? `${BUILT} together with ${firstFew(passedWith, stepLabel)}` : BUILT;
}

function marksOfStep(step: PlanStep): string {
  const { source, stackedOn, clean } = step;
  const marks = [
    SOURCES[source],
    stackedOn !== undefined && `on top of ${branchLabel(stackedOn)}`,
    syncMarkOf(step),
    clean && basisOf(step),
  ];
  return marks.filter(Boolean).join(', ');
}

function notesOn(step: PlanStep): string[] {
  const { conflicts, uncompared = [], breaks = [], tried, clean, output } = step;
  const causesIn = ({ findings = [], ...other }: PlanConflict): string[] =>
    findings.map((finding) =>
      whatToChange(finding, [stepLabel(step), stepLabel(other)], pathLabel),
    );
  const isMoved =
    !clean && conflicts.length === 0 && (tried === 'fails-alone' || tried === 'conflicts');
  return [
    ...conflicts.flatMap((conflict) => [
      describeConflict(actionOn(conflict), conflict),
      ...indent(causesIn(conflict)),
    ]),
    ...uncompared.map((conflict) => describeConflict('cannot be compared with', conflict)),
    ...breaks.flatMap((other) => [
      `breaks with ${stepLabel(other)}: each passes alone, and a trial of the merge fails`,
      ...outputLines(other.output),
    ]),
    ...(isMoved
      ? [
          tried === 'conflicts'
            ? 'git stops when it is merged after the clean steps'
            : 'fails alone',
          ...outputLines(output),
        ]
      : []),
  ];
}

function stepLines(steps: PlanStep[], first: number): string[] {
  const rows = steps.map((step, index) => [
    `${first + index}.`,
    colors.bold(stepLabel(step)),
    inert(step.member) + (step.own ? ' (you)' : ''),
    colors.dim(marksOfStep(step)),
  ]);
  return table(rows).flatMap((row, index) => {
    const notes = notesOn(steps[index] as PlanStep);
    return [row, ...notes.map((note) => `    ${note}`)];
  });
}

/** `steps` have one target. */
function renderOrder(steps: NonEmpty<PlanStep>): string[] {
  const target = branchLabel(steps[0].target);
  const headingOf = (step: PlanStep): string => {
    const { bot, clean, unknown, uncompared } = step;
    if (bot) return `Bots' branches for ${target}, last`;
    if (clean) return `Free to merge into ${target}, in this order`;
    if (unknown) return `Not known to be free for ${target}`;
    return `To ${needsRebase(step) || uncompared ? 'rebase' : 'mend'} first, for ${target}`;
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
    plan.builds !== undefined && `The command ran ${counted(plan.builds, 'time')}.`,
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
