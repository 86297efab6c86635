/** The daemon's parts. `create-service.ts` builds them and says what follows from what. */
import type { Grader } from './overlaps/grader.js';
import type { Revision } from './platform/waiting.js';
import type { Publisher } from './publishing/publisher.js';
import type { Registry } from './repositories/registry.js';
import type { Trees } from './repositories/trees.js';
import type { Sessions } from './sessions/store.js';
import type { Journal } from './state/journal.js';
import type { Preferences } from './state/preferences.js';
import type { Problems } from './state/problems.js';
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
