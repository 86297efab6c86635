/** Holds the model. `commit` is the only way to change it, and does all that a change calls for. */
import { apply } from '../model/apply.js';
import type { Effect } from '../model/effects.js';
import { holdsAt } from '../model/holds/holds.js';
import type { Model } from '../model/model.js';
import { differsOnlyInActivity, findSession } from '../model/sessions/session.js';
import { randomId } from '../platform/ids.js';
import { loadSessions, saveSession } from '../store/session-files.js';
import type { Publisher } from './publisher.js';
import type { World } from './world.js';

const ID_LENGTH = 6;

export type Commit = (effects: Effect[]) => void;

interface Followers {
  perform(effect: Effect, before: Model): void;
  publisher: Pick<Publisher, 'treeChanged' | 'sessionActive'>;
}

export class State {
  /** When it was found that a session's file could not be read. */
  readonly lostOneAt: number | undefined;
  private current: Model;
  private readonly unsaved = new Set<string>();
  private isSaveDue = false;

  constructor(
    private readonly world: Pick<World, 'clock' | 'files' | 'problems'>,
    private readonly followers: Followers,
  ) {
    const { model, isWhole } = loadSessions(world.files);
    this.current = model;
    this.lostOneAt = isWhole ? undefined : world.clock.now();
  }

  get model(): Model {
    return this.current;
  }

  readonly commit: Commit = (effects) => {
    const before = this.current;
    const outcome = apply(before, effects);
    this.current = outcome.state;
    const ids = new Set([...before.sessions.keys(), ...this.current.sessions.keys()]);
    for (const id of ids) this.follow(before, id);
    for (const effect of outcome.effects) {
      try {
        this.followers.perform(effect, before);
      } catch (error) {
        this.world.problems.reportError(error);
      }
    }
  };

  /** The id that this session of an agent has, or else one that no session has. */
  idFor(agent: string, agentSession: string): string {
    return findSession(this.current.sessions, agent, agentSession)?.id ?? this.unusedId();
  }

  unusedId(): string {
    let id: string;
    do id = randomId(ID_LENGTH);
    while (this.current.sessions.has(id));
    return id;
  }

  /** What fails stays unsaved, for the next call. */
  save(): void {
    this.isSaveDue = false;
    for (const id of [...this.unsaved]) {
      try {
        saveSession(this.world.files, this.current, id);
        this.unsaved.delete(id);
      } catch (error) {
        this.world.problems.reportError(error);
      }
    }
  }

  /** Nothing in the model is changed in place, so comparing objects tells what to save and publish. */
  private follow(before: Model, id: string): void {
    const after = this.current;
    const [was, is] = [before.sessions.get(id), after.sessions.get(id)];
    const hasMoved = was !== is && !(was && is && differsOnlyInActivity(was, is));
    const holdsDiffer = before.holds.get(id) !== after.holds.get(id);
    const isUrgent = hasMoved || holdsDiffer || before.told.get(id) !== after.told.get(id);
    if (was === is && !isUrgent) return;

    this.unsaved.add(id);
    // After the hook in hand has been answered.
    if (isUrgent && !this.isSaveDue) setImmediate(() => this.save());
    this.isSaveDue ||= isUrgent;

    const { publisher } = this.followers;
    if (was !== is) publisher.sessionActive(id);
    for (const { root } of [...(was?.places ?? []), ...(is?.places ?? [])]) {
      const heldDiffers = holdsAt(before.holds, id, root) !== holdsAt(after.holds, id, root);
      if (hasMoved || heldDiffers) publisher.treeChanged(root);
    }
  }
}
