/** Round trips to relays, for commands. No hook makes one. */
import type { RelayRequest, RelayResult } from '../../shared/protocol.js';
import { SECOND, TIMING } from '../../shared/timing.js';
import type { Clock } from '../platform/clock.js';
import { type Revision, within } from '../platform/waiting.js';
import type { Sendable } from '../team/gate.js';
import { Unsettled } from '../team/requests.js';
import type { Workspace } from '../team/workspace.js';
import type { Workspaces } from '../team/workspaces.js';
import type { Publisher } from './publisher.js';

/** How long a command waits for a relay before it answers from what it has. */
const RELAY_WAIT = 2 * SECOND;
const CONNECTING_POLL = 100;

interface Parts {
  clock: Clock;
  workspaces: Workspaces;
  publisher: Publisher;
  revision: Revision;
}

export class Relays {
  constructor(private readonly parts: Parts) {}

  /** Waits a moment for a connection that is being made, then until each end has the other's news. */
  async hearFrom({ uplink }: Workspace, wait: number = RELAY_WAIT): Promise<void> {
    const { clock, publisher, revision } = this.parts;
    publisher.flush();
    if (!uplink) return;
    uplink.hurry();
    const deadline = clock.now() + wait;
    while (uplink.connecting && clock.now() < deadline) await revision.next(CONNECTING_POLL);
    if (!uplink.connected) return;
    uplink.describe();
    await within(RELAY_WAIT, uplink.request({ op: 'sync' }), clock).catch(() => {});
  }

  async hearFromAll(): Promise<void> {
    await Promise.all(this.parts.workspaces.all.map((workspace) => this.hearFrom(workspace)));
  }

  /** For a command that cannot be carried out without the relay. Throws `Unsettled` in that case. */
  async ask<Request extends Sendable<RelayRequest>>(
    workspace: Workspace,
    request: Request,
  ): Promise<RelayResult<Request['op']>> {
    const { uplink } = workspace;
    if (!uplink) throw new Unsettled('This needs a relay.', 'runi join LINK');
    if (!uplink.connected) await this.hearFrom(workspace);
    const result = await within(TIMING.relayRequest, uplink.request(request), this.parts.clock);
    if (result === undefined) throw uplink.unreachable();
    return result;
  }
}
