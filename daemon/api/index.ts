/** The daemon's methods by name. `shared/local-api.ts` says what each takes and gives. */
import { z } from 'zod';
import { RuniError } from '../../shared/errors.js';
import {
  type Call,
  type Method,
  type Params,
  paramSchemas,
  type Results,
} from '../../shared/local-api.js';
import type { Logger } from '../../shared/node/logger.js';
import { quoted } from '../../shared/text.js';
import { SECOND } from '../../shared/timing.js';
import type { Core } from '../core.js';
import { scopeIfAny } from '../engine/scopes.js';
import { locate } from '../git/locate.js';
import { describeClone } from '../model/repositories.js';
import type { WebServer } from '../web/server.js';
import { check } from './check.js';
import { claim, release } from './claims.js';
import { health } from './health.js';
import { log } from './log.js';
import { invite, join, leave, members } from './membership.js';
import { send, sent } from './messages.js';
import { mute, unmute } from './mutes.js';
import { pause, preview, share } from './sharing.js';
import { status } from './status.js';
import { repos, track, untrack } from './tracking.js';

type Handlers = {
  [M in Method]: (core: Core, params: Params<M>) => Results[M] | Promise<Results[M]>;
};

const LONG_POLL = 25 * SECOND;

function config({ preferences }: Core, { key, value }: Params<'config'>): Results['config'] {
  if (key !== undefined) preferences.configure(key, value);
  return preferences.settings;
}

async function changed(core: Core, { after }: Params<'changed'>): Promise<Results['changed']> {
  if (after === core.revision.current) await core.revision.next(LONG_POLL);
  return { revision: core.revision.current };
}

/** An untracked clone is named too, so that the page says so and does not show another one. */
async function repositoryToShow(core: Core, params: Params<'app'>): Promise<string | undefined> {
  const scope = await scopeIfAny(core, params);
  if (scope) return scope.repository.id;
  const checkout = params.cwd === undefined ? undefined : locate(params.cwd)?.checkout;
  return checkout && describeClone(await core.trees.clones.recall(checkout), undefined).id;
}

function parse<M extends Method>(method: M, params: unknown): Params<M> {
  if (!Object.hasOwn(paramSchemas, method)) {
    throw new RuniError(`The daemon has no method ${quoted(method)}.`, 'runi daemon restart');
  }
  const parsed = paramSchemas[method].safeParse(params);
  if (parsed.success) return parsed.data as Params<M>;
  throw new RuniError(`Bad parameters for ${method}: ${z.prettifyError(parsed.error)}`, undefined, {
    usage: true,
  });
}

export function createApi(
  core: Core,
  { logger, resumed }: { logger: Logger; resumed: Promise<void> },
): { call: Call; close(): Promise<void> } {
  // Loaded and started on first use, since most daemons never serve the page.
  let web: Promise<WebServer> | undefined;
  const app: Handlers['app'] = async (_core, params) => {
    const repository = await repositoryToShow(core, params);
    web ??= import('../web/server.js').then((module) =>
      module.startWebServer({ call, log: logger }),
    );
    return { url: (await web).link(repository) };
  };

  const handlers: Handlers = {
    app,
    changed,
    check,
    claim,
    config,
    health,
    invite,
    join,
    leave,
    log,
    members,
    mute,
    pause,
    preview,
    release,
    repos,
    send,
    sent,
    share,
    status,
    track,
    unmute,
    untrack,
  };

  const call: Call = async (method, params) => {
    const parsed = parse(method, params);
    if (method !== 'health') await resumed;
    return handlers[method](core, parsed);
  };
  return { call, close: async () => (await web)?.close() };
}
