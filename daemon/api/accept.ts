import { namesIn } from '../../shared/finding.js';
import type { Params, ResultOf } from '../../shared/local-api.js';
import { doorOf } from '../engine/doors.js';
import type { Engine } from '../engine/engine.js';
import { asJudged, idOfGap, type Severity, severityOf } from '../model/findings/accepted.js';
import { examine } from './check.js';
import { pathIn } from './patterns.js';
import { inWorktree } from './scopes.js';

/** A gap has no degrees, so it never gets worse. */
const OF_A_GAP: Severity = { kind: 'same-file', places: 0, lines: 0 };

export async function accept(engine: Engine, params: Params<'accept'>): ResultOf<'accept'> {
  const here = await inWorktree(engine, params);
  const { root } = here.tree;
  const path = params.path === undefined ? undefined : pathIn(here, params.path);
  const asked = { cwd: root, caller: params.caller, staged: true };
  const { forecast, findings, hidden, gaps } = await examine(engine, asked);
  const severities: Record<string, Severity> = {};
  for (const finding of findings) {
    const names = [finding.path, finding.otherPath, finding.renamedTo];
    const isOnPath = names.some((name) => name !== undefined && name === path);
    if (isOnPath && (finding.accepted || finding.blocking))
      severities[finding.id] = severityOf(finding);
  }
  for (const finding of hidden.filter((one) => namesIn(one).some((name) => name === path))) {
    severities[finding.id] = severityOf(asJudged(finding));
  }
  for (const gap of gaps.filter(({ isPassing }) => !isPassing)) {
    if (path === undefined || gap.paths?.includes(path)) severities[idOfGap(gap)] = OF_A_GAP;
  }
  const repeats = new Map(forecast.findings.map(({ id, repeatIds }) => [id, repeatIds]));
  const idsOf = (id: string): string[] => [id, ...(repeats.get(id) ?? [])];
  const known = engine.acceptances.at(root);
  const chosen = Object.entries(severities).filter(
    ([id]) => !params.undo || idsOf(id).some((one) => one in known),
  );
  const { work } = here.tree.worktree;
  const head = work?.branch === null ? work.lineage?.head : undefined;
  const byId = Object.fromEntries(
    chosen.flatMap(([id, severity]) => idsOf(id).map((one) => [one, { ...severity, head }])),
  );
  if (params.undo) engine.acceptances.remove((at, id) => at === root && id in byId);
  else if (chosen.length > 0) engine.acceptances.add(root, byId);
  return { path: (await doorOf(here.tree, [path])).show(path), count: chosen.length };
}
