import type { Params } from '../../shared/local-api.js';
import type { Plan } from '../../shared/plan.js';
import type { Engine } from '../engine/engine.js';
import { planOf } from '../model/findings/plan.js';
import { openDoor } from '../privacy/reader-door.js';

type Parts = Pick<Engine, 'scopes' | 'upkeep' | 'forecaster'>;

export async function plan(engine: Parts, params: Params<'plan'>): Promise<Plan> {
  const { cwd, repository, cached } = params;
  const scope =
    repository !== undefined || cwd === undefined
      ? engine.scopes.named(params)
      : await engine.scopes.here(cwd);
  const { tree, workspace } = scope;
  if (!cached) await engine.upkeep.refresh(scope);
  const sight = { relay: workspace.relayState, problems: engine.scopes.problems(scope) };
  if (!tree) return { base: null, order: [], exact: true, ...sight };

  const forecast = await engine.forecaster.settledFindings(tree, {
    all: true,
    withLocal: true,
    fresh: !cached,
  });
  const paths = forecast.findings.flatMap(({ sides }) => sides.map(({ path }) => path));
  const door = await openDoor(tree.worktree.privacy, paths);
  return {
    base: forecast.integration,
    ...planOf(forecast, { member: workspace.identity.member, door }),
    relay: sight.relay,
    problems: [...sight.problems, ...forecast.problems],
  };
}
