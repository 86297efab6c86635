/** What a hook costs an agent, with a whole company in the roster. Usage: hooks [prompt | conflicts] */
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import type { Checkout } from '../test/support/checkout.js';
import { against, type Figure, type Measure } from './report.js';
import { rowOf } from './support/arguments.js';
import { CONFLICTING_FILES, WORKTREES, withConflicts } from './support/conflict-scene.js';
import {
  CLAIMS,
  editOf,
  FILES_PER_SESSION,
  interleave,
  ownPath,
  payloadOf,
  type Scene,
  SESSIONS,
  timeCommand,
  timeInDaemon,
  withScene,
} from './support/hook-scene.js';

const ROSTER = `${SESSIONS} sessions and ${SESSIONS * FILES_PER_SESSION} files`;
/** Times `sh` and `curl` to a stub. */
const MOST = { prompt: 1.15, other: 1.3 };

interface Trial {
  label: string;
  /** Makes the round's payload, and does what the tool would have done. */
  prepare(round: number): string;
  /** What the hook must print for the figure to count. */
  prints?: RegExp;
}

/** Gives each edit a path that no cache has seen. */
let serial = 0;

function trialsIn(repo: Checkout): Trial[] {
  function afterEdit(round: number): string {
    repo.write(ownPath(round), `round ${round} at ${performance.now()}\n`);
    return editOf(repo, 'PostToolUse', ownPath(round));
  }
  return [
    { label: 'prompt hook', prepare: () => payloadOf(repo, 'UserPromptSubmit', { prompt: 'go' }) },
    {
      label: `hook before an edit, which the guard finds under one of ${CLAIMS} claims`,
      prepare: (round) => editOf(repo, 'PreToolUse', `claimed/${round}/src/${serial++}.ts`),
      prints: /claim/i,
    },
    {
      label: `hook before an edit, which the guard finds clear of ${CLAIMS} claims`,
      prepare: () => editOf(repo, 'PreToolUse', `free/${serial++}/src/index.ts`),
    },
    { label: 'hook after an edit', prepare: afterEdit },
  ];
}

async function timeWhole(
  { agent, home, repo, hook }: Scene,
  trials = trialsIn(repo),
): Promise<Measure[]> {
  const stubPath = join(home.user, 'stub.sock');
  const stub = createServer((asked, reply) => asked.resume().on('end', () => reply.end()));
  await once(stub.listen(stubPath), 'listening');
  const flags = `-q -sf --noproxy '*' --max-time 1 -H Expect: --data-binary @-`;
  const bare = `LC_ALL=C curl ${flags} --unix-socket '${stubPath}' http://stub/ 2>/dev/null || true`;
  return interleave([
    ['node -e 0', () => timeCommand(agent, [process.execPath, '-e', '0'], '')],
    [
      'sh + curl to a stub',
      () => timeCommand(agent, ['sh', '-c', bare], payloadOf(repo, 'Stop', {})),
    ],
    ...trials.map(({ label, prepare, prints }): Parameters<typeof interleave>[0][0] => [
      label,
      (round) => timeCommand(agent, hook, prepare(round), prints),
    ]),
  ]).finally(() => stub.close());
}

function timeInside(scene: Scene, trials = trialsIn(scene.repo)): Promise<Measure[]> {
  return interleave(
    trials.map(({ label, prepare }) => [label, (round) => timeInDaemon(scene, prepare(round))]),
  );
}

async function timeAmongConflicts(scene: Scene): Promise<Figure> {
  const [, bare, prompt] = await timeWhole(scene, trialsIn(scene.repo).slice(0, 1));
  const label = `prompt hook, with ${WORKTREES} worktrees of ${CONFLICTING_FILES} conflicting files`;
  return against({ ...(prompt as Measure), label }, bare as Measure, MOST.other);
}

function withRoster(hook: Measure): Measure {
  return { ...hook, label: `${hook.label}, with ${ROSTER}` };
}

async function timePrompt(scene: Scene): Promise<Figure[]> {
  // An edit stays between two prompts, as in the whole run: after no change a prompt has less to do.
  const trials = trialsIn(scene.repo).toSpliced(1, 2);
  const [, bare, prompt] = (await timeWhole(scene, trials)) as [Measure, Measure, Measure];
  const [inside] = (await timeInside(scene, trials)) as [Measure];
  return [
    against(withRoster(prompt), bare, MOST.prompt),
    { ...inside, label: `inside the daemon: ${inside.label}`, baseline: bare },
  ];
}

export async function run([word]: string[]): Promise<Figure[]> {
  const only = rowOf(word, ['prompt', 'conflicts']);
  if (only === 'prompt') return withScene(SESSIONS, timePrompt);
  const amongConflicts = await withConflicts(timeAmongConflicts);
  if (only === 'conflicts') return [amongConflicts];
  const { whole, inside } = await withScene(SESSIONS, async (scene) => ({
    whole: await timeWhole(scene),
    inside: await timeInside(scene),
  }));
  const insideTenth = await withScene(SESSIONS / 10, timeInside);
  const [node, bare, prompt, hit, clear] = whole as [Measure, Measure, Measure, Measure, Measure];
  return [
    ...whole
      .slice(2)
      .flatMap((hook) => [
        against(withRoster(hook), bare, hook === prompt ? MOST.prompt : MOST.other),
        against(withRoster(hook), node, 0.6),
      ]),
    { ...hit, baseline: prompt },
    { ...clear, baseline: prompt },
    ...inside.map((measure, index) => ({
      ...measure,
      label: `inside the daemon: ${measure.label}`,
      baseline: { ...(insideTenth[index] as Measure), label: 'a tenth of the sessions and files' },
      target: { text: 'under 1 ms', met: measure.value < 1 },
    })),
    amongConflicts,
  ];
}
