/** One agent on a machine with a whole company in its roster, and ways to time its hooks. */
import { once } from 'node:events';
import { request } from 'node:http';
import { createInterface } from 'node:readline';
import { hookCommand } from '../../agents/settings/commands.js';
import { type Home, homeOf } from '../../shared/node/home.js';
import { launcherPathOf } from '../../shared/node/launcher.js';
import { socketPathOf } from '../../shared/node/socket.js';
import type { Checkout } from '../../test/support/checkout.js';
import type { Machine } from '../../test/support/machine.js';
import { World } from '../../test/support/world.js';
import { type Measure, median } from '../report.js';
import { gatherCrowd } from './crowd.js';

export const SESSIONS = 200;
export const FILES_PER_SESSION = 100;
export const CLAIMS = 1_000;
const OWN_FILES = 20;
const ROUNDS = 60;
const WARM_UP_ROUNDS = 5;

/** A small process runs the hooks and times them: forking this large one would pad every figure. */
const AGENT = `
const { spawnSync } = require('node:child_process');
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { argv: [command, ...args], input } = JSON.parse(line);
  const start = performance.now();
  const { stdout } = spawnSync(command, args, { input, encoding: 'utf8' });
  console.log(JSON.stringify({ time: performance.now() - start, stdout }));
});`;

interface Agent {
  pid: number;
  run(argv: string[], input: string): Promise<{ time: number; stdout: string }>;
}

export interface Scene {
  agent: Agent;
  home: Home;
  machine: Machine;
  repo: Checkout;
  hook: string[];
}

export function startAgent(world: World, env: NodeJS.ProcessEnv): Agent {
  const child = world.spawn(process.execPath, ['-e', AGENT], env);
  const input = child.stdout as NodeJS.ReadableStream;
  const replies = createInterface({ input })[Symbol.asyncIterator]();
  return {
    pid: child.pid as number,
    async run(argv: string[], input: string): ReturnType<Agent['run']> {
      child.stdin?.write(`${JSON.stringify({ argv, input })}\n`);
      return JSON.parse((await replies.next()).value);
    },
  };
}

export function payloadOf(repo: Checkout, event: string, fields: object): string {
  return JSON.stringify({ session_id: 'bench', cwd: repo.root, hook_event_name: event, ...fields });
}

export function editOf(repo: Checkout, event: string, path: string): string {
  return payloadOf(repo, event, { tool_name: 'Write', tool_input: { file_path: repo.path(path) } });
}

export function ownPath(file: number): string {
  return `src/own${file % OWN_FILES}.ts`;
}

/** A session that holds files, half of them also held by someone in the crowd, and knows it. */
export async function withScene<T>(
  sessions: number,
  work: (scene: Scene) => Promise<T>,
): Promise<T> {
  const world = new World();
  try {
    const relay = await world.relay();
    const { machine, repo } = await world.member('ana', relay.invite('ana'), world.origin());
    const crowd = await gatherCrowd({
      admin: machine.call,
      repository: (await machine.status(repo)).repository.id as string,
      sessions,
      filesPerSession: FILES_PER_SESSION,
      claims: CLAIMS,
      pathOf: (session, file) =>
        file === 0 && session < OWN_FILES / 2 ? ownPath(session) : `lib/${session}/${file}.ts`,
    });
    const home = homeOf(machine.home);
    const hook = ['sh', '-c', hookCommand(launcherPathOf(home), 'claude')];
    const agent = startAgent(world, machine.env);
    for (let file = 0; file < OWN_FILES; file++) {
      repo.write(ownPath(file), 'new\n');
      await agent.run(hook, editOf(repo, 'PostToolUse', ownPath(file)));
    }
    const seen = (await machine.status(repo)).sessions.filter(({ own }) => !own).length;
    const told = await agent.run(hook, payloadOf(repo, 'UserPromptSubmit', { prompt: 'go' }));
    if (seen !== sessions || !told.stdout.includes('src/own')) {
      throw new Error(`The daemon sees ${seen} of ${sessions} sessions, and told: ${told.stdout}`);
    }
    return await work({ agent, home, machine, repo, hook }).finally(crowd.close);
  } finally {
    await world.close();
  }
}

/** Runs every timer once per round, so that a busy moment weighs on all alike. */
export async function interleave(
  timers: [label: string, time: (round: number) => Promise<number>][],
): Promise<Measure[]> {
  const samples = timers.map((): number[] => []);
  for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
    for (const [index, [, time]] of timers.entries()) {
      samples[index]?.push(await time(round));
      await modelThinks();
    }
  }
  return timers.map(([label], index) => ({
    label,
    value: median(samples[index]?.slice(WARM_UP_ROUNDS) ?? []),
    unit: 'ms',
  }));
}

/** The work that a hook sets off ends while the model thinks, and not during the next hook. */
function modelThinks(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, 60));
}

/** `prints` is what the command must print for the figure to count. */
export async function timeCommand(
  agent: Agent,
  argv: string[],
  input: string,
  prints = /^/,
): Promise<number> {
  const { time, stdout } = await agent.run(argv, input);
  if (!prints.test(stdout)) throw new Error(`The hook printed "${stdout}", not ${prints}.`);
  return time;
}

/** From the request's headers to the answer, as the daemon reports it in Server-Timing. */
export async function timeInDaemon({ agent, home }: Scene, payload: string): Promise<number> {
  const path = `/hook?agent=claude&parent=${agent.pid}`;
  const asking = request({ socketPath: socketPathOf(home), method: 'POST', path, agent: false });
  const [reply] = await once(asking.end(payload), 'response');
  reply.resume();
  return Number(reply.headers['server-timing'].replace('hook;dur=', ''));
}
