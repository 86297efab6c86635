/** The daemon's methods by name. `shared/local-api.ts` says what each takes and gives. */

import { z } from 'zod';
import { RuniError, UsageError } from '../../shared/errors.js';
import {
  type Call,
  type Method,
  type PagePlace,
  type Params,
  paramSchemas,
  type ResultOf,
  type Results,
} from '../../shared/local-api.js';
import { VERSION } from '../../shared/node/install.js';
import { quoted } from '../../shared/text.js';
import { SECOND } from '../../shared/timing.js';
import type { Engine } from '../engine/engine.js';
import { locate } from '../git/locate.js';
import { describeClone } from '../model/repositories.js';
import { accept } from './accept.js';
import { check } from './check.js';
import { claim } from './claims.js';
import { health, log } from './diagnostics.js';
import { invite, join, leave, members } from './membership.js';
import { send, sent } from './messages.js';
import { mute, unmute } from './mutes.js';
import { plan } from './plan.js';
import { release } from './release.js';
import { report } from './report.js';
import { scopeIfAny, workingDirectory } from './scopes.js';
import { config, pause, preview, share } from './sharing.js';
import { status } from './status.js';
import { statusline } from './status-line.js';
import { alsoOwn, borrowed, syncSides, visible } from './sync.js';
import { repos, track, untrack } from './tracking.js';
import { planSides, trialSides, tried } from './trials.js';
import { why } from './why.js';

type Handlers = {
  [M in Method]: (engine: Engine, params: Params<M>) => Results[M] | Promise<Results[M]>;
};

const FORECASTS = { status, statusline, check, plan, why, report, accept };
const TEAMWORK = { claim, release, send, sent, join, leave, invite, members, workingDirectory };
const CHOICES = { track, untrack, repos, share, preview, pause, config, mute, unmute };
const ACTIONS = { trialSides, planSides, tried, syncSides, borrowed, alsoOwn, visible };
const LONG_POLL = 25 * SECOND;

async function changed(engine: Engine, params: Params<'changed'>): ResultOf<'changed'> {
  const { after, wait = LONG_POLL } = params;
  if (after === engine.revision.current) await engine.revision.next(Math.min(wait, LONG_POLL));
  return { revision: engine.revision.current };
}

/** An untracked clone is named too, so that the page says so and does not show another one. */
async function placeToShow(engine: Engine, params: Params<'app'>): Promise<PagePlace> {
  const scope = await scopeIfAny(engine, params);
  if (scope) return { repository: scope.repository.id, worktree: scope.tree?.id };
  const checkout = params.cwd === undefined ? undefined : locate(params.cwd)?.checkout;
  const clone = checkout && (await engine.trees.cloneOf(checkout));
  return { repository: clone && describeClone(clone, undefined).id };
}

function parse<M extends Method>(method: M, params: unknown): Params<M> {
  if (!Object.hasOwn(paramSchemas, method))
    throw new RuniError(`The daemon (${VERSION}) has no method ${quoted(method)}.`, 'Update Runi.');
  const parsed = paramSchemas[method].safeParse(params);
  if (parsed.success) return parsed.data as Params<M>;
  throw new UsageError(`Bad parameters for ${method}: ${z.prettifyError(parsed.error)}`);
}

/** Every method but `health` waits for `started`. */
export function createApi(
  engine: Engine,
  started: Promise<void>,
  linkToPage: (place: PagePlace) => Promise<string>,
): Call {
  const app: Handlers['app'] = async (_engine, params) => ({
    url: await linkToPage(await placeToShow(engine, params)),
  });
  const handlers: Handlers = {
    ...FORECASTS,
    ...TEAMWORK,
    ...CHOICES,
    ...ACTIONS,
    health,
    log,
    app,
    changed,
  };

  return async (method, params) => {
    const parsed = parse(method, params);
    if (method !== 'health') await started;
    // A method reads what was committed before it, and its caller what it has committed.
    engine.publisher.flush();
    const result = await handlers[method](engine, parsed);
    engine.publisher.flush();
    return result;
  };
}
