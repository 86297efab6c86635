import type { Params } from '../../shared/local-api.js';
import type { Report } from '../../shared/report.js';
import { isoTime, TIMING } from '../../shared/timing.js';
import { untoldOf } from '../../shared/untold.js';
import { doorOf, problemsOf } from '../engine/doors.js';
import type { Engine } from '../engine/engine.js';
import { refresh } from '../engine/upkeep.js';
import { reportOf } from '../model/history/report.js';
import { gapsIn, recordedForecast, scopeOf } from './scopes.js';

export async function report(engine: Engine, params: Params<'report'>): Promise<Report> {
  const { cached, within = TIMING.reportDefault } = params;
  const scope = await scopeOf(engine, params);
  const { tree } = scope;
  if (!cached) await refresh(engine, scope);
  const forecast = tree && (await recordedForecast(engine, tree, { cached }));
  const since = engine.clock.now() - Math.min(within, TIMING.historyKept);
  const records = engine.history.records.filter(
    (record) => record.repository === scope.repository.id && record.foundAt >= since,
  );
  const paths = records.flatMap(({ sides }) => sides.map(({ path }) => path));
  const door = await doorOf(tree, paths);
  const rows = engine.journal.read().filter((row) => row.repository === scope.repository.id);
  return {
    ...reportOf(records, door),
    since: isoTime(since),
    untold: untoldOf(rows, since, engine.preferences.settings),
    problems: await problemsOf(tree, [...gapsIn(engine, scope), ...(forecast?.gaps ?? [])]),
  };
}
