/** One trial of some sides, from the commands' consent to the verdict that the daemon keeps. */

import type { TrialSides, WorkCommit } from '../../shared/actions-api.js';
import { problemOf, RuniError } from '../../shared/errors.js';
import { shortHash } from '../../shared/node/ids.js';
import type { Problem } from '../../shared/status.js';
import { quoted } from '../../shared/text.js';
import type { TrialAnswer, Verdict } from '../../shared/trials.js';
import type { Context } from '../context.js';
import { gitIn, gitLines, gitText, requireMergeTree, withAlternates } from '../git.js';
import { blame } from './blame.js';
import { Builder, Stopped } from './builder.js';
import { requireCommittedSubmodules } from './checkout.js';
import { Undecided } from './command.js';
import { commandsFor, ranElsewhere } from './commands.js';
import { problemsOfEnvironment } from './environment.js';
import { inTrialTree } from './trial-tree.js';

/** A shell's exit code for a program that it cannot find. */
const NOT_FOUND = 127;

export interface TrialOptions {
  /** In place of the policy's. */
  run?: string | undefined;
  again?: boolean | undefined;
}

export interface Judged extends Omit<TrialAnswer, 'with' | 'against' | 'between'> {
  /** All that pass, or those to blame. None is the target. */
  sides: WorkCommit[];
  builds: number;
  /** For `fails-alone`, where the merge has printed something else. */
  mergeLog?: string | undefined;
  /** Absent for `unknown`. */
  verdict?: Verdict;
}

/** A worktree can have a stranger's branch checked out, or the local target have it merged. */
export async function requireOwnCode(
  { env }: Context,
  { root, target }: Pick<TrialSides, 'root' | 'target'>,
  side: WorkCommit,
): Promise<void> {
  const git = gitIn(root, env);
  const self = /<(.*)>/.exec(
    await gitText(git, ['var', 'GIT_AUTHOR_IDENT'], { answers: [128] }),
  )?.[1];
  const commits = [side.head, target.commit, `^${target.pushed ?? target.commit}`];
  const range = ['rev-list', '--no-commit-header', '--format=%ae', ...commits];
  const authors = side.isOwn
    ? await gitLines(git, range, { env: withAlternates([side.objects]) })
    : [];
  if (side.isOwn && authors.every((author) => author === self)) return;
  const message = `The merge of ${quoted(side.name)} has someone else's code, which runs only on a person's own word.`;
  throw new RuniError(
    message,
    'Your user can run runi try in a terminal, and name it after --with.',
  );
}

async function judgeWith(
  builder: Builder,
  all: WorkCommit[],
  isHindered: boolean,
): Promise<Omit<Judged, 'builds' | 'cached' | 'problems'>> {
  try {
    let blamed = await blame(all, builder);
    if (blamed.result === 'breaks' && builder.doubtEarlierPasses())
      blamed = await blame(all, builder);
    const { result, sides } = blamed;
    const [alone] = result === 'fails-alone' ? sides : [];
    const { output, log, failures, code } = await (alone
      ? builder.resultAlone(alone)
      : builder.resultOf(sides));
    if (result === 'passes') return { result, sides, log, flaky: failures ? true : undefined };
    if (result === 'breaks') return { result, sides, output, log };
    if (!alone && (isHindered || code === NOT_FOUND)) {
      const cause = new Undecided(
        'The command fails on the target too, and seems to lack something here.',
        'See its output.',
      );
      throw Object.assign(cause, { output, log });
    }
    const merge = await builder.resultOf(alone ? sides : all);
    return {
      result,
      sides,
      output,
      log,
      mergeLog: merge.output === output ? undefined : merge.log,
    };
  } catch (error) {
    if (!(error instanceof Stopped)) throw error;
    return { result: 'conflicts', sides: [error.side], files: error.files };
  }
}

/** Whatever keeps it from a verdict gives `unknown`, with the cause. */
export async function judge(
  context: Context,
  start: TrialSides,
  options: TrialOptions,
): Promise<Judged> {
  const { sides, target, outOfReach } = start;
  const problems: Problem[] = [...start.problems];
  let builder: Builder | undefined;
  const counts = (): Pick<Judged, 'builds' | 'problems'> => ({
    builds: builder?.runs ?? 0,
    problems,
  });
  try {
    if (outOfReach) throw new RuniError(outOfReach.message, outOfReach.fix);
    const commands = commandsFor(context.home, start, options.run);
    const lacking = [
      ...commands.problems,
      ...(commands.setup ? [] : problemsOfEnvironment(context.env, start.worktrees)),
    ];
    problems.push(
      ...lacking,
      ...(options.run ? ranElsewhere(start.root, context.cwd, options.run) : []),
    );
    const roots = sides.flatMap(({ root }) => root ?? []);
    const checks = Promise.all([
      requireMergeTree(gitIn(start.root, context.env)),
      ...roots.map((root) => requireCommittedSubmodules(root, context.env)),
    ]);
    // Their failure is met below, after the folder is ready.
    checks.catch(() => {});
    const judged = await inTrialTree(context, start, sides, async (tree) => {
      await checks;
      builder = new Builder(context, target, tree, {
        ...commands,
        again: options.again,
        hasFailed: start.hasFailed,
      });
      return judgeWith(builder, sides, lacking.length > 0);
    });

    const { result, output } = judged;
    const verdict = {
      result,
      output,
      sides: judged.sides,
      target: target.commit,
      command: shortHash(commands.run),
      isTyped: commands.run !== start.policy.try?.run,
    } as Verdict;
    return { ...judged, ...counts(), cached: result !== 'conflicts' && !builder?.runs, verdict };
  } catch (error) {
    context.signal?.throwIfAborted();
    const { output, log } =
      error instanceof Undecided ? error : { output: undefined, log: undefined };
    problems.push(problemOf(error));
    return { result: 'unknown', sides: [], cached: false, output, log, ...counts() };
  }
}
