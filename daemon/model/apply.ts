import type { Effect } from './effects.js';
import { applyToHolds } from './holds/apply.js';
import type { Model, Outcome } from './model.js';
import { applyToSessions } from './sessions/lifetime.js';
import { applyToTold } from './told/apply.js';

/** The model after `effects` and all that follows from them, and every effect that there was. */
export function apply(model: Model, effects: Effect[]): Required<Outcome<Model>> {
  const all = [...effects];
  let state = model;
  // The list grows as it is walked. Each writer may read all of the model as it was.
  for (const effect of all) {
    const sessions = applyToSessions(state, effect);
    const holds = applyToHolds(state, effect);
    const told = applyToTold(state, effect);
    state = { sessions: sessions.state, holds: holds.state, told: told.state };
    all.push(...[sessions, holds, told].flatMap((outcome) => outcome.effects ?? []));
  }
  return { state, effects: all };
}
