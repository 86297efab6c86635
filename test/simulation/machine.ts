/** A daemon's own workspace, gate, claim book and mailbox, around a made-up working tree. */

import type { Link, LinkEvents } from '../../daemon/platform/link.js';
import type { Enrolment } from '../../daemon/team/enrol.js';
import { type Slot, Workspace } from '../../daemon/team/workspace.js';
import type { Holder } from '../../shared/presence.js';
import type { Chance } from './chance.js';

export const REPOSITORY = { id: 'api', name: 'acme/api', remotes: ['remote'] };

export interface Outside {
  now(): number;
  chance: Chance;
  dial(machine: string, events: LinkEvents, onSend: (text: string) => void): Link;
}

/** Keeps what a disk would: a copy, through JSON. */
function memorySlot<T>(): Slot<T> {
  let text: string | undefined;
  return {
    read: () => text && JSON.parse(text),
    write: (data) => {
      text = JSON.stringify(data);
    },
  };
}

export class SimulatedMachine {
  workspace: Workspace;
  /** The truth: each session's files, and which sessions have ended with work unmerged. */
  readonly sessions = new Map<string, { files: Set<string>; ended: boolean }>();
  readonly ignored = new Set<string>();
  /** Frames that named a path after it was ignored. */
  readonly leaks: string[] = [];
  readonly told: string[] = [];
  claimsLost = 0;
  paused = false;
  private holders = new Map<string, Holder>();
  private readonly slots = {
    claims: memorySlot(),
    mail: memorySlot(),
    directory: memorySlot(),
    removals: memorySlot(),
  };
  private readonly skew: number;
  private life = 0;

  constructor(
    private readonly enrolment: Enrolment,
    private readonly outside: Outside,
  ) {
    this.skew = (outside.chance.below(7) - 3) * 3_600_000;
    this.boot();
  }

  get id(): string {
    return this.enrolment.identity.machine;
  }

  get member(): string {
    return this.enrolment.identity.member;
  }

  readonly now = (): number => this.outside.now() + this.skew;

  /** Also stands for `kill -9`: the old process neither says goodbye nor writes again. */
  boot(): void {
    const life = ++this.life;
    const alive = (): boolean => life === this.life;
    const guarded = <T>(slot: Slot<T>): Slot<T> => ({
      read: slot.read,
      write: (data) => alive() && slot.write(data),
    });
    const { claims, mail, directory, removals } = this.slots;
    const ignore = (): void => {};
    this.workspace = new Workspace({
      identity: this.enrolment.identity,
      relay: { url: 'ws://simulated', token: this.enrolment.token },
      around: {
        now: this.now,
        random: this.outside.chance.next,
        dial: (_url, events) => this.outside.dial(this.id, events, (text) => this.inspect(text)),
      },
      slots: {
        claims: guarded(claims),
        mail: guarded(mail),
        directory: guarded(directory),
        removals: guarded(removals),
      },
      events: {
        rosterChanged: ignore,
        repositoriesChanged: ignore,
        claimsChanged: ignore,
        heardDirect: ignore,
        reachChanged: ignore,
        changed: ignore,
        claimsLost: () => this.claimsLost++,
        failed: (error) => {
          throw error;
        },
      },
    });
    this.publish();
  }

  visibleFiles(session: string): string[] {
    return [...this.sessions.get(session).files].filter((path) => !this.ignored.has(path)).sort();
  }

  publish(): void {
    const before = this.holders;
    this.holders = new Map(
      [...this.sessions.keys()].map((id) => [id, this.holder(id, before.get(id))]),
    );
    this.workspace.publish(
      this.holders,
      {
        gone: () => 'ended',
        released: (_id, path) => (this.ignored.has(path) ? 'hidden' : 'reverted'),
      },
      this.paused,
    );
  }

  /** Takes the waiting messages. They stay if the hook has gone away. */
  prompt(isHeard: boolean): void {
    const ids = this.workspace.mailbox.waiting.map(({ id }) => id);
    if (!isHeard) return;
    for (const id of ids) this.workspace.markRead(id, 'delivered');
    this.told.push(...ids);
  }

  private holder(id: string, old: Holder | undefined): Holder {
    const now = this.now();
    const files = this.visibleFiles(id).map(
      (path) => old?.files.get(path) ?? { path, since: now, editedAt: now },
    );
    return {
      info: {
        id,
        session: id,
        repository: REPOSITORY.id,
        checkout: id,
        worktree: 'api',
        branch: 'main',
        agent: 'claude',
        state: this.sessions.get(id).ended ? 'unmerged' : 'working',
        lastActiveAt: now,
        sharing: { prompts: false, lines: true },
      },
      files: new Map(files.map((file) => [file.path, file])),
    };
  }

  private inspect(text: string): void {
    if ([...this.ignored].some((path) => text.includes(`"${path}"`))) this.leaks.push(text);
  }
}
