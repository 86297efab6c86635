import { ensure } from '../../../shared/collections.js';
import type { Effect } from '../effects.js';
import { type Model, withEntry } from '../model.js';
import { placeAt, type Sessions } from '../sessions/session.js';
import type { Pending } from '../told/told.js';
import type { Target } from '../tree.js';
import {
  type AllHolds,
  type Hold,
  type Holds,
  holdsAt,
  holdsOf,
  type PlaceHolds,
  type SetAside,
  type Stashed,
} from './holds.js';
import { type Window, type Writer, withWindow } from './windows.js';

const MOST_SET_ASIDE = 5_000;

type How = { uncertain?: boolean; named?: boolean };

interface DraftPlace {
  held: Map<string, Hold>;
  setAside: Map<string, SetAside>;
  stashed: Map<string, Stashed>;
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
      const { held, setAside, stashed } = this.at(session, root);
      const copy = { held: new Map(held), setAside: new Map(setAside), stashed: new Map(stashed) };
      this.setPlace(session, root, copy);
      return copy;
    });
  }

  setPlace(session: string, root: string, place: PlaceHolds | undefined): void {
    const { places } = holdsOf(this.state, session);
    if (places.get(root) !== place) this.set(session, { places: withEntry(places, root, place) });
  }

  hold(session: string, { root, path }: Target, at: number, { uncertain, named }: How = {}): void {
    const { held, setAside } = this.change(session, root);
    const old = held.get(path);
    const inDoubt = uncertain && (old === undefined || old.uncertain);
    held.set(path, {
      wrote: old?.wrote,
      ...((named || old?.named) && { named: true }),
      since: old?.since ?? at,
      editedAt: Math.max(at, old?.editedAt ?? 0),
      ...(inDoubt && { uncertain: true }),
    });
    setAside.delete(path);
  }

  /** At the limit, the entry that has waited longest makes room. */
  setAside(session: string, root: string, path: string, entry: SetAside): void {
    const { setAside, held } = this.change(session, root);
    setAside.delete(path);
    setAside.set(path, entry);
    const [oldest] = setAside.size > MOST_SET_ASIDE ? setAside : [];
    if (!oldest) return;
    setAside.delete(oldest[0]);
    if (oldest[1].undecided?.file) held.delete(oldest[0]);
  }

  relocate(session: string, from: string, to: string): void {
    const { places, windows } = holdsOf(this.state, session);
    if (!places.has(from) && !windows.some(({ root }) => root === from)) return;
    this.set(session, {
      places: withEntry(withEntry(places, to, places.get(from)), from, undefined),
      windows: windows.map((window) => (window.root === from ? { ...window, root: to } : window)),
    });
  }

  /** Every session, whether or not it has used a tool. */
  get writers(): Writer[] {
    const sessions = [...this.sessions.values()];
    return sessions.map((session) => ({ session, windows: this.windowsOf(session.id) }));
  }

  openWindow(session: string, window: Window): void {
    this.set(session, { windows: withWindow(this.windowsOf(session), window) });
  }

  notice(session: string, notice: Pending): void {
    this.effects.push({ type: 'noticed', session, notice });
  }

  /** Returns them as they now are. */
  closeWindows(session: string, at: number, which: (window: Window) => boolean): Window[] {
    const all = this.windowsOf(session);
    const closing = all.filter((window) => window.to === undefined && which(window));
    if (closing.length === 0) return [];
    const closed = closing.map((window) => ({ ...window, to: at }));
    const others = all.filter((window) => !closing.includes(window));
    this.set(session, { windows: [...others, ...closed] });
    return closed;
  }

  private set(session: string, changes: Partial<Holds>): void {
    this.state = withEntry(this.state, session, { ...holdsOf(this.state, session), ...changes });
  }
}
