import { readFileSync, rmSync } from 'node:fs';
import { z } from 'zod';
import type { AgentEvent } from '../../agents/events.js';
import { isOutOfDescriptors } from '../../shared/node/descriptors.js';
import type { Home } from '../../shared/node/home.js';
import { recordHook } from '../../shared/node/last-hooks.js';
import type { Logger } from '../../shared/node/logger.js';
import type { ProcessId } from '../../shared/node/processes.js';
import { SPOOL_VERSION, type SpoolEntry, spooledFiles } from '../../shared/node/spool.js';
import type { Problem } from '../../shared/status.js';
import { SECOND } from '../../shared/timing.js';
import type { Deliver, EventOrigin } from '../engine/hooks.js';
import { byFileClock } from './file-clock.js';
import { Pulse } from './pulse.js';
import type { Service } from './service.js';

const RECORD_INTERVAL = 10 * SECOND;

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
  readonly pulse = new Pulse(Date.now());
  private replaying: Promise<void> | undefined;
  /** Entries that could not be deleted, and must not take effect twice. */
  private readonly stuck = new Set<string>();
  private readonly recordedAt = new Map<string, number>();

  constructor(
    private readonly home: Home,
    private readonly service: Service,
    private readonly log: Logger,
  ) {}

  async receive(event: AgentEvent, origin: EventOrigin, deliver: Deliver): Promise<void> {
    // A tool that began while the daemon was stalled may have written before this was read.
    const sentAt = this.pulse.earliestSend(origin.at);
    // Read at a tool's end too, so that a person's next save is not stamped as inside it.
    const earliest = Math.min(sentAt, byFileClock(this.home, origin.at));
    const isToolStart = event.type === 'edit-start' || event.type === 'shell-start';
    await this.replaySpool();
    return this.pass(event, isToolStart ? { ...origin, at: earliest } : origin, deliver);
  }

  refuse(problem: Problem): void {
    this.log.warn(problem.message);
    this.service.report(problem);
  }

  /** Runs before every request: a hook that found no socket may finish writing at any time. */
  replaySpool(): Promise<void> | undefined {
    if (!this.replaying && this.waiting().length > 0) {
      this.replaying = this.replayAll().finally((): void => {
        this.replaying = undefined;
      });
    }
    return this.replaying;
  }

  private waiting(): string[] {
    return spooledFiles(this.home).filter((path) => !this.stuck.has(path));
  }

  private async replayAll(): Promise<void> {
    for (let paths = this.waiting(); paths.length > 0; paths = this.waiting()) {
      for (const path of paths) {
        const entry = readEntry(path);
        if (!entry) return;
        await this.replay(entry);
        try {
          rmSync(path, { force: true });
        } catch {
          this.stuck.add(path);
        }
      }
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
