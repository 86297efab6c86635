import { shortestEnds } from '../../shared/folder-names.js';
import { type Gap, UNFETCHED } from '../../shared/gaps.js';
import type { Params } from '../../shared/local-api.js';
import type { Plan } from '../../shared/plan.js';
import { doorOf, problemsOf } from '../engine/doors.js';
import type { Engine } from '../engine/engine.js';
import { guessedTarget } from '../engine/forecast/target-doubts.js';
import { refresh } from '../engine/upkeep.js';
import { gapsOfPlan, ordersOf } from '../model/findings/plan.js';
import { stepsOf } from '../model/findings/plan-steps.js';
import { pathsOf, readerIn } from '../model/findings/present.js';
import { asNote } from '../model/notices/blind-spots.js';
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
  const trees = engine.trees.ofRepository(tree.repository.id);
  const names = shortestEnds(trees.map(({ root }) => root));
  const folders = new Map(trees.map(({ id }, place) => [id, names[place] as string]));
  const gaps = [...forecast.gaps, ...gapsOfPlan(forecast)];
  // Any step may depend on work that is out of sight, or on what has landed unseen.
  const outOfSight = around.filter((gap) => relay === 'offline' || gap.with?.size !== 0);
  const unseen = [...outOfSight, ...gaps.filter(({ of }) => of === UNFETCHED)];
  const ofAll = unseen.map(({ message, fix }): Gap => ({ message, fix }));
  const orders = ordersOf(forecast, [...ofAll, ...gaps]);
  return {
    base: forecast.integration,
    order: orders.flatMap((order) => stepsOf(forecast, order, { ...reader, folders })),
    exact: orders.every(({ exact }) => exact),
    reading: engine.questions.openIn(tree.repository.id).length || undefined,
    relay,
    problems: await problemsOf(tree, [...around, ...gaps, ...guessedTarget(tree).map(asNote)]),
  };
}
