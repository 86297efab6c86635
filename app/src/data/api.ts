import { RuniError } from '../../../shared/errors.js';
import type { Method, Params, Results } from '../../../shared/local-api.js';
import { SECOND } from '../../../shared/timing.js';
import { parseRoute } from '../rules/route.js';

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
      'Run `runi app` for a new link. If you use a forwarded port, open it again, and this page recovers by itself.',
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

export function tokenInAddress(): string | null {
  return new URLSearchParams(location.hash.slice(1)).get('token');
}

/** Trades the token in the address for credentials, and takes it out of the address. */
export async function signIn(): Promise<void> {
  const token = tokenInAddress();
  if (!token) return;
  history.replaceState(null, '', location.pathname + location.search);
  try {
    const reply = await post('sign-in', { token });
    const { key } = resultOf<{ key: string }>(reply);
    localStorage.setItem(KEY_ITEM, key);
  } catch (error) {
    // A used link still works in the browser that used it, so this is told only if a call fails.
    linkRefusal = error as Error;
  }
}
