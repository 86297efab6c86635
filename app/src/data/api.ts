import { RuniError } from '../../../shared/errors.js';
import type { Method, PagePlace, Params, Results } from '../../../shared/local-api.js';
import { type Reconnection, type SignedIn, seal, unseal } from '../../../shared/page-api.js';
import { SECOND } from '../../../shared/timing.js';
import { parseRoute } from '../rules/route.js';
import { packStored, unpackStored } from './stored.js';

/** Above the first scan of a very large worktree. */
const TIMEOUT = 45 * SECOND;
const KEY_ITEM = 'runi-key';
const UNAUTHORIZED = 401;

/** The page cannot use the daemon at all, whatever it asks. */
export class Disconnected extends RuniError {
  constructor(message: string, fix: string) {
    // The demo's daemon is not the one that `runi` reaches from the user's own terminal.
    const { demo } = parseRoute(location.search);
    super(message, demo ? 'Run `runi demo --app` to start the demo again.' : fix);
  }
}

/** Why the link that opened this page did not sign it in, if it did not. */
let linkRefusal: Error | undefined;

/** In no storage, where a program that takes the daemon's port could read it. */
let reconnectKey: string | undefined;
const TAB = crypto.randomUUID();

interface Reply {
  status: number;
  body: { message: string; fix: string };
}

async function post(name: string, params: object, signal?: AbortSignal): Promise<Reply> {
  const timeout = AbortSignal.timeout(TIMEOUT);
  try {
    const response = await fetch(`/runi/${name}`, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        'x-runi-key': localStorage.getItem(KEY_ITEM) ?? '',
      },
      body: JSON.stringify(params),
      signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
    });
    return { status: response.status, body: await response.json() };
  } catch {
    throw new Disconnected(
      'The daemon is not answering.',
      'If this page does not recover once the daemon or your forwarded port is back, run `runi app` for a new link.',
    );
  }
}

function resultOf<Result>({ status, body }: Reply): Result {
  if (status === 200) return body as Result;
  if (status === UNAUTHORIZED) throw linkRefusal ?? new Disconnected(body.message, body.fix);
  throw new RuniError(body.message, body.fix);
}

export async function call<M extends Method>(
  method: M,
  params: Params<M>,
  signal?: AbortSignal,
): Promise<Results[M]> {
  return resultOf(await post(method, params, signal));
}

export async function shareOffered(place: PagePlace): Promise<void> {
  resultOf(await post('share-offered', place));
}

/** After a restart, moves to the address of the new daemon. Rejects where there is none. */
export async function followRestart(signal: AbortSignal): Promise<void> {
  if (!reconnectKey) return;
  const reply = await post('reconnect', { sealed: await seal(reconnectKey, TAB) }, signal);
  const { sealed } = resultOf<{ sealed: number[] }>(reply);
  const { hostName, token } = (await unseal(reconnectKey, sealed)) as Reconnection;
  reconnectKey = undefined;
  const fragment = new URLSearchParams({ token });
  packStored(fragment);
  const address = new URL(location.href);
  address.hostname = hostName;
  address.hash = fragment.toString();
  location.replace(address);
}

function fragmentOfAddress(): URLSearchParams {
  return new URLSearchParams(location.hash.slice(1));
}

export function tokenInAddress(): string | null {
  return fragmentOfAddress().get('token');
}

/** Trades the token in the address for credentials, and takes it out of the address. */
export async function signIn(): Promise<void> {
  const fragment = fragmentOfAddress();
  const token = fragment.get('token');
  if (!token) return;
  history.replaceState(null, '', location.pathname + location.search);
  try {
    const reply = await post('sign-in', { token });
    const signedIn = resultOf<SignedIn>(reply);
    localStorage.setItem(KEY_ITEM, signedIn.key);
    reconnectKey = signedIn.reconnectKey;
    unpackStored(fragment);
  } catch (error) {
    // A used link still works in the browser that used it, so this is told only if a call fails.
    linkRefusal = error as Error;
  }
}
