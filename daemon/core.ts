/** The daemon's parts. `create-service.ts` builds them and says what follows from what. */
import type { Grader } from './engine/grader.js';
import type { Publisher } from './engine/publisher.js';
import type { Trees } from './engine/trees.js';
import type { Problems } from './platform/problems.js';
import type { Revision } from './platform/waiting.js';
import type { Journal } from './store/journal.js';
import type { Preferences } from './store/preferences.js';
import type { Registry } from './store/registry.js';
import type { Sessions } from './store/session-files.js';
import type { Workspaces } from './team/workspaces.js';

export interface Core {
  readonly preferences: Preferences;
  readonly workspaces: Workspaces;
  readonly registry: Registry;
  readonly trees: Trees;
  readonly sessions: Sessions;
  readonly publisher: Publisher;
  readonly grader: Grader;
  readonly journal: Journal;
  readonly problems: Problems;
  readonly revision: Revision;
}
