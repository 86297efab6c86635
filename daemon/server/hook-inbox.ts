import { readFileSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { type AgentEvent, withoutText } from '../../agents/events.js';
import { isOutOfDescriptors } from '../../shared/node/descriptors.js';
import type { Home } from '../../shared/node/home.js';
import { recordHook } from '../../shared/node/last-hooks.js';
import type { Logger } from '../../shared/node/logger.js';
import type { ProcessId } from '../../shared/node/processes.js';
import {
  notesIn,
  removeNote,
  SPOOL_VERSION,
  type SpoolEntry,
  spool,
  spooledFiles,
} from '../../shared/node/spool.js';
import type { Problem } from '../../shared/status.js';
import { SECOND } from '../../shared/timing.js';
import type { Deliver, EventOrigin } from '../engine/hooks.js';
import { byFileClock } from './file-clock.js';
import type { Service } from './service.js';

const RECORD_INTERVAL = 10 * SECOND;
/** For Node to start and spool a late hook's event. One that takes longer comes out of order. */
const NOTE_WAIT = 3 * SECOND;
const NOTE_POLL = 5;
/** More than can arrive within `NOTE_WAIT`. */
const HOOKS_REMEMBERED = 1_000;

interface HookOrigin extends EventOrigin {
  /** Resolves when the hook has gone, with or without its answer. */
  left: Promise<void>;
}

/** An adapter made the event, so this only tells a whole entry from a damaged or a newer one. */
const entrySchema = z.object({ version: z.literal(SPOOL_VERSION), at: z.number() }).and(
  z.union([
    z.object({
      event: z.looseObject({
        type: z.string(),
        agent: z.string().regex(/^[\w-]+$/),
        session: z.string(),
        cwd: z.string(),
      }),
      agentProcess: z.object({ pid: z.int(), started: z.string() }).optional(),
    }),
    z.object({ refused: z.object({ message: z.string(), fix: z.string() }) }),
  ]),
);

function readEntry(path: string): SpoolEntry<AgentEvent> | undefined {
  try {
    return entrySchema.parse(JSON.parse(readFileSync(path, 'utf8'))) as SpoolEntry<AgentEvent>;
  } catch (error) {
    if (isOutOfDescriptors(error)) return undefined;
    const message = `Runi dropped the waiting hook event ${path}, which it cannot read.`;
    const fix = 'Nothing to do: an edit that it reported is listed under the manual session.';
    return { at: Date.now(), refused: { message, fix } };
  }
}

/** Hands hook events to the service in order: those that waited in the spool, then new ones. */
export class HookInbox {
  private replaying: Promise<void> | undefined;
  /** Entries that the service has been given, and that must not take effect twice. */
  private readonly passed = new Set<string>();
  /** The pids of the latest hooks that sent their payload. */
  private readonly senders: string[] = [];
  private readonly recordedAt = new Map<string, number>();

  constructor(
    private readonly home: Home,
    private readonly service: Service,
    private readonly log: Logger,
  ) {}

  async receive(event: AgentEvent, arrival: HookOrigin, deliver: Deliver): Promise<void> {
    // Read at a tool's end too, so that a person's next save is not stamped as inside it.
    const earliest = event.type === 'prompt' ? arrival.at : byFileClock(this.home, arrival.at);
    const isToolStart = event.type === 'edit-start' || event.type === 'shell-start';
    const origin = isToolStart ? { ...arrival, at: earliest } : arrival;

    const replaying = this.replaySpool();
    const hasLeft = replaying && (await Promise.race([replaying, origin.left.then(() => true)]));
    // In the spool it keeps its place before the events of later hooks.
    if (hasLeft && this.keep(event, origin)) return this.replaySpool();
    await replaying;
    return this.passOrKeep(event, origin, deliver);
  }

  /** Should that hook run out of time, it has nothing to spool, and is not waited for. */
  hasPayloadOf(pid: string | null): void {
    if (pid && this.senders.push(pid) > HOOKS_REMEMBERED) this.senders.shift();
  }

  refuse(problem: Problem): void {
    this.log.warn(problem.message);
    this.service.report(problem);
  }

  /** Runs before every request: a hook that found no socket may finish writing at any time. */
  replaySpool(): Promise<void> | undefined {
    if (!this.replaying && (this.isOneComing() || this.waiting().length > 0)) {
      this.replaying = this.replayAll().finally((): void => {
        this.replaying = undefined;
      });
    }
    return this.replaying;
  }

  private waiting(): string[] {
    return spooledFiles(this.home).filter((path) => !this.passed.has(path));
  }

  /** Whether a hook has run out of time, and its event is about to be spooled. */
  private isOneComing(): boolean {
    let isComing = false;
    for (const { pid, at } of notesIn(this.home)) {
      if (Math.abs(Date.now() - at) < NOTE_WAIT) isComing ||= !this.senders.includes(pid);
      else this.tidy(() => removeNote(this.home, pid));
    }
    return isComing;
  }

  private async replayAll(): Promise<void> {
    for (;;) {
      while (this.isOneComing()) await sleep(NOTE_POLL);
      const paths = this.waiting();
      if (paths.length === 0) return;
      for (const path of paths) {
        const entry = readEntry(path);
        if (!entry) return;
        this.passed.add(path);
        await this.replay(entry);
        this.discard(path);
      }
    }
  }

  /** An event that outlasts its hook is on disk until it takes effect, in case the daemon dies. */
  private async passOrKeep(event: AgentEvent, origin: HookOrigin, deliver: Deliver): Promise<void> {
    let isEntered = false;
    let kept: string | undefined;
    void origin.left.then((): void => {
      kept = isEntered ? undefined : this.keep(event, origin);
      if (kept) this.passed.add(kept);
    });
    const entered = (): void => {
      isEntered = true;
      const path = kept;
      kept = undefined;
      // By then its session is saved.
      if (path) setImmediate(() => this.discard(path));
    };
    await this.pass(event, { ...origin, entered }, deliver).finally(entered);
  }

  /** Returns the entry's file, or nothing if it cannot be written. */
  private keep(event: AgentEvent, { at, findAgent }: EventOrigin): string | undefined {
    try {
      return spool(this.home, { at, event: withoutText(event), agentProcess: findAgent() });
    } catch (err) {
      this.log.warn({ err }, 'could not spool an event');
      return undefined;
    }
  }

  private discard(path: string): void {
    this.tidy((): void => {
      rmSync(path, { force: true });
      this.passed.delete(path);
    });
  }

  private tidy(remove: () => void): void {
    try {
      remove();
    } catch (err) {
      this.log.debug({ err }, 'could not delete from the spool');
    }
  }

  private async replay(entry: SpoolEntry<AgentEvent>): Promise<void> {
    if ('refused' in entry) return this.refuse(entry.refused);
    const origin = { at: entry.at, findAgent: (): ProcessId | undefined => entry.agentProcess };
    // That hook has long since exited, so whatever the answer tells is still to be told.
    await this.pass({ ...entry.event, hears: false }, origin, async () => false);
  }

  private pass(event: AgentEvent, origin: EventOrigin, deliver: Deliver): Promise<void> {
    const { agent } = event;
    if (Math.abs(origin.at - (this.recordedAt.get(agent) ?? 0)) > RECORD_INTERVAL) {
      this.recordedAt.set(agent, origin.at);
      setImmediate(recordHook, this.home, agent, origin.at);
    }
    return this.service.hook(event, origin, deliver);
  }
}
