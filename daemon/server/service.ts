import type { Call } from '../../shared/local-api.js';
import { createApi } from '../api/index.js';
import { Engine } from '../engine/engine.js';
import type { Hooks } from '../engine/hooks.js';
import type { World } from '../engine/world.js';
import type { Problems } from '../platform/problems.js';
import { PageHost } from '../web/host.js';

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
