import type { AgentEvent } from '../../agents/events.js';
import type { Home } from '../../shared/node/home.js';
import type { Logger } from '../../shared/node/logger.js';
import { SECOND } from '../../shared/timing.js';
import { createApi } from '../api/index.js';
import type { Core } from '../core.js';
import { Grader } from '../engine/grader.js';
import { handleEvent, needsProcess } from '../engine/hooks.js';
import { treeReactions, workspaceReactions } from '../engine/perform.js';
import { Publisher } from '../engine/publisher.js';
import { Trees } from '../engine/trees.js';
import { startHousekeeping } from '../engine/upkeep.js';
import { leaveWorktree, reap } from '../model/sessions/lifetime.js';
import { randomId } from '../platform/ids.js';
import { Problems } from '../platform/problems.js';
import { StateFiles } from '../platform/state-files.js';
import { Queues, Revision, within } from '../platform/waiting.js';
import { dialWebSocket } from '../platform/web-socket.js';
import { Journal } from '../store/journal.js';
import { Preferences } from '../store/preferences.js';
import { Registry } from '../store/registry.js';
import { Sessions } from '../store/session-files.js';
import { Workspaces } from '../team/workspaces.js';
import type { Deliver, EventOrigin, Service } from './service.js';

/** One worktree on a stalled disk must not keep the others from being published. */
const FIRST_SCANS_WAIT = 20 * SECOND;

function assemble(home: Home, log: Logger): Core {
  const problems = new Problems(log);
  const revision = new Revision();
  const files = new StateFiles(home, problems.report);
  const around = { dial: dialWebSocket, now: Date.now, random: Math.random, boot: randomId() };
  const preferences = new Preferences(files);
  const workspaces = new Workspaces(
    files,
    around,
    workspaceReactions(() => core),
  );
  const registry = new Registry(files, workspaces);
  const trees = new Trees(
    files,
    registry,
    log,
    treeReactions(() => core),
  );
  const sessions = new Sessions(files, problems.reportError);
  const core: Core = {
    preferences,
    workspaces,
    registry,
    trees,
    sessions,
    publisher: new Publisher({ preferences, sessions, trees, workspaces }),
    grader: new Grader(trees, () => revision.bump()),
    journal: new Journal(home, problems.reportError),
    problems,
    revision,
  };
  return core;
}

/** Picks up where the last daemon stopped, and only then says anything about its sessions. */
async function resume(core: Core): Promise<void> {
  const roots = core.sessions.live.flatMap(({ places }) => places.map(({ root }) => root));
  await core.trees.restore(roots);
  for (const root of roots) if (!core.trees.get(root)) leaveWorktree(core, root);
  const scans = core.trees.all.flatMap(({ worktree }) => worktree.settling() ?? []);
  await within(FIRST_SCANS_WAIT, Promise.all(scans));
  reap(core, Date.now());
  for (const { claims } of core.workspaces.all) {
    claims.release(({ session }) => (core.sessions.get(session)?.state ?? 'ended') === 'ended');
  }
}

export async function createService({ home, log }: { home: Home; log: Logger }): Promise<Service> {
  const core = assemble(home, log);
  for (const workspace of core.workspaces.joined) {
    workspace.claims.setPaused(core.preferences.paused);
    workspace.uplink?.tick();
  }
  const stopHousekeeping = startHousekeeping(core);
  const resumed = resume(core)
    .catch(core.problems.reportError)
    .then(() => core.publisher.start());
  const api = createApi(core, { logger: log, resumed });
  const queues = new Queues();

  return {
    hook(event: AgentEvent, origin: EventOrigin, deliver: Deliver): Promise<void> {
      const process = needsProcess(core, event) ? origin.findAgent() : undefined;
      return queues.run(`${event.agent} ${event.session}`, async () => {
        const handled = handleEvent(core, event, { at: Math.round(origin.at), process });
        const result = await handled.catch((error) => void core.problems.reportError(error));
        const hasArrived = await deliver(result?.answer ?? {});
        if (!hasArrived) result?.retract();
      });
    },
    call: api.call,
    report: core.problems.report,
    async stop(): Promise<void> {
      stopHousekeeping();
      core.publisher.flush();
      core.sessions.saveAll();
      core.journal.flush();
      for (const { uplink } of core.workspaces.joined) uplink?.close();
      await Promise.all([api.close(), core.trees.stop()]);
    },
  };
}
