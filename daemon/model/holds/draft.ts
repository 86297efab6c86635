import { ensure } from '../../../shared/collections.js';
import type { Effect } from '../effects.js';
import { type Model, withEntry } from '../model.js';
import { placeAt, type Sessions } from '../sessions/session.js';
import {
  type AllHolds,
  type Hold,
  type Holds,
  holdsAt,
  holdsOf,
  type PlaceHolds,
  type SetAside,
} from './holds.js';
import { type Window, withWindow } from './windows.js';

interface DraftPlace {
  held: Map<string, Hold>;
  setAside: Map<string, SetAside>;
}

/** The holds that one event is making. What it changes is copied once, and the rest not at all. */
export class Draft {
  state: AllHolds;
  readonly effects: Effect[] = [];
  readonly sessions: Sessions;
  private readonly copies = new Map<string, DraftPlace>();

  constructor({ holds, sessions }: Model) {
    this.state = holds;
    this.sessions = sessions;
  }

  at(session: string, root: string): PlaceHolds {
    return holdsAt(this.state, session, root);
  }

  windowsOf(session: string): readonly Window[] {
    return holdsOf(this.state, session).windows;
  }

  change(session: string, root: string): DraftPlace {
    return ensure(this.copies, `${session} ${root}`, () => {
      if (!placeAt(this.sessions.get(session), root)) {
        this.effects.push({ type: 'entered', session, root });
      }
      const { held, setAside } = this.at(session, root);
      const copy = { held: new Map(held), setAside: new Map(setAside) };
      this.setPlace(session, root, copy);
      return copy;
    });
  }

  setPlace(session: string, root: string, place: PlaceHolds | undefined): void {
    const { places } = holdsOf(this.state, session);
    if (places.get(root) !== place) this.set(session, { places: withEntry(places, root, place) });
  }

  hold(session: string, root: string, path: string, at: number, uncertain = false): void {
    const { held, setAside } = this.change(session, root);
    const old = held.get(path);
    const inDoubt = uncertain && (old === undefined || old.uncertain);
    held.set(path, {
      since: old?.since ?? at,
      editedAt: Math.max(at, old?.editedAt ?? 0),
      ...(inDoubt && { uncertain: true }),
    });
    setAside.delete(path);
  }

  openWindow(session: string, window: Window): void {
    this.set(session, { windows: withWindow(this.windowsOf(session), window) });
  }

  /** Returns them as they now are. */
  closeWindows(session: string, at: number, which: (window: Window) => boolean): Window[] {
    const all = this.windowsOf(session);
    const closing = all.filter((window) => window.to === undefined && which(window));
    if (closing.length === 0) return [];
    const closed = closing.map((window) => ({ ...window, to: at }));
    this.set(session, {
      windows: [...all.filter((window) => !closing.includes(window)), ...closed],
    });
    return closed;
  }

  private set(session: string, changes: Partial<Holds>): void {
    this.state = withEntry(this.state, session, { ...holdsOf(this.state, session), ...changes });
  }
}
