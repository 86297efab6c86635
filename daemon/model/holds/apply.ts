/** The one writer of holds. */

import type { Effect } from '../effects.js';
import { type Model, type Outcome, withEntry } from '../model.js';
import { isManual } from '../sessions/session.js';
import { Draft } from './draft.js';
import type { AllHolds } from './holds.js';
import { decideVanished, loseWorktree } from './leaving.js';
import { applyScan } from './scans.js';
import { applyToolUse, closeEdits, rescan } from './tool-use.js';
import { isShell } from './windows.js';

export function applyToHolds(model: Model, effect: Effect): Outcome<AllHolds> {
  const draft = new Draft(model);
  switch (effect.type) {
    case 'hook':
      applyToolUse(draft, effect);
      break;
    case 'scanned':
      applyScan(draft, effect);
      break;
    case 'edit-denied':
      // It will not happen, so whatever changes the file from now on is someone else's doing.
      closeEdits(draft, effect.hook);
      break;
    case 'edit-came-to-nothing': {
      const { session, root, paths, at } = effect;
      const isFromIt = (path: string): boolean =>
        draft.at(session, root).held.get(path)?.editedAt === at;
      for (const path of paths.filter(isFromIt)) draft.change(session, root).held.delete(path);
      break;
    }
    case 'ended': {
      rescan(draft, draft.closeWindows(effect.session, effect.at, () => true).filter(isShell));
      // A person does not resume: what they edited long ago stays unmerged work.
      const session = model.sessions.get(effect.session);
      if (session && isManual(session)) draft.setPlace(session.id, session.agentSession, undefined);
      break;
    }
    case 'worktree-closed':
      loseWorktree(draft, effect.root, effect.removal);
      break;
    case 'worktree-relocated':
      for (const session of model.holds.keys()) draft.relocate(session, effect.from, effect.to);
      break;
    case 'command-over':
      decideVanished(draft, effect.root, effect.overdueBefore);
      break;
    case 'forgotten':
      return { state: withEntry(model.holds, effect.session, undefined) };
  }
  return draft;
}
