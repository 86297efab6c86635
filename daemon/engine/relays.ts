import type { RelayRequest, RelayResult } from '../../shared/protocol.js';
import { TIMING } from '../../shared/timing.js';
import type { Core } from '../core.js';
import { within } from '../platform/waiting.js';
import { Unsettled } from '../team/requests.js';
import type { Workspace } from '../team/workspace.js';
import { hearFromRelay } from './scopes.js';

/** For a command that cannot be carried out without the relay. Throws `Unsettled` in that case. */
export async function askRelay<Request extends RelayRequest>(
  core: Core,
  workspace: Workspace,
  request: Request,
): Promise<RelayResult<Request['op']>> {
  const { uplink } = workspace;
  if (!uplink) throw new Unsettled('This needs a relay.', 'runi join LINK');
  if (!uplink.connected) await hearFromRelay(core, workspace);
  const result = await within(TIMING.relayRequest, uplink.request(request));
  if (result === undefined) throw uplink.unreachable();
  return result;
}
