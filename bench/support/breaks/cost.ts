/** What finding breaks adds: time to the teammate's finding, and the daemon's memory. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { OverlapKind } from '../../../shared/overlap-kinds.js';
import type { Texts } from '../../../test/support/break-cases.js';
import { World } from '../../../test/support/world.js';
import { type Figure, median } from '../../report.js';
import { peakMegabytes } from '../process-usage.js';
import { projectsIn } from './corpus.js';
import { players, statusOnce } from './play.js';

const ROUNDS = 21;
/** Changed in each language, for the memory. */
const FILES = 15;
const PAUSE = 200;

interface Cost {
  times: number[];
  hooks: number[];
  megabytes: number;
}

/** The same edits to the same code, which under another `suffix` is no language. */
async function measure(suffix: string, awaited: OverlapKind): Promise<Cost> {
  const real = (['TypeScript', 'Python', 'Go'] as const).map((language) =>
    projectsIn(language).flatMap(({ name, files }) =>
      Object.entries(files).map(([path, text]) => [`${name}/${path}${suffix}`, text] as const),
    ),
  );
  const body = real[0]?.find(([path]) => path.includes('immerClass'))?.[1] ?? '';
  const pathOf = (round: number): string => `edited-${round}.ts${suffix}`;
  const text = (name: string, tail = ''): string => `export function ${name}() {}\n${body}${tail}`;
  const rounds = [...Array(ROUNDS + 1).keys()];
  const files: Texts = Object.fromEntries([
    ...real.flat(),
    ...rounds.map((round) => [pathOf(round), text('old', `// ${round}\n`)]),
  ]);
  const world = new World();
  try {
    const [ana, bo] = await players(world, files);
    const cost: Cost = { times: [], hooks: [], megabytes: 0 };
    for (const round of rounds) {
      const path = pathOf(round);
      await bo.session.edit(path, text('old', `// ${round}\nold();\n`));
      await bo.machine.status(bo.repo);
      const call = { tool_name: 'Write', tool_input: { file_path: ana.repo.path(path) } };
      await ana.session.hook('PreToolUse', call);
      await sleep(PAUSE);
      const arrived = statusOnce(bo, ({ overlaps }) =>
        overlaps.some((overlap) => overlap.path === path && overlap.kind === awaited),
      ).then(() => performance.now());
      ana.repo.write(path, text('fresh', `// ${round}\n`));
      const start = performance.now();
      await ana.session.hook('PostToolUse', call);
      cost.hooks.push(performance.now() - start);
      cost.times.push((await arrived) - start);
    }
    for (const [path, old] of real.flatMap((some) => some.slice(0, FILES)))
      ana.repo.write(path, `${old}\n`);
    await ana.machine.status(ana.repo);
    return { ...cost, megabytes: peakMegabytes(ana.machine.daemonPid ?? 0) };
  } finally {
    await world.close();
  }
}

export async function measureCost(): Promise<Figure[]> {
  const [plain, parsed] = [await measure('.txt', 'apart'), await measure('', 'breaks')];
  const figure = (
    label: string,
    unit: string,
    of: (cost: Cost) => number,
    most?: number,
  ): Figure => ({
    label,
    value: of(parsed),
    unit,
    baseline: { label: 'the same edits to plain text', value: of(plain), unit },
    target: most
      ? { text: `at most ${most} ${unit} more`, met: of(parsed) - of(plain) <= most }
      : undefined,
  });
  return [
    figure(
      "An edit to the teammate's finding, median",
      'ms',
      ({ times }) => median(times.slice(1)),
      100,
    ),
    figure(
      'The same for the first edit, which starts the parser',
      'ms',
      ({ times }) => times[0] ?? 0,
    ),
    figure('The hook after the edit, median', 'ms', ({ hooks }) => median(hooks)),
    figure(
      `The daemon's peak memory, with ${3 * FILES + ROUNDS + 1} changed files`,
      'MB',
      ({ megabytes }) => megabytes,
      50,
    ),
  ];
}
