import type { Call, PagePlace } from '../../shared/local-api.js';
import { createApi } from '../api/index.js';
import { Engine } from '../engine/engine.js';
import type { Hooks } from '../engine/hooks.js';
import type { World } from '../engine/world.js';
import type { Problems } from '../platform/problems.js';
import type { WebOptions, WebServer } from '../web/server.js';

/** The daemon without its process and its socket. */
export interface Service {
  hook: Hooks['receive'];
  /** Validates the parameters itself. */
  call: Call;
  /** Shows a problem in `health` for a while, such as a payload that was refused. */
  report: Problems['report'];
  stop(): Promise<void>;
}

class PageHost {
  private server: Promise<WebServer | undefined> = Promise.resolve(undefined);

  constructor(private readonly options: WebOptions) {}

  /** A URL with a fresh one-time token. */
  async link(place: PagePlace): Promise<string> {
    const starting = this.server.then((server) => server ?? this.start());
    this.server = starting.catch(() => undefined);
    return (await starting).link(place);
  }

  async close(): Promise<void> {
    await (await this.server)?.close();
  }

  private async start(): Promise<WebServer> {
    // Loaded late, since most daemons never serve the page.
    const { startWebServer } = await import('../web/server.js');
    return startWebServer(this.options);
  }
}

export function createService(world: World): Service {
  const engine = new Engine(world);
  const call = createApi(engine, engine.upkeep.start(), (place) => page.link(place));
  const page: PageHost = new PageHost({ ...world, call });
  return {
    hook: (event, origin, deliver) => engine.hooks.receive(event, origin, deliver),
    call,
    report: world.problems.report,
    async stop(): Promise<void> {
      await Promise.all([engine.upkeep.stop(), page.close()]);
    },
  };
}
