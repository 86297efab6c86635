import { RuniError } from '../../shared/errors.js';
import type { Mutes, Params } from '../../shared/local-api.js';
import { quoted } from '../../shared/text.js';
import type { Engine } from '../engine/engine.js';
import { sessionNamed } from '../model/sessions/caller.js';
import { patternIn } from './patterns.js';
import type { Here } from './scopes.js';
import { inWorktree } from './scopes.js';

const MOST_MUTES = 200;

/** A session, where one has that id, and otherwise a pattern. */
function resolveTarget(engine: Engine, here: Here, target: string): [keyof Mutes, string] {
  const { workspace, repository, root } = here.tree;
  const listed = workspace.roster
    .inRepository(repository.id)
    .find(({ info }) => info.id === target || info.session === target);
  const session = listed?.info.session ?? sessionNamed(engine.sessions, target)?.id;
  if (session) return ['sessions', session];
  if (engine.preferences.mutes(root).sessions.includes(target)) return ['sessions', target];
  return ['patterns', patternIn(here, target)];
}

export async function mute(engine: Engine, { target, ...where }: Params<'mute'>): Promise<Mutes> {
  const here = await inWorktree(engine, where);
  const mutes = engine.preferences.mutes(here.tree.root);
  if (target === undefined) return mutes;
  const [list, value] = resolveTarget(engine, here, target);
  if (mutes[list].length >= MOST_MUTES) {
    const fix = 'Lift some with: runi unmute';
    throw new RuniError(`A worktree may mute ${MOST_MUTES} ${list}.`, fix);
  }
  return change(engine, here, { ...mutes, [list]: [...new Set([...mutes[list], value])] });
}

export async function unmute(
  engine: Engine,
  { target, ...where }: Params<'unmute'>,
): Promise<Mutes> {
  const here = await inWorktree(engine, where);
  if (target === undefined) return change(engine, here, { patterns: [], sessions: [] });
  const mutes = engine.preferences.mutes(here.tree.root);
  const [list, value] = resolveTarget(engine, here, target);
  if (!mutes[list].includes(value)) {
    const fix = 'See what is with: runi mute';
    throw new RuniError(`${quoted(target)} is not muted in this worktree.`, fix);
  }
  return change(engine, here, { ...mutes, [list]: mutes[list].filter((other) => other !== value) });
}

function change(engine: Engine, { tree }: Here, mutes: Mutes): Mutes {
  engine.preferences.setMutes(tree.root, mutes);
  return mutes;
}
