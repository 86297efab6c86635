/** The checks that rest on the daemon's own account of its health. */
import { messageOf, RuniError } from '../../shared/errors.js';
import type {
  FetchHealth,
  Health,
  WatcherHealth,
  WorkspaceHealth,
} from '../../shared/local-api.js';
import { connectToDaemon } from '../../shared/node/client.js';
import { readStartFailure } from '../../shared/node/daemon-process.js';
import type { Home } from '../../shared/node/home.js';
import { VERSION } from '../../shared/node/install.js';
import { readDaemonPid } from '../../shared/node/pid-file.js';
import { isAnswering } from '../../shared/node/socket.js';
import { whyUnwritable } from '../../shared/node/unwritable.js';
import type { Problem } from '../../shared/status.js';
import { counted } from '../../shared/text.js';
import { SECOND } from '../../shared/timing.js';
import { ago, timeLeft } from '../render/layout.js';
import { type Finding, fail, ok, skipped, warn, warnOf } from './check.js';
import type { Inspected } from './repository.js';

const HEALTH_TIMEOUT = 5 * SECOND;

export type DaemonState =
  | { state: 'running'; health: Health }
  | { state: 'stopped'; failure: Problem | undefined }
  | { state: 'silent'; problem: Problem };

export async function findDaemon(home: Home): Promise<DaemonState> {
  try {
    const call = connectToDaemon({ home, start: false, timeout: HEALTH_TIMEOUT });
    return { state: 'running', health: await call('health', {}) };
  } catch (error) {
    const pid = readDaemonPid(home);
    if (pid === undefined) return { state: 'stopped', failure: readStartFailure(home) };
    if (!(await isAnswering(home))) {
      const message = `The daemon (pid ${pid}) is running, but its socket cannot be opened.`;
      const fix = 'If it is not just starting, and this is no sandbox: runi daemon restart';
      return { state: 'silent', problem: { message, fix } };
    }
    const fix = (error instanceof RuniError && error.fix) || 'runi daemon restart';
    return { state: 'silent', problem: { message: messageOf(error), fix } };
  }
}

function describeFetch({ root, fetchedAt, failure, nextAt }: FetchHealth): Finding {
  const now = Date.now();
  const last = fetchedAt ? `last done ${ago(fetchedAt, now)}` : 'not done yet';
  if (!failure) return ok(`Fetching is on for ${root}: ${last}.`);
  return warn(
    `Fetching fails in ${root}, since ${failure}. It was ${last}, and is tried again in ${timeLeft(nextAt, now)}.`,
    'Remove that cause, or turn fetching off: runi config fetch off',
  );
}

function describeDaemon(daemon: DaemonState): Finding[] {
  if (daemon.state === 'silent') return [fail(daemon.problem.message, daemon.problem.fix)];
  if (daemon.state === 'stopped') {
    const { failure } = daemon;
    if (failure) return [fail(`Its last start failed. ${failure.message}`, failure.fix)];
    return [warn('Not running. The next hook or command starts it.', 'runi daemon start')];
  }
  const { version, pid, paused } = daemon.health;
  const found = [ok(`Running, version ${version}, pid ${pid}.`)];
  if (version !== VERSION) {
    found.push(
      warn(`This command is version ${VERSION}.`, 'With the newer one: runi daemon start'),
    );
  }
  found.push(...(daemon.health.fetches ?? []).map(describeFetch));
  if (paused) found.push(warn('Publishing is paused, so teammates see nothing.', 'runi resume'));
  return found;
}

export function checkDaemon(
  home: Home,
  daemon: DaemonState,
  inspected: Inspected | undefined,
): Finding[] {
  const unwritable = whyUnwritable(home);
  const reported = daemon.state === 'running' ? daemon.health.problems : [];
  const problems = [...reported, ...(inspected?.problems ?? [])];
  const distinct = new Map(problems.map((problem) => [problem.message, problem]));
  return [
    ...(unwritable ? [fail(unwritable.message, unwritable.fix)] : []),
    ...describeDaemon(daemon),
    ...Array.from(distinct.values(), warnOf),
  ];
}

function describeWorkspace(workspace: WorkspaceHealth): Finding {
  const { name, url, member, state, roundTripMs, problem } = workspace;
  if (state === 'connected' && problem) return fail(problem.message, problem.fix);
  if (state === 'connected') {
    const delay = roundTripMs === undefined ? '' : `, ${Math.round(roundTripMs)} ms`;
    return ok(`Connected to ${name} at ${url} as ${member}${delay}.`);
  }
  return fail(
    `Not connected to ${name} at ${url}, so teammates are unknown. ${problem?.message ?? ''}`.trim(),
    problem?.fix ?? 'Check that the relay is running and in reach. Runi reconnects by itself.',
  );
}

export function checkRelay(daemon: DaemonState, inspected: Inspected | undefined): Finding[] {
  const workspaces = daemon.state === 'running' ? daemon.health.workspaces : inspected?.workspaces;
  if (inspected?.lost) return [fail(inspected.lost.message, inspected.lost.fix)];
  if (workspaces?.length === 0) return [ok("None joined, so Runi sees this machine's sessions.")];
  if (daemon.state !== 'running') return [skipped('needs the daemon')];
  const found = daemon.health.workspaces.map(describeWorkspace);
  const repository = inspected?.repository;
  if (repository?.tracked && !repository.workspace && !repository.offer) {
    const message = `${repository.name} is not shared with the team`;
    found.push(
      repository.isKeptLocal
        ? ok(`${message}, as you chose.`)
        : warn(`${message}.`, 'To share it: runi track'),
    );
  }
  return found;
}

function watcherProblems({ root, partial, error }: WatcherHealth): Finding[] {
  if (error)
    return [
      fail(
        `Cannot scan ${root}: ${error}`,
        'Mend that cause, and check that git status works there.',
      ),
    ];
  if (!partial) return [];
  return [
    warn(
      `Part of ${root} is left to the timer, so an editor's changes there show late: ${partial}`,
      'Ignore folders that nobody edits. On Linux, raise fs.inotify.max_user_watches if it is reached.',
    ),
  ];
}

export function checkWatcher(daemon: DaemonState): Finding[] {
  if (daemon.state !== 'running') return [skipped('needs the daemon')];
  const { watchers } = daemon.health;
  const folders = watchers.reduce((sum, { directories }) => sum + directories, 0);
  return [
    ok(`Watching ${counted(folders, 'folder')} in ${counted(watchers.length, 'worktree')}.`),
    ...watchers.flatMap(watcherProblems),
  ];
}
