import type { Params } from '../../shared/local-api.js';
import type { Report } from '../../shared/report.js';
import { isoTime, TIMING } from '../../shared/timing.js';
import type { Engine } from '../engine/engine.js';
import { problemsOf } from '../engine/problems.js';
import { reportOf } from '../model/history/report.js';
import { openDoor } from '../privacy/reader-door.js';

type Parts = Pick<Engine, 'clock' | 'scopes' | 'upkeep' | 'forecaster' | 'history'>;

export async function report(engine: Parts, params: Params<'report'>): Promise<Report> {
  const { cwd, repository, cached, within = TIMING.reportDefault } = params;
  const scope =
    repository !== undefined || cwd === undefined
      ? engine.scopes.named(params)
      : await engine.scopes.here(cwd);
  const { tree } = scope;
  if (!cached) await engine.upkeep.refresh(scope);
  const forecast =
    tree && (await engine.forecaster.settledFindings(tree, { all: true }, { cached }));
  if (tree && forecast) engine.history.record(tree, forecast);
  const since = engine.clock.now() - Math.min(within, TIMING.historyKept);
  const records = engine.history.records.filter(
    (record) => record.repository === scope.repository.id && record.foundAt >= since,
  );
  const paths = records.flatMap(({ sides }) => sides.map(({ path }) => path));
  const door = await openDoor(tree?.worktree.privacy, paths);
  return {
    ...reportOf(records, door),
    since: isoTime(since),
    problems: await problemsOf(tree, [...engine.scopes.gaps(scope), ...(forecast?.gaps ?? [])]),
  };
}
