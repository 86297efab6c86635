import type { Command } from 'commander';
import { RuniError } from '../../shared/errors.js';
import { connectToDaemon } from '../../shared/node/client.js';
import { stopDaemon } from '../../shared/node/daemon-process.js';
import { homeOf, makePrivateDirectory } from '../../shared/node/home.js';
import { addNetworkSettings, replaceNetworkSettings } from '../../shared/node/network-settings.js';
import { readDaemonPid } from '../../shared/node/pid-file.js';
import { isAnswering } from '../../shared/node/socket.js';
import { shortAge } from '../../shared/timing.js';
import { note, print, printJson } from '../output.js';

async function start(): Promise<void> {
  addNetworkSettings(homeOf(), process.env);
  const call = connectToDaemon();
  // Answered only once the daemon has picked up its worktrees and tried its relays.
  await call('repos', {});
  const { pid, version } = await call('health', {});
  print(`The daemon is running: version ${version}, pid ${pid}.`);
}

async function stop(): Promise<void> {
  const pid = await stopDaemon(homeOf());
  if (pid === undefined) print('The daemon is not running.');
  else print(`Stopped the daemon (pid ${pid}). The next hook or command starts it again.`);
}

async function restart(): Promise<void> {
  await stopDaemon(homeOf());
  replaceNetworkSettings(homeOf(), process.env);
  await start();
}

async function runInForeground(): Promise<void> {
  const home = homeOf();
  const { runDaemon } = await import('../../daemon/run.js');
  makePrivateDirectory(home.root);
  if (!(await runDaemon(home))) {
    throw new RuniError('The daemon is already running.', 'runi daemon stop');
  }
  note(`The daemon is running: pid ${process.pid}, log in ${home.logs}. Ctrl-C stops it.`);
}

async function status({ json }: { json?: boolean }): Promise<void> {
  const home = homeOf();
  if (!(await isAnswering(home))) {
    const pid = readDaemonPid(home) ?? null;
    if (json) printJson({ running: false, pid });
    else if (pid === null) print('The daemon is not running. The next hook or command starts it.');
    else print(`The daemon (pid ${pid}) is starting or stopping.`);
    process.exitCode = 1;
    return;
  }
  const health = await connectToDaemon({ start: false })('health', {});
  if (json) return printJson({ running: true, ...health });
  const age = shortAge(Date.now() - Date.parse(health.startedAt));
  print(`The daemon is running: version ${health.version}, pid ${health.pid}, for ${age}.`);
}

export function registerDaemon(program: Command): void {
  const daemon = program
    .command('daemon')
    .description('control the background process, which otherwise starts by itself');
  daemon.command('start').description('start it, unless it is running').action(start);
  daemon.command('stop').description('stop it, until the next hook or command').action(stop);
  daemon.command('restart').description('stop it, even if hung, and start it').action(restart);
  daemon.command('run').description('run it in the foreground').action(runInForeground);
  daemon
    .command('status')
    .description('say whether it is running; exit 1 if not')
    .option('--json', 'print JSON')
    .action(status);
}
