import { RuniError } from '../../shared/errors.js';
import type { Mutes, Params } from '../../shared/local-api.js';
import { quoted } from '../../shared/text.js';
import type { Core } from '../core.js';
import { type Here, hereAt } from '../engine/scopes.js';
import { sessionNamed } from '../model/sessions/caller.js';
import { patternIn } from './patterns.js';

const MOST_MUTES = 200;

/** A session, where one has that id, and otherwise a pattern. */
function resolveTarget(core: Core, here: Here, target: string): [keyof Mutes, string] {
  const { workspace, repository, root } = here.tree;
  const listed = workspace.roster
    .inRepository(repository.id)
    .find(({ info }) => info.id === target || info.session === target);
  const session = listed?.info.session ?? sessionNamed(core.sessions, target)?.id;
  if (session) return ['sessions', session];
  if (core.preferences.mutes(root).sessions.includes(target)) return ['sessions', target];
  return ['patterns', patternIn(here, target)];
}

export async function mute(core: Core, { cwd, target }: Params<'mute'>): Promise<Mutes> {
  const here = await hereAt(core, cwd);
  const mutes = core.preferences.mutes(here.tree.root);
  if (target === undefined) return mutes;
  const [list, value] = resolveTarget(core, here, target);
  if (mutes[list].length >= MOST_MUTES) {
    throw new RuniError(
      `A worktree may mute ${MOST_MUTES} ${list}.`,
      'Lift some with: runi unmute',
    );
  }
  return change(core, here, { ...mutes, [list]: [...new Set([...mutes[list], value])] });
}

export async function unmute(core: Core, { cwd, target }: Params<'unmute'>): Promise<Mutes> {
  const here = await hereAt(core, cwd);
  if (target === undefined) return change(core, here, { patterns: [], sessions: [] });
  const mutes = core.preferences.mutes(here.tree.root);
  const [list, value] = resolveTarget(core, here, target);
  if (!mutes[list].includes(value)) {
    throw new RuniError(
      `${quoted(target)} is not muted in this worktree.`,
      'See what is with: runi mute',
    );
  }
  return change(core, here, { ...mutes, [list]: mutes[list].filter((other) => other !== value) });
}

function change(core: Core, { tree }: Here, mutes: Mutes): Mutes {
  core.preferences.setMutes(tree.root, mutes);
  core.revision.bump();
  return mutes;
}
