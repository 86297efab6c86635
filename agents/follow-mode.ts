/** The mode decides which tools have a hook, so a change of mode has to reach agents' settings. */
import { messageOf } from '../shared/errors.js';
import type { HooksUpdate } from '../shared/local-api.js';
import type { Home } from '../shared/node/home.js';
import type { Mode } from '../shared/settings.js';
import { INSTALLERS, installContextOf } from './installers.js';
import { applyChanges } from './settings/apply.js';
import { MovedFolders } from './settings/moved-folders.js';

/** Touches only hooks that Runi has registered, and sets up no agent that was not set up. */
export function followMode(home: Home, mode: Mode): HooksUpdate {
  const update: HooksUpdate = { changed: [], problems: [] };
  const context = installContextOf(home, mode);
  const folders = new MovedFolders(home, (problem) => update.problems.push(problem));
  for (const installer of INSTALLERS) {
    try {
      const changes = folders.planEverywhere(installer, 'updateHooks', context);
      applyChanges(changes);
      if (changes.length > 0) update.changed.push(installer.title);
    } catch (error) {
      update.problems.push({
        message: `${installer.title} keeps the hooks that it had. ${messageOf(error)}`,
        fix: `Correct that, then: runi setup --agent ${installer.name}`,
      });
    }
  }
  return update;
}
