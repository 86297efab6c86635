import type { Effect } from './effects.js';
import { applyToHolds } from './holds/apply.js';
import type { Model, Outcome } from './model.js';
import { applyToSessions } from './sessions/lifetime.js';
import { applyToTold } from './told/apply.js';

/** The model after `effects` and all that follows from each, and every effect that there was. */
export function apply(model: Model, effects: Effect[]): Required<Outcome<Model>> {
  const all: Effect[] = [];
  let state = model;
  const step = (effect: Effect): void => {
    all.push(effect);
    // Each writer may read all of the model, as it was before this effect.
    const sessions = applyToSessions(state, effect);
    const holds = applyToHolds(state, effect);
    const told = applyToTold(state, effect);
    state = { sessions: sessions.state, holds: holds.state, told: told.state };
    for (const outcome of [sessions, holds, told]) outcome.effects?.forEach(step);
  };
  effects.forEach(step);
  return { state, effects: all };
}
