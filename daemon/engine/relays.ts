/** What relays say unasked, and round trips to them for commands. No hook makes one. */

import type { RelayRequest, RelayResult } from '../../shared/protocol/requests.js';
import { SECOND, TIMING } from '../../shared/timing.js';
import { followRoster } from '../model/notices/follow-roster.js';
import { within } from '../platform/waiting.js';
import type { Sendable } from '../team/gate.js';
import { Unsettled } from '../team/requests.js';
import type { Workspace, WorkspaceEvents } from '../team/workspace.js';
import type { Engine } from './engine.js';
import { noticeOfLoss, takeOver } from './own-claims.js';

/** How long a command waits for a relay before it answers from what it has. */
const RELAY_WAIT = 2 * SECOND;
const CONNECTING_POLL = 100;

export function teamEvents(engine: Engine): WorkspaceEvents {
  const { calls, diffs, sameContent, wantedClaims, problems, world } = engine;
  return {
    rosterChanged(changes): void {
      engine.forecaster.changed();
      engine.history.rosterChanged(changes);
      engine.commit(followRoster(engine.view(), changes));
    },
    repositoriesChanged: () => engine.commit({ type: 'choices-changed' }),
    claimsLost: (claims, why) => engine.commit(noticeOfLoss(engine.state.model, claims, why)),
    claimsHanded: (workspace, claims) =>
      engine.commit(takeOver(engine.state.model, workspace, claims)),
    claimsChanged: () => engine.publisher.everythingChanged(),
    heardDirect(workspace, machine, direct): void {
      if (direct.kind === 'claim-wanted') {
        engine.commit(wantedClaims.notices(engine.state.model, workspace, machine, direct));
      } else if (direct.kind === 'diff-wanted') {
        diffs.answer(workspace, machine, direct).catch(problems.reportError);
      } else if (direct.kind === 'patch-wanted') {
        engine.patches.answer(workspace, machine, direct).catch(problems.reportError);
      } else if (direct.kind === 'same-wanted') {
        sameContent.answer(workspace, machine, direct).catch(problems.reportError);
      } else calls.receive(machine, direct);
    },
    reachChanged({ url, uplink }): void {
      if (uplink?.connected) world.log.info(`Connected to the relay at ${url}.`);
      else world.log.warn(uplink?.whyOffline.message);
    },
    changed: () => engine.revision.bump(),
    failed: problems.reportError,
  };
}

/** Waits a moment for a connection that is being made, then until each end has the other's news. */
export async function hearFrom(
  engine: Engine,
  workspace: Workspace,
  wait: number = RELAY_WAIT,
): Promise<void> {
  const { clock, publisher, revision } = engine;
  const { uplink } = workspace;
  publisher.flush();
  if (!uplink) return;
  uplink.hurry();
  const deadline = clock.now() + wait;
  while (uplink.connecting && clock.now() < deadline) await revision.next(CONNECTING_POLL);
  if (!uplink.connected) return;
  uplink.describe();
  await within(RELAY_WAIT, uplink.request({ op: 'sync' }), clock).catch(() => {});
}

export async function hearFromAll(engine: Engine): Promise<void> {
  await Promise.all(engine.workspaces.all.map((workspace) => hearFrom(engine, workspace)));
}

/** For a command that cannot be carried out without the relay. Throws `Unsettled` in that case. */
export async function askRelay<Request extends Sendable<RelayRequest>>(
  engine: Engine,
  workspace: Workspace,
  request: Request,
): Promise<RelayResult<Request['op']>> {
  const { uplink } = workspace;
  if (!uplink) throw new Unsettled('This needs a relay.', 'runi join LINK');
  if (!uplink.connected) await hearFrom(engine, workspace);
  const result = await within(TIMING.relayRequest, uplink.request(request), engine.clock);
  if (result === undefined) throw uplink.unreachable();
  return result;
}
