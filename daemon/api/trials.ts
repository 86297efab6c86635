/** What a trial needs of the daemon, and what it gives back. The trial itself runs in its caller's process. */

import type { Place, TrialSides } from '../../shared/actions-api.js';
import { names } from '../../shared/detectors/names.js';
import type { Finding } from '../../shared/finding.js';
import type { Params, ResultOf } from '../../shared/local-api.js';
import type { Problem } from '../../shared/status.js';
import { quoted } from '../../shared/text.js';
import type { WorkVersion } from '../../shared/trials.js';
import type { Engine } from '../engine/engine.js';
import { refresh } from '../engine/upkeep.js';
import type { Forecast } from '../model/findings/find.js';
import { checkedOutIn, nameOfPiece, type Piece } from '../model/findings/piece.js';
import { type Order, ordersOf } from '../model/findings/plan.js';
import { differingSides, isFailure, isWithin } from '../model/findings/tried.js';
import { hereAt } from './scopes.js';
import {
  branchesIn,
  commitOfPiece,
  inReach,
  onlyPushed,
  pieceNamed,
  placeOf,
} from './work-commits.js';

function unpushedTarget({ target }: Place): Problem[] {
  const message = `The trial has commits of ${quoted(target.name)} that are only in this clone.`;
  return target.pushed ? [{ message, fix: 'Push them before anything lands there.' }] : [];
}

function isBehindUpstream({ pieces }: Forecast, { upstream, lineage }: Piece): boolean {
  const { commits = [] } = pieces.find(({ key }) => key === upstream)?.lineage ?? {};
  const [newest] = lineage?.commits ?? [];
  return newest === undefined ? commits.length > 0 : commits.indexOf(newest) > 0;
}

function behindUpstream(piece: Piece): Problem {
  const message = `The trial lacks the commits of ${quoted(nameOfPiece(piece))} that are fetched and not pulled.`;
  return { message, fix: 'Pull there, and try it again.' };
}

/** Whether a pass of `sides` would clear a failure. */
function hasFailed({ tried }: Forecast, sides: Piece[]): boolean {
  return tried.some((one) => isFailure(one) && !one.isCurrent && isWithin(one, { pieces: sides }));
}

export async function trialSides(
  engine: Engine,
  params: Params<'trialSides'>,
): ResultOf<'trialSides'> {
  const here = await hereAt(engine, params.cwd);
  const { tree } = here;
  const isAlone = params.with.length === 0;
  await (isAlone ? tree.worktree.refresh() : refresh(engine, here));
  const place = placeOf(engine, tree, await branchesIn(engine, tree));
  engine.publisher.flush();
  const forecast = isAlone
    ? engine.forecaster.findings(tree)
    : await engine.forecaster.settledFindings(tree, { withLocal: true }, { cached: true });
  const others = params.with.filter((typed) => typed !== place.target.name);
  const named = [checkedOutIn(tree), ...others].map((typed) => pieceNamed(engine, forecast, typed));
  const reached = named.map((piece) => inReach(forecast, piece));
  const lacking = named.find((_, at) => !reached[at]);
  const partial = named.filter((piece, at) => reached[at] && reached[at] !== piece);
  const pieces = new Set(reached.filter((piece) => piece !== undefined));
  return {
    ...place,
    sides: await Promise.all(Array.from(pieces, (piece) => commitOfPiece(tree, piece))),
    problems: [
      ...place.problems,
      ...unpushedTarget(place),
      ...partial.map(onlyPushed),
      ...[...pieces].filter((piece) => isBehindUpstream(forecast, piece)).map(behindUpstream),
    ],
    hasFailed: hasFailed(forecast, [...pieces]),
    outOfReach: lacking && {
      message: `${lacking.member}'s work is on their machine alone.`,
      fix: 'Ask them to push it, and fetch.',
    },
  };
}

/** The project's own command outranks the name rules, so what only they hold back is built too. */
function ordersToBuild(forecast: Forecast, isTyped: boolean | undefined): Order[] {
  const standing = (findings: Finding[] = []): Finding[] =>
    findings.filter(({ detector }) => isTyped || detector !== names.name);
  const { findings, repeats, gaps } = forecast;
  const byGit = { ...forecast, findings: standing(findings), repeats: standing(repeats) };
  const gapsOfGit = gaps.filter(({ isOfNames }) => !isOfNames);
  return ordersOf(byGit, gapsOfGit);
}

/** The sets among `steps` that once broke and have changed, which only a pass of their own clears. */
function brokenSetsAmong(steps: Piece[], { tried }: Forecast): Piece[][] {
  return tried
    .filter(({ result, isCurrent }) => result === 'breaks' && !isCurrent)
    .map(({ pieces }) => pieces.filter((piece) => piece !== undefined))
    .filter((set) => set.length < steps.length && set.every((piece) => steps.includes(piece)));
}

export async function planSides(
  engine: Engine,
  { cwd, isTyped }: Params<'planSides'>,
): ResultOf<'planSides'> {
  const here = await hereAt(engine, cwd);
  const { tree } = here;
  await refresh(engine, here);
  const forecast = await engine.forecaster.settledFindings(tree, { all: true, withLocal: true });
  const branches = await branchesIn(engine, tree);
  const targets = ordersToBuild(forecast, isTyped).map(async ({ pieces, clean }) => {
    const steps = pieces.filter((one) => clean.has(one.key) && inReach(forecast, one));
    const whole = steps.filter((one) => inReach(forecast, one) === one);
    const commits = await Promise.all(
      steps.map((piece) => commitOfPiece(tree, inReach(forecast, piece) ?? piece)),
    );
    const place = placeOf(engine, tree, branches, pieces[0]?.target);
    const trialOf = (set: Piece[]): TrialSides => ({
      ...place,
      sides: commits.filter((_, at) => set.includes(steps[at] as Piece)),
      problems: [
        ...place.problems,
        ...unpushedTarget(place),
        ...set.filter((one) => !whole.includes(one)).map(onlyPushed),
      ],
      hasFailed: hasFailed(forecast, set),
    });
    // What teammates have pushed can show a break. Only a pass without it says that a step is built.
    const earlier = [
      ...brokenSetsAmong(steps, forecast),
      ...(whole.length < steps.length ? [steps] : []),
    ];
    return [...earlier.map((set) => ({ ...trialOf(set), isRetry: true })), trialOf(whole)];
  });
  return { targets: (await Promise.all(targets)).flat().filter(({ sides }) => sides.length > 0) };
}

function changedMeanwhile({ branch }: WorkVersion): Problem {
  const message = `${quoted(branch ?? '(detached)')} changed during the trial, which was of its earlier files.`;
  return { message, fix: 'Try it again.' };
}

export async function tried(engine: Engine, { cwd, verdict }: Params<'tried'>): ResultOf<'tried'> {
  const { tree, repository } = await hereAt(engine, cwd);
  const forecast = await engine.forecaster.settledFindings(
    tree,
    { withLocal: verdict.sides.length > 1 },
    { cached: true },
  );
  engine.trials.add(repository.id, { ...verdict, at: engine.clock.now() }, forecast);
  const outdated = differingSides(verdict.sides, forecast.pieces).filter(({ pushed }) => !pushed);
  return { problems: outdated.map(changedMeanwhile) };
}
