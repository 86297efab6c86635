import { type Gap, UNFETCHED } from '../../shared/gaps.js';
import type { Params } from '../../shared/local-api.js';
import type { Plan } from '../../shared/plan.js';
import type { Engine } from '../engine/engine.js';
import { problemsOf } from '../engine/problems.js';
import { planOf } from '../model/findings/plan.js';
import { openDoor } from '../privacy/reader-door.js';

type Parts = Pick<Engine, 'scopes' | 'upkeep' | 'forecaster'>;

export async function plan(engine: Parts, params: Params<'plan'>): Promise<Plan> {
  const { cwd, repository, cached, wait } = params;
  const scope =
    repository !== undefined || cwd === undefined
      ? engine.scopes.named(params)
      : await engine.scopes.here(cwd);
  const { tree, workspace } = scope;
  if (!cached) await engine.upkeep.refresh(scope);
  const relay = workspace.relayState;
  const around = engine.scopes.gaps(scope);
  if (!tree)
    return { base: null, order: [], exact: true, relay, problems: await problemsOf(tree, around) };
  const forecast = await engine.forecaster.settledFindings(
    tree,
    { all: true, withLocal: true },
    { cached, wait },
  );
  const paths = forecast.findings.flatMap(({ sides }) => sides.map(({ path }) => path));
  const door = await openDoor(tree.worktree.privacy, paths);
  // Any step may depend on work that is out of sight, or on what has landed unseen.
  const ofAll = [
    ...around.filter((gap) => relay === 'offline' || gap.with?.size !== 0),
    ...forecast.gaps.filter(({ of }) => of === UNFETCHED),
  ].map(({ message, fix }): Gap => ({ message, fix }));
  return {
    base: forecast.integration,
    ...planOf(forecast, {
      member: workspace.identity.member,
      door,
      gaps: [...ofAll, ...forecast.gaps],
    }),
    reading: engine.forecaster.openQuestions(tree) || undefined,
    relay,
    problems: await problemsOf(tree, [...around, ...forecast.gaps]),
  };
}
