/** One relay under a company's load. Usage: npm run bench -- relay [DAEMONS] [SECONDS] */
import { type ChildProcess, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { Ledger } from '../relay/core/ledger.js';
import { invite, join as joinByInvite } from '../relay/rules/invites.js';
import { track } from '../relay/rules/repositories.js';
import { secureRandom, workspaceIdOf } from '../relay/secrets.js';
import { withStore } from '../relay/store/open.js';
import { DAY, SECOND } from '../shared/timing.js';
import { REPOSITORY } from '../test/support/relay/frames.js';
import { freePort, World } from '../test/support/world.js';
import { type Figure, median, percentile, timed } from './report.js';
import { Crowd } from './support/stand-ins.js';

const TEAM_SIZE = 50;
const CHANGES_PER_SECOND = 200;
const WARM_UP_SECONDS = 3;
const BARE = 'a bare ws broadcast';

interface Load {
  teams: number;
  seconds: number;
}

interface Outcome {
  delays: number[];
  megabytes: number;
}

export async function run([daemons = '5000', seconds = '20']: string[]): Promise<Figure[]> {
  const load = { teams: Math.ceil(Number(daemons) / TEAM_SIZE), seconds: Number(seconds) };
  const world = new World();
  try {
    const bare = await loadBareServer(world, load);
    const relay = await loadRelay(world, load);
    const crowd = `${load.teams * TEAM_SIZE} daemons`;
    const [p99, bareP99] = [percentile(relay.delays, 0.99), percentile(bare.delays, 0.99)];
    return [
      {
        label: `A change to a teammate, ${crowd}, ${CHANGES_PER_SECOND} changes a second, median`,
        value: median(relay.delays),
        unit: 'ms',
        baseline: { label: BARE, value: median(bare.delays), unit: 'ms' },
      },
      {
        label: 'The same, 99th percentile',
        value: p99,
        unit: 'ms',
        baseline: { label: BARE, value: bareP99, unit: 'ms' },
        target: { text: 'within 3 ×', met: p99 <= 3 * bareP99 },
      },
      {
        label: "The relay's resident memory",
        value: relay.megabytes,
        unit: 'MB',
        baseline: { label: BARE, value: bare.megabytes, unit: 'MB' },
        target: { text: '300 MB', met: relay.megabytes <= 300 },
      },
      {
        label: `From kill -9 to all ${crowd} back, with presence and claims`,
        value: relay.restartSeconds,
        unit: 's',
        target: { text: '60 s', met: relay.restartSeconds <= 60 },
      },
    ];
  } finally {
    await world.close();
  }
}

async function loadBareServer(world: World, load: Load): Promise<Outcome> {
  // Bundled, so that the baseline's memory does not include a TypeScript loader.
  const outfile = join(world.root, 'bare.cjs');
  const entryPoints = [fileURLToPath(new URL('./support/bare-broadcast.ts', import.meta.url))];
  await build({ entryPoints, outfile, bundle: true, platform: 'node' });
  const port = await freePort();
  const server = world.spawn(process.execPath, [outfile, String(port)]);
  await once(server.stdout ?? server, 'data');
  const crowd = new Crowd(
    Array.from({ length: load.teams * TEAM_SIZE }, (_, n) => ({
      url: `ws://127.0.0.1:${port}/${Math.floor(n / TEAM_SIZE)}`,
    })),
  );
  try {
    return await measure(crowd, server, load);
  } finally {
    crowd.dismiss();
    server.kill();
  }
}

async function loadRelay(world: World, load: Load): Promise<Outcome & { restartSeconds: number }> {
  const data = join(world.root, 'relay');
  const tokens = await enrol(data, load.teams);
  const relay = await world.relay(['--data', data]);
  const crowd = new Crowd(tokens.map((token) => ({ url: relay.url, token })));
  try {
    const outcome = await measure(crowd, relay.process, load);
    const restart = await timed(async () => {
      await relay.kill();
      await relay.start();
      await crowd.ready();
    });
    return { ...outcome, restartSeconds: restart / SECOND };
  } finally {
    crowd.dismiss();
  }
}

async function measure(
  crowd: Crowd,
  server: ChildProcess | undefined,
  load: Load,
): Promise<Outcome> {
  await crowd.connect();
  await sleep(SECOND);
  await crowd.makeChanges(CHANGES_PER_SECOND, WARM_UP_SECONDS, TEAM_SIZE - 1);
  const delays = await crowd.makeChanges(CHANGES_PER_SECOND, load.seconds, TEAM_SIZE - 1);
  const kibibytes = Number(execFileSync('ps', ['-o', 'rss=', '-p', String(server?.pid)]));
  return { delays, megabytes: (kibibytes * 1024) / 1e6 };
}

/** Writes the teams straight to the store, and returns a token for each member. */
function enrol(data: string, teams: number): Promise<string[]> {
  return withStore({ data }, 'write', async (store) => {
    const tokens: string[] = [];
    for (let team = 0; team < teams; team++) {
      const name = `team-${team}`;
      const ledger = new Ledger(
        { store, now: Date.now, random: secureRandom },
        workspaceIdOf(name),
      );
      await ledger.transact((edit) => track(edit, { member: '', machine: '' }, REPOSITORY));
      for (let number = 0; number < TEAM_SIZE; number++) {
        const terms = { member: `member-${number}`, admin: false, reusable: false, ttl: DAY };
        const { code } = await ledger.transact((edit) => invite(edit, name, terms, null));
        tokens.push((await ledger.transact((edit) => joinByInvite(edit, code, 'pc'))).token);
      }
    }
    return tokens;
  });
}
