import { isAbsolute } from 'node:path';
import type { Params, Results } from '../../shared/local-api.js';
import type { Engine } from '../engine/engine.js';
import { locate } from '../git/locate.js';
import { treesOf } from '../model/model.js';
import { blindSpotsOf } from '../model/notices/blind-spots.js';
import { needsAttention, renderStatusLine } from '../model/notices/person-lines.js';
import { liveSessions, placeAt } from '../model/sessions/session.js';

/** A status line polls, so this scans nothing, and starts to watch no worktree. */
export async function statusline(
  engine: Pick<Engine, 'view' | 'briefings' | 'workspaces'>,
  { cwd, session: agentSession }: Params<'statusline'>,
): Promise<Results['statusline']> {
  const view = engine.view();
  const live = liveSessions(view.sessions);
  const named = live.find((session) => session.agentSession === agentSession);
  const here = !named && isAbsolute(cwd) && view.treeAt(locate(cwd)?.checkout.root ?? '');
  const trees = named ? treesOf(view, named) : [here || []].flat();
  const sessions = named ? [named] : live.filter((one) => here && placeAt(one, here.root));
  const found = await Promise.all(sessions.map((one) => engine.briefings.unknownTo(view, one)));
  const standing = found
    .flat()
    .filter(({ tree, item }) => trees.includes(tree) && needsAttention(item));
  const items = standing.map(({ item }) => item);
  return { line: renderStatusLine(items, blindSpotsOf(trees, engine.workspaces.problems)) };
}
