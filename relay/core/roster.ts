import { isDeepStrictEqual } from 'node:util';
import type { HolderInfo, HolderPatch, PresenceUpdate } from '../../shared/presence.js';
import type { RelayFrame } from '../../shared/protocol.js';
import { TIMING } from '../../shared/timing.js';
import { isKept, saveUnmerged, type Work } from '../rules/unmerged.js';
import type { Edit, Workspace } from '../rules/workspace.js';
import type { Attendance } from './attendance.js';
import type { Context } from './context.js';
import { encode } from './encode.js';
import { MachinePresence } from './machine-presence.js';

/** A workspace's presence: what online machines hold, and what the others left unmerged. */
export class Roster {
  readonly online = new Map<string, MachinePresence>();
  /** Unmerged work is written on the next tick, so a burst of edits costs one write. */
  private readonly unsaved = new Map<string, MachinePresence>();

  constructor(
    private readonly context: Context,
    private readonly state: Workspace,
    private readonly attendance: Attendance,
  ) {}

  /** Takes an update from a machine that is connected here, and returns what others may see. */
  publish(machine: string, signIn: number, said: PresenceUpdate): PresenceUpdate {
    const presence = this.presenceAt(machine, signIn);
    const update = this.screen(said, presence);
    if (presence.touchesUnmerged(update)) this.unsaved.set(machine, presence);
    presence.apply(update);
    const { excess } = presence;
    if (excess) {
      this.unsaved.delete(machine);
      throw excess;
    }
    this.announce(machine, update);
    return update;
  }

  /** Takes an update that the machine's own relay has accepted. */
  mirror(machine: string, signIn: number, version: number, update: PresenceUpdate): void {
    const presence = this.presenceAt(machine, signIn);
    presence.apply(update);
    presence.version = version;
    this.announce(machine, update);
  }

  /** For a machine whose connection here has ended, and that has no other. */
  keepWorkOf(machine: string): void {
    const presence = this.online.get(machine);
    if (!presence || presence.excess || this.attendance.isConnected(machine)) return;
    // A later connection elsewhere, even one that is over, has the last word.
    if (presence.signIn < (this.state.signIns.get(machine)?.number ?? 0)) return;
    this.unsaved.set(machine, presence.leftBehind);
  }

  /** Those who are told keep its unmerged work, so that is sent only if it differs. */
  dropIfAbsent(machine: string): void {
    const presence = this.online.get(machine);
    if (!presence || this.attendance.isConnected(machine)) return;
    this.online.delete(machine);
    if (this.lacksWorkOf(machine)) {
      this.announceWorkLeftBy(machine);
      return;
    }
    this.attendance.broadcast({ type: 'offline', machine }, machine);
    if (isDeepStrictEqual(presence.unmerged, this.workLeftBy(machine))) return;
    this.announceWorkLeftBy(machine);
  }

  announceWorkLeftBy(machine: string): void {
    if (!this.online.has(machine)) this.attendance.broadcast(this.offlineFrame(machine), machine);
  }

  /** What the machine said here before that sign-in, or ever, is no longer to be written. */
  disown(machine: string, signIn = Number.POSITIVE_INFINITY): void {
    const unsaved = this.unsaved.get(machine);
    if (!unsaved || unsaved.signIn >= signIn) return;
    this.unsaved.delete(machine);
    this.announceWorkLeftBy(machine);
  }

  /** Whether the next `save` writes all that the machine held as its latest connection ended. */
  isSavingWorkLeftBy(machine: string): boolean {
    const unsaved = this.unsaved.get(machine);
    const latest = this.state.signIns.get(machine)?.number ?? 0;
    return unsaved?.isLeftBehind === true && unsaved.signIn >= latest;
  }

  get absenteesWithUnsavedWork(): string[] {
    return [...this.unsaved.keys()].filter((machine) => !this.online.has(machine));
  }

  /** Everyone's presence but the reader's own. */
  snapshotFor(reader: string): Buffer[] {
    return [...this.state.machines.all.keys()].flatMap((machine) => {
      if (machine === reader) return [];
      const presence = this.online.get(machine);
      if (presence) return presence.snapshot;
      const hasNews = this.workLeftBy(machine).length > 0 || this.lacksWorkOf(machine);
      return hasNews ? encode(this.offlineFrame(machine)) : [];
    });
  }

  dropSnapshots(): void {
    for (const presence of this.online.values()) presence.dropSnapshot();
  }

  liveHolders(machine: string): HolderInfo[] {
    return this.online.get(machine)?.infos ?? [];
  }

  /** Writes the unmerged work that changed, and returns what to call once that is committed. */
  save(edit: Edit): () => void {
    const saved = Array.from(this.unsaved.values(), (presence) => {
      saveUnmerged(edit, presence.machine, presence.unmerged);
      return { presence, version: presence.version };
    });
    return (): void => {
      for (const { presence, version } of saved) {
        const isCurrent = this.unsaved.get(presence.machine) === presence;
        if (isCurrent && presence.version === version) this.unsaved.delete(presence.machine);
      }
    };
  }

  private presenceAt(machine: string, signIn: number): MachinePresence {
    const known = this.online.get(machine);
    const presence = known?.signIn === signIn ? known : new MachinePresence(machine, signIn);
    this.online.set(machine, presence);
    return presence;
  }

  /** Leaves out untracked repositories, and the prompts of work that would be stored. */
  private screen(update: PresenceUpdate, presence: MachinePresence): PresenceUpdate {
    const holders: HolderPatch[] = [];
    const gone = [...update.gone];
    for (const patch of update.holders) {
      const { prompt, ...info } = patch.info;
      if (this.state.repositories.get(info.repository)) {
        holders.push(info.state === 'unmerged' ? { ...patch, info } : patch);
      } else if (!update.full && presence.has(info.id)) {
        gone.push({ id: info.id, reason: 'withdrawn' });
      }
    }
    return { full: update.full, holders, gone };
  }

  private announce(machine: string, update: PresenceUpdate): void {
    if (!update.full && update.holders.length + update.gone.length === 0) return;
    this.attendance.broadcast({ type: 'presence', machine, online: true, update }, machine);
  }

  /** For a machine that is not online: its relay failed, or it has not said yet what it holds. */
  private lacksWorkOf(machine: string): boolean {
    const signIn = this.state.signIns.get(machine);
    if (!signIn || signIn.workSaved) return false;
    const since = Math.max(this.attendance.lastSeenAt(machine), signIn.restoredAt ?? 0);
    const isRecent = this.context.now() - since < TIMING.unmergedKept;
    return isRecent && !this.isSavingWorkLeftBy(machine);
  }

  private workLeftBy(machine: string): Work[] {
    const unsaved = this.unsaved.get(machine);
    if (!unsaved) return [...this.state.unmerged.by('machine', machine).values()];
    return unsaved.unmerged.filter(({ info }) => isKept(this.state, info, this.context.now()));
  }

  private offlineFrame(machine: string): RelayFrame {
    const holders = this.workLeftBy(machine).map(({ info, files }) => ({
      info,
      files,
      released: [],
    }));
    const update = { full: true, holders, gone: [] };
    const incomplete = this.lacksWorkOf(machine) || undefined;
    return { type: 'presence', machine, online: false, incomplete, update };
  }
}
