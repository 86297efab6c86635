/** Holds the model. `commit` is the only way to change it, and does all that a change calls for. */

import { randomId } from '../../shared/node/ids.js';
import { apply } from '../model/apply.js';
import type { Effect } from '../model/effects.js';
import { holdsAt } from '../model/holds/holds.js';
import type { Model } from '../model/model.js';
import { differsOnlyInActivity, manualSessionAt } from '../model/sessions/session.js';
import { loadSessions, saveSession } from '../store/session-files.js';
import type { Publisher } from './publisher.js';
import type { World } from './world.js';

const ID_LENGTH = 6;

export class State {
  /** When it was found that a session's file could not be read. */
  readonly lostOneAt: number | undefined;
  private current: Model;
  private readonly unsaved = new Set<string>();
  private isSaveDue = false;

  constructor(
    private readonly world: Pick<World, 'clock' | 'files' | 'problems'>,
    private readonly publisher: Pick<Publisher, 'treeChanged' | 'sessionActive'>,
    private readonly perform: (effect: Effect, before: Model) => void,
  ) {
    const { model, isWhole } = loadSessions(world.files);
    this.current = model;
    this.lostOneAt = isWhole ? undefined : world.clock.now();
  }

  get model(): Model {
    return this.current;
  }

  commit(effects: Effect[]): void {
    const before = this.current;
    const outcome = apply(before, effects);
    this.current = outcome.state;
    const ids = new Set([...before.sessions.keys(), ...this.current.sessions.keys()]);
    for (const id of ids) this.follow(before, id);
    for (const effect of outcome.effects)
      this.world.problems.attempt(() => this.perform(effect, before));
  }

  /** The id that a worktree's manual session has, or else one that no session has. */
  manualIdAt(root: string): string {
    return manualSessionAt(this.current.sessions, root)?.id ?? this.unusedId();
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
      this.world.problems.attempt(() => {
        saveSession(this.world.files, this.current, id);
        this.unsaved.delete(id);
      });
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

    if (was !== is) this.publisher.sessionActive(id);
    for (const { root } of [...(was?.places ?? []), ...(is?.places ?? [])]) {
      const heldDiffers = holdsAt(before.holds, id, root) !== holdsAt(after.holds, id, root);
      if (hasMoved || heldDiffers) this.publisher.treeChanged(root);
    }

    this.unsaved.add(id);
    // After the hook in hand has been answered, and the change has been published.
    if (isUrgent && !this.isSaveDue) setImmediate(() => this.save());
    this.isSaveDue ||= isUrgent;
  }
}
