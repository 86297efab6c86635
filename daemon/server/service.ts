import type { Call } from '../../shared/local-api.js';
import { createApi } from '../api/index.js';
import { createEngine } from '../engine/engine.js';
import type { Hooks } from '../engine/hooks.js';
import type { World } from '../engine/world.js';
import type { Problems } from '../platform/problems.js';
import type { WebServer } from '../web/server.js';

/** The daemon without its process and its socket. */
export interface Service {
  hook: Hooks['receive'];
  /** Validates the parameters itself. */
  call: Call;
  /** Shows a problem in `health` for a while, such as a payload that was refused. */
  report: Problems['report'];
  stop(): Promise<void>;
}

export function createService(world: World): Service {
  const engine = createEngine(world);
  // Loaded and started on first use, since most daemons never serve the page.
  let web: Promise<WebServer> | undefined;
  const linkToPage = async (repository: string | undefined): Promise<string> => {
    web ??= import('../web/server.js').then(({ startWebServer }) =>
      startWebServer({ call, log: world.log }),
    );
    return (await web).link(repository);
  };
  const call = createApi(engine, engine.upkeep.start(), linkToPage);
  return {
    hook: (event, origin, deliver) => engine.hooks.receive(event, origin, deliver),
    call,
    report: world.problems.report,
    async stop(): Promise<void> {
      await Promise.all([engine.upkeep.stop(), web?.then((server) => server.close())]);
    },
  };
}
