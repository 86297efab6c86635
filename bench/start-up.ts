/** What starting `runi mcp` and `runi status` costs, beside Node itself. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Checkout } from '../test/support/checkout.js';
import { overlappingSessions } from '../test/support/hooks.js';
import { CLI } from '../test/support/run.js';
import { World } from '../test/support/world.js';
import { against, type Figure, type Measure, median } from './report.js';
import { peakMegabytes } from './support/process-usage.js';

const ROUNDS = 31;

const INITIALIZE = JSON.stringify({
  jsonrpc: '2.0',
  id: 1,
  method: 'initialize',
  params: {
    protocolVersion: '2025-06-18',
    capabilities: {},
    clientInfo: { name: 'bench', version: '1' },
  },
});

const BARE_SERVER = `process.stdin.on('data', () => process.stdout.write('"serverInfo"'))`;

interface Sample {
  time: number;
  megabytes: number;
}

/** Up to the answer to `initialize`. */
async function startServer(repo: Checkout, args: string[]): Promise<Sample> {
  const start = performance.now();
  const child = spawn(process.execPath, args, { cwd: repo.root, env: repo.env });
  child.stdin.write(`${INITIALIZE}\n`);
  const [answer] = await once(child.stdout, 'data');
  const sample = { time: performance.now() - start, megabytes: peakMegabytes(child.pid as number) };
  child.stdin.end();
  await once(child, 'close');
  if (!String(answer).includes('serverInfo')) throw new Error(`The server answered ${answer}`);
  return sample;
}

/** Up to its exit. */
async function runCommand(repo: Checkout, args: string[], prints = ''): Promise<number> {
  const start = performance.now();
  const child = spawn(process.execPath, args, { cwd: repo.root, env: repo.env });
  let printed = '';
  child.stdout.on('data', (chunk) => (printed += chunk));
  await once(child, 'close');
  if (!printed.includes(prints)) throw new Error(`The command printed ${printed}`);
  return performance.now() - start;
}

/** One of each in turn, so that a busy moment weighs on all alike. */
async function runRound(repo: Checkout) {
  return {
    bareServer: await startServer(repo, ['-e', BARE_SERVER]),
    server: await startServer(repo, [CLI, 'mcp']),
    node: await runCommand(repo, ['-e', '0']),
    status: await runCommand(repo, [CLI, 'status'], 'src/auth.ts'),
  };
}

type Round = Awaited<ReturnType<typeof runRound>>;

export async function run(): Promise<Figure[]> {
  const world = new World();
  const rounds: Round[] = [];
  try {
    const { repo } = await overlappingSessions(world);
    for (let round = 0; round < ROUNDS; round++) rounds.push(await runRound(repo));
  } finally {
    await world.close();
  }
  const measure = (label: string, unit: string, of: (round: Round) => number): Measure => ({
    label,
    unit,
    value: median(rounds.map(of)),
  });
  const bare = 'a bare Node that answers';
  return [
    against(
      measure('runi mcp, up to its answer to initialize', 'ms', ({ server }) => server.time),
      measure(bare, 'ms', ({ bareServer }) => bareServer.time),
      4,
    ),
    against(
      measure('runi mcp, peak memory by then', 'MB', ({ server }) => server.megabytes),
      measure(bare, 'MB', ({ bareServer }) => bareServer.megabytes),
      1.5,
    ),
    against(
      measure('runi status, with two worktrees that overlap', 'ms', ({ status }) => status),
      measure('node -e 0', 'ms', ({ node }) => node),
      2.5,
    ),
  ];
}
