import type { Call } from '../../shared/local-api.js';
import { createApi } from '../api/index.js';
import { Engine } from '../engine/engine.js';
import type { Hooks } from '../engine/hooks.js';
import type { World } from '../engine/world.js';
import type { Problems } from '../platform/problems.js';
import { type OpenTabs, takeOpenTabs } from '../web/open-tabs.js';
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
  const engine = new Engine(world);
  // Loaded late, since most daemons never serve the page.
  const startPage = async (tabs?: OpenTabs): Promise<WebServer> =>
    (await import('../web/server.js')).startWebServer({ ...world, call, tabs });
  const resumePage = async (): Promise<WebServer | undefined> => {
    const tabs = takeOpenTabs(world.files);
    return tabs && startPage(tabs);
  };
  let page = resumePage().catch((error: unknown) => {
    world.log.warn({ err: error }, 'The app’s open tabs cannot follow this daemon');
    return undefined;
  });
  const call: Call = createApi(engine, engine.upkeep.start(), async (place) => {
    const starting = page.then((server) => server ?? startPage());
    page = starting.catch(() => undefined);
    return (await starting).link(place);
  });
  return {
    hook: (event, origin, deliver) => engine.hooks.receive(event, origin, deliver),
    call,
    report: world.problems.report,
    async stop(): Promise<void> {
      await Promise.all([engine.upkeep.stop(), page.then((server) => server?.close())]);
    },
  };
}
