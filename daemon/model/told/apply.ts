/** The one writer of what sessions were told. */

import type { AgentEvent } from '../../../agents/events.js';
import { mapValues } from '../../../shared/collections.js';
import type { Effect } from '../effects.js';
import { type Model, type Outcome, withEach, withEntry } from '../model.js';
import { afterMove, type Move } from '../tree.js';
import {
  type AllTold,
  type Heard,
  type Pending,
  STOP_CHECKED,
  type Told,
  type ToldOverlap,
  toldTo,
} from './told.js';

const MOST_PENDING = 20;
const MOST_NOTED = 10_000;
const MOST_GUARDED = 1_000;
const MOST_UNHEARD = 3;

export function applyToTold({ told: all }: Model, effect: Effect): Outcome<AllTold> {
  if (effect.type === 'worktree-closed') {
    const isThere = ({ root }: ToldOverlap): boolean => root === effect.root;
    return { state: withEach(all, (told) => withoutOverlaps(told, isThere)) };
  }
  if (effect.type === 'worktree-moved') {
    // Their holders are only out of sight, which clears nothing.
    const { tree } = effect;
    const isUnknown = ({ root, machine }: ToldOverlap): boolean =>
      root === tree.root && machine !== '' && !tree.workspace.replica.whereabouts(machine);
    return { state: withEach(all, (told) => withoutOverlaps(told, isUnknown)) };
  }
  if (effect.type === 'worktree-relocated') {
    return { state: withEach(all, (told) => relocated(told, effect)) };
  }
  if (!('session' in effect)) return { state: all };
  const told = toldTo(all, effect.session);
  const put = (changes: Partial<Told>, effects?: Effect[]): Outcome<AllTold> => ({
    state: withEntry(all, effect.session, { ...told, ...changes }),
    effects,
  });
  switch (effect.type) {
    case 'hook': {
      if (!hasForgotten(effect.event)) return { state: all };
      const noted = new Set([...told.noted].filter((key) => key.startsWith(STOP_CHECKED)));
      return put({ overlaps: new Map(), guarded: new Map(), blindSpots: [], noted });
    }
    case 'ended':
    case 'forgotten':
      return { state: withEntry(all, effect.session, undefined) };
    case 'noticed':
      return put({ pending: [...told.pending, effect.notice].slice(-MOST_PENDING) });
    case 'came-back':
      return put({ pending: afterReturn(told.pending, effect).slice(-MOST_PENDING) });
    case 'other-side-changed': {
      const { sending, overlaps } = told;
      const noted = (known: Told['overlaps']): Told['overlaps'] => {
        const old = known.get(effect.key);
        return withEntry(known, effect.key, old && effect.note && { ...old, ...effect.note });
      };
      return put({
        overlaps: noted(overlaps),
        sending: sending?.overlaps ? { ...sending, overlaps: noted(sending.overlaps) } : sending,
      });
    }
    case 'guarded':
      return put({
        guarded: new Map([...told.guarded, ...effect.warned].slice(-MOST_GUARDED)),
        unheard: told.unheard.concat(effect.unheard ?? []).slice(-MOST_UNHEARD),
      });
    case 'fell-due':
      return told.due.includes(effect.due)
        ? { state: all }
        : put({ due: [...told.due, effect.due] });
    case 'answered':
      return put({ sending: effect.heard });
    case 'answer-settled':
      if (!told.sending) return { state: all };
      if (!effect.arrived) return put({ sending: undefined });
      return put(afterHearing(told, told.sending), told.sending.onReceipt);
    default:
      return { state: all };
  }
}

/** Whether the model no longer remembers what it was told. */
function hasForgotten(event: AgentEvent): boolean {
  if (event.subagent !== undefined) return false;
  return event.type === 'compact' || (event.type === 'start' && event.source !== 'new');
}

function afterHearing(told: Told, heard: Heard): Told {
  const overlaps = new Map<string, ToldOverlap>([...told.overlaps, ...(heard.overlaps ?? [])]);
  for (const key of heard.cleared ?? []) overlaps.delete(key);
  return {
    overlaps,
    pending: told.pending.filter((notice) => !heard.settled?.includes(notice)),
    blindSpots: heard.blindSpots ?? told.blindSpots,
    noted: heard.noted?.length
      ? new Set([...told.noted, ...heard.noted].slice(-MOST_NOTED))
      : told.noted,
    due: told.due.filter((due) => !heard.done?.includes(due)),
    guarded: told.guarded,
    unheard: heard.unheard ? [] : told.unheard,
    sending: undefined,
  };
}

function withoutOverlaps(told: Told, goes: (overlap: ToldOverlap) => boolean): Told {
  const kept = [...told.overlaps].filter(([, overlap]) => !goes(overlap));
  return kept.length === told.overlaps.size ? told : { ...told, overlaps: new Map(kept) };
}

/** A loss that was not yet told never is, and one that was is taken back unless the session has redone it. */
function afterReturn(
  pending: Told['pending'],
  { root, paths, redone }: Extract<Effect, { type: 'came-back' }>,
): Pending[] {
  const back = new Set([...paths, ...redone]);
  const heard = new Set(paths);
  const kept = pending.flatMap((notice): Pending[] => {
    if (notice.type !== 'vanished' || notice.root !== root) return [notice];
    for (const path of notice.paths) heard.delete(path);
    const missing = notice.paths.filter((path) => !back.has(path));
    if (missing.length === notice.paths.length) return [notice];
    return missing.length > 0 ? [{ ...notice, paths: missing }] : [];
  });
  return heard.size > 0 ? [...kept, { type: 'returned', root, paths: [...heard] }] : kept;
}

function relocated(told: Told, move: Move): Told {
  const overlaps = mapValues(told.overlaps, (overlap) => afterMove(overlap, move));
  return { ...told, overlaps, pending: told.pending.map((notice) => afterMove(notice, move)) };
}
