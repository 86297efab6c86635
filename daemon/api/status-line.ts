import type { Params, ResultOf } from '../../shared/local-api.js';
import { doorOf } from '../engine/doors.js';
import type { Engine } from '../engine/engine.js';
import { locate } from '../git/locate.js';
import { pathsOf } from '../model/findings/present.js';
import { treesOf, type View } from '../model/model.js';
import { blindSpotsOf } from '../model/notices/blind-spots.js';
import {
  isUnsettled,
  renderStatusLine,
  type Standing,
  seriousFindings,
  showStanding,
} from '../model/notices/status-line.js';
import { liveSessions } from '../model/sessions/session.js';
import type { Tree } from '../model/tree.js';

function treesAround(view: View, cwd: string): Tree[] {
  const tree = view.treeAt(locate(cwd)?.checkout.root ?? '');
  return tree ? [tree] : [];
}

/** A status line polls, so this scans nothing, and starts to watch no worktree. */
export async function statusline(
  engine: Engine,
  params: Params<'statusline'>,
): ResultOf<'statusline'> {
  const { cwd, session } = params;
  const view = engine.view();
  const named = liveSessions(view.sessions).find(({ agentSession }) => agentSession === session);
  const trees = named ? treesOf(view, named) : treesAround(view, cwd);
  const standing: Standing[][] = [];
  for (const tree of trees) {
    const findings = seriousFindings(view, tree, named?.id);
    const door = await doorOf(tree, findings.flatMap(pathsOf));
    standing.push(showStanding(view, tree, findings, door));
  }
  const blindSpots = blindSpotsOf(view, trees, engine.workspaces.problems);
  const hasUnsettled = trees.some((tree) => isUnsettled(view, tree));
  return { line: renderStatusLine(standing.flat(), blindSpots, hasUnsettled) };
}
