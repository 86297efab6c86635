/** The one way to call the daemon. It is on every command's start-up path, so it loads no zod. */

import type { ChildProcess } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, messageOf, RuniError, UsageError } from '../errors.js';
import type { Call, Method, Params, Results } from '../local-api.js';
import { SECOND } from '../timing.js';
import { readStartFailure, spawnDaemon } from './daemon-process.js';
import { type Home, homeOf } from './home.js';
import { DIST, VERSION } from './install.js';
import { readDaemonPid } from './pid-file.js';
import { foundNobody, MAKING_WAY, post, type Reply, VERSION_HEADER } from './socket.js';
import { whyUnwritable } from './unwritable.js';

const START_TIMEOUT = 30 * SECOND;
const RETRY_INTERVAL = 25;
/** Above the long poll of `changed`, and above a first scan of a very large worktree. */
const CALL_TIMEOUT = 45 * SECOND;
/** `health` is answered from memory, so silence soon means a hung daemon. */
const HEALTH_TIMEOUT = 10 * SECOND;
/** After a downgrade in place, a client that is still running would replace daemons for ever. */
const MAX_REPLACEMENTS = 3;

export interface ClientOptions {
  home?: Home;
  /** The environment of a daemon that this client starts. */
  env?: NodeJS.ProcessEnv;
  /** The built files of a daemon that this client starts. */
  dist?: string;
  /** False neither starts a daemon nor replaces one. */
  start?: boolean;
  /** Milliseconds to wait for an answer, in place of each method's own. */
  timeout?: number;
}

/** The body of every reply but a 200. */
export interface Failure {
  message: string;
  fix?: string;
  usage?: boolean;
}

function unreachable(error: unknown, timeout: number): RuniError {
  const code = codeOf(error);
  if (code === 'ABORT_ERR') {
    return new RuniError(
      `The daemon did not answer within ${timeout / SECOND} s.`,
      'runi daemon restart',
    );
  }
  if (code === 'EACCES' || code === 'EPERM') {
    return new RuniError(
      `This process may not open the daemon's socket (${code}).`,
      'Run the command outside the sandbox, as the user who owns ~/.runi.',
    );
  }
  return new RuniError(
    `The connection to the daemon broke (${code ?? messageOf(error)}).`,
    'Run the command again. If that fails too: runi daemon restart',
  );
}

function resultOf<M extends Method>({ status, body }: Reply): Results[M] {
  if (status === 200) return JSON.parse(body);
  const { message, fix, usage }: Failure = JSON.parse(body);
  throw new (usage ? UsageError : RuniError)(message, fix);
}

/** Sees to it that a daemon is on its way, given the one that was last started for this call. */
function keepStarting(home: Home, options: ClientOptions, last?: ChildProcess): typeof last {
  if (last?.exitCode === null && last.signalCode === null) return last;
  if (readDaemonPid(home) !== undefined) return last;
  if (last?.exitCode) {
    const failure = whyUnwritable(home) ?? readStartFailure(home);
    throw new RuniError(
      `The daemon could not start. ${failure?.message ?? `It exited with code ${last.exitCode}.`}`,
      failure?.fix ?? 'runi daemon run shows why.',
    );
  }
  try {
    return spawnDaemon(home, options.dist ?? DIST, options.env ?? process.env);
  } catch (error) {
    throw new RuniError(
      `The daemon could not start: ${messageOf(error)}`,
      `Check that HOME is right and that you can write to ${home.root}.`,
    );
  }
}

export function connectToDaemon(options: ClientOptions = {}): Call {
  const { home = homeOf(), start = true } = options;
  let replacements = 0;

  /** Undefined where no daemon took the call. */
  async function send(method: Method, body: string): Promise<Reply | undefined> {
    const timeout = options.timeout ?? (method === 'health' ? HEALTH_TIMEOUT : CALL_TIMEOUT);
    const mayReplace = start && replacements < MAX_REPLACEMENTS;
    const headers = mayReplace ? { [VERSION_HEADER]: VERSION } : undefined;
    try {
      const reply = await post(home, { path: `/call/${method}`, body, timeout, headers });
      if (reply.status !== MAKING_WAY) return reply;
      replacements++;
      return undefined;
    } catch (error) {
      if (foundNobody(error)) return undefined;
      throw unreachable(error, timeout);
    }
  }

  return async <M extends Method>(method: M, params: Params<M>): Promise<Results[M]> => {
    const deadline = performance.now() + START_TIMEOUT;
    let started: ChildProcess | undefined;
    while (performance.now() < deadline) {
      const reply = await send(method, JSON.stringify(params));
      if (reply) return resultOf<M>(reply);
      if (!start) throw new RuniError('The daemon is not running.', 'runi daemon start');
      started = keepStarting(home, options, started);
      await sleep(RETRY_INTERVAL);
    }
    throw new RuniError(
      `The daemon did not open its socket within ${START_TIMEOUT / SECOND} s.`,
      `runi daemon restart. Its log is in ${home.logs}.`,
    );
  };
}
