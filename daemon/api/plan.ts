import { type Gap, UNFETCHED } from '../../shared/gaps.js';
import type { Params } from '../../shared/local-api.js';
import type { Plan } from '../../shared/plan.js';
import { doorOf, problemsOf } from '../engine/doors.js';
import type { Engine } from '../engine/engine.js';
import { refresh } from '../engine/upkeep.js';
import { ordersOf } from '../model/findings/plan.js';
import { stepsOf } from '../model/findings/plan-steps.js';
import { pathsOf, readerIn } from '../model/findings/present.js';
import { gapsIn, scopeOf } from './scopes.js';

export async function plan(engine: Engine, params: Params<'plan'>): Promise<Plan> {
  const scope = await scopeOf(engine, params);
  const { tree, workspace } = scope;
  if (!params.cached) await refresh(engine, scope);
  const relay = workspace.relayState;
  const around = gapsIn(engine, scope);
  if (!tree)
    return { base: null, order: [], exact: true, relay, problems: await problemsOf(tree, around) };
  const reach = { all: true, withLocal: true };
  const forecast = await engine.forecaster.settledFindings(tree, reach, params);
  const door = await doorOf(tree, forecast.findings.flatMap(pathsOf));
  const reader = readerIn(engine.view(), tree, door);
  // Any step may depend on work that is out of sight, or on what has landed unseen.
  const ofAll = [
    ...around.filter((gap) => relay === 'offline' || gap.with?.size !== 0),
    ...forecast.gaps.filter(({ of }) => of === UNFETCHED),
  ].map(({ message, fix }): Gap => ({ message, fix }));
  const orders = ordersOf(forecast, [...ofAll, ...forecast.gaps]);
  return {
    base: forecast.integration,
    order: orders.flatMap((order) => stepsOf(forecast, order, reader)),
    exact: orders.every(({ exact }) => exact),
    reading: engine.questions.openIn(tree.repository.id).length || undefined,
    relay,
    problems: await problemsOf(tree, [...around, ...forecast.gaps]),
  };
}
