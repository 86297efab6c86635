/** What the daemon knows of its own sessions. Nothing in it is ever changed in place. */
import type { Mutes } from '../../shared/local-api.js';
import type { Settings } from '../../shared/settings.js';
import type { Effect } from './effects.js';
import type { Accepted } from './findings/accepted.js';
import type { Forecast } from './findings/find.js';
import type { AllHolds } from './holds/holds.js';
import type { Session, Sessions } from './sessions/session.js';
import type { AllTold } from './told/told.js';
import type { Tree } from './tree.js';

/** Each part is by Runi's id of the session, and has one writer. */
export interface Model {
  readonly sessions: Sessions;
  readonly holds: AllHolds;
  readonly told: AllTold;
}

export interface Outcome<State> {
  state: State;
  effects?: Effect[];
}

/** The model and its surroundings at one moment, for a question to be answered from. */
export interface View extends Model {
  readonly now: number;
  readonly settings: Settings;
  /** Those of a worktree, as far as git has answered. */
  findingsIn(tree: Tree): Forecast;
  treeAt(root: string): Tree | undefined;
  mutesAt(root: string): Mutes;
  acceptedAt(root: string): Accepted;
}

export function treesOf(view: View, session: Session): Tree[] {
  return session.places.flatMap(({ root }) => view.treeAt(root) ?? []);
}

type ById<Value> = ReadonlyMap<string, Value>;

export function withEntry<Value>(map: ById<Value>, key: string, value?: Value): ById<Value> {
  if (map.get(key) === value) return map;
  const changed = new Map(map);
  if (value === undefined) changed.delete(key);
  else changed.set(key, value);
  return changed;
}

/** The same map where `change` gives every value back. */
export function withEach<Value>(map: ById<Value>, change: (value: Value) => Value): ById<Value> {
  let changed = map;
  for (const [key, value] of map) changed = withEntry(changed, key, change(value));
  return changed;
}
