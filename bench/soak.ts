/**
 * 100,000 hook events from 1,000 short sessions, and the daemon's footprint halfway and at the end.
 * Usage: soak [SESSIONS]
 */
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { homeOf } from '../shared/node/home.js';
import { post } from '../shared/node/socket.js';
import type { Checkout } from '../test/support/checkout.js';
import type { Machine } from '../test/support/machine.js';
import { numberedLines, World } from '../test/support/world.js';
import type { Figure, Measure } from './report.js';
import { sizeOf } from './support/arguments.js';

const SESSIONS = 1_000;
const EVENTS_PER_SESSION = 100;
/** Long enough for ended sessions to be forgotten. */
const REST = 15_000;
/** The decision log and the daemon's log may each be anywhere between two rotations. */
const SLACK: Record<string, number> = { MB: 15, '': 2, kB: 600 };

function footprint({ daemonPid, home }: Machine): Measure[] {
  const proc = `/proc/${daemonPid}`;
  const resident = /VmRSS:\s+(\d+)/.exec(readFileSync(`${proc}/status`, 'utf8'))?.[1];
  const descriptors = readdirSync(`${proc}/fdinfo`);
  const watches = descriptors
    .map((descriptor) => readFileSync(`${proc}/fdinfo/${descriptor}`, 'utf8'))
    .flatMap((info) => info.match(/^inotify /gm) ?? []);
  const stored = readdirSync(homeOf(home).root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .reduce((sum, file) => sum + statSync(join(file.parentPath, file.name)).size, 0);
  return [
    { label: 'memory', value: Number(resident) / 1024, unit: 'MB' },
    { label: 'descriptors', value: descriptors.length, unit: '' },
    { label: 'watches', value: watches.length, unit: '' },
    { label: 'size of ~/.runi', value: stored / 1024, unit: 'kB' },
  ];
}

/** Straight to the socket, since the launcher's processes would add an hour and prove nothing. */
async function playSession(machine: Machine, repo: Checkout, number: number): Promise<number> {
  let events = 0;
  let warnings = 0;
  const hook = async (name: string, fields: object = {}): Promise<void> => {
    const payload = { session_id: `soak-${number}`, cwd: repo.root, hook_event_name: name };
    const { body } = await post(homeOf(machine.home), {
      path: `/hook?agent=claude&parent=${process.pid}`,
      body: JSON.stringify({ ...payload, ...fields }),
      timeout: 30_000,
    });
    events++;
    if (body.includes('CONFLICT')) warnings++;
  };
  const useTool = async (call: object, write: () => void): Promise<void> => {
    await hook('PreToolUse', call);
    write();
    await hook('PostToolUse', call);
  };

  await hook('SessionStart', { source: 'startup' });
  const edit = { tool_name: 'Write', tool_input: { file_path: repo.path('src/auth.ts') } };
  await useTool(edit, () => repo.write('src/auth.ts', numberedLines(100, { 40: `v${number}` })));
  const shell = { tool_name: 'Bash', tool_input: { command: 'make' }, tool_use_id: 'call' };
  await useTool(shell, () => repo.write(`out/${number % 20}.txt`, `v${number}\n`));
  await machine.status(repo);
  while (events < EVENTS_PER_SESSION - 1) {
    await hook('UserPromptSubmit', { prompt: 'go on' });
    await hook('Stop');
  }
  await hook('SessionEnd', { reason: 'other' });
  return warnings;
}

export async function run([size]: string[]): Promise<Figure[]> {
  const sessions = sizeOf(size, SESSIONS, 2);
  const world = new World();
  try {
    const { ana, bo } = await world.team();
    const rival = await bo.machine.session(bo.repo);
    await rival.edit('src/auth.ts', numberedLines(100, { 40: 'bo' }));
    await bo.machine.status(bo.repo);

    const marks: Measure[][] = [];
    let warnings = 0;
    for (let number = 1; number <= sessions; number++) {
      warnings += await playSession(ana.machine, ana.repo, number);
      if (number !== Math.floor(sessions / 2) && number !== sessions) continue;
      await sleep(REST);
      marks.push(footprint(ana.machine));
    }
    if (warnings !== sessions) throw new Error(`${sessions} sessions got ${warnings} warnings.`);

    const [halfway = [], end = []] = marks;
    return end.map((measure, index): Figure => {
      const baseline = { ...(halfway[index] ?? measure), label: 'halfway' };
      const slack = SLACK[measure.unit] ?? 0;
      const text = `flat, within ${slack} ${measure.unit}`.trim();
      return {
        ...measure,
        label: `After ${sessions} sessions of ${EVENTS_PER_SESSION} events, ${measure.label}`,
        baseline,
        target: { text, met: measure.value <= baseline.value + slack },
      };
    });
  } finally {
    await world.close();
  }
}
