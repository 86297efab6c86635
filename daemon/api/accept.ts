import type { Params, Results } from '../../shared/local-api.js';
import { severityOf } from '../model/findings/accepted.js';
import { check } from './check.js';
import { fileIn } from './patterns.js';

type Parts = Parameters<typeof check>[0];

export async function accept(engine: Parts, params: Params<'accept'>): Promise<Results['accept']> {
  const here = await engine.scopes.inWorktree(params);
  const { root } = here.tree;
  const path = await fileIn(here, params.path);
  const { findings } = await check(engine, { cwd: root, caller: params.caller, staged: true });
  const onPath = findings.filter((finding) => finding.path === path || finding.otherPath === path);
  const concerned = onPath.filter(
    ({ accepted, blocking }) => accepted || (blocking && !params.undo),
  );
  const severities = Object.fromEntries(
    concerned.map((finding) => [finding.id, severityOf(finding)]),
  );
  if (params.undo) engine.acceptances.remove((at, id) => at === root && id in severities);
  else if (concerned.length > 0) engine.acceptances.add(root, severities);
  return { path, count: Object.keys(severities).length };
}
