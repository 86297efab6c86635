import { basename } from 'node:path';
import { groupBy } from '../../shared/collections.js';
import type { Params, Results } from '../../shared/local-api.js';
import type { Core } from '../core.js';
import type { JournalRow } from '../store/journal.js';

const DEFAULT_ROWS = 200;

/** The rows whose path a rule has hidden since, or may have, in a worktree that is gone. */
async function hiddenSince(core: Core, rows: JournalRow[]): Promise<Set<JournalRow>> {
  const hidden = new Set<JournalRow>();
  for (const [root, inTree] of groupBy(rows, (row) => row.root)) {
    const privacy = core.trees.get(root ?? '')?.worktree.privacy;
    const paths = await privacy?.hidden(inTree.flatMap(({ path }) => path ?? []));
    for (const row of inTree) if (row.path && (paths?.has(row.path) ?? true)) hidden.add(row);
  }
  return hidden;
}

export async function log(core: Core, { session, limit }: Params<'log'>): Promise<Results['log']> {
  const [id] = session?.split('.') ?? [];
  const rows = core.journal
    .read()
    .filter((row) => session === undefined || row.session === id || row.agentSession === session)
    .slice(-(limit ?? DEFAULT_ROWS));
  const hidden = await hiddenSince(core, rows);
  return {
    rows: rows.map((row) => {
      const { agentSession: _agentSession, root, path, ...rest } = row;
      const shown = { ...rest, worktree: root && basename(root) };
      return hidden.has(row) ? shown : { ...shown, path };
    }),
  };
}
