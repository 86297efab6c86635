/** What the autonomous mode and the status line cost, beside a prompt's hook. */
import { statusLineCommand } from '../agents/settings/commands.js';
import { launcherPathOf } from '../shared/node/launcher.js';
import { against, type Figure, type Measure } from './report.js';
import {
  editOf,
  interleave,
  ownPath,
  payloadOf,
  type Scene,
  SESSIONS,
  timeCommand,
  timeInDaemon,
  withScene,
} from './support/hook-scene.js';

const SILENCE = /^$/;
const CONTENT = 'const line = 1;\n'.repeat(300);

/** Gives each read a path that no cache has seen. */
let serial = 0;

function readOf({ repo }: Scene, path: string): string {
  const call = { tool_name: 'Read', tool_input: { file_path: repo.path(path) } };
  return payloadOf(repo, 'PostToolUse', { ...call, tool_response: { file: { content: CONTENT } } });
}

async function measure(scene: Scene): Promise<Figure[]> {
  const { agent, home, machine, repo, hook } = scene;
  await machine.call('config', { key: 'mode', value: 'autonomous' });
  // A second session in the same checkout gives the status line something to say.
  const contested = { tool_name: 'Write', tool_input: { file_path: repo.path(ownPath(0)) } };
  await agent.run(hook, payloadOf(repo, 'PostToolUse', { ...contested, session_id: 'rival' }));
  const prompt = payloadOf(repo, 'UserPromptSubmit', { prompt: 'go' });
  await timeCommand(agent, hook, prompt, /others are at work/);
  const freeRead = (): string => readOf(scene, `src/free${serial++}.ts`);
  const statusLine = ['sh', '-c', statusLineCommand(launcherPathOf(home))];
  function afterEdit(round: number): Promise<number> {
    repo.write(ownPath(round), `round ${round}\n`);
    return timeCommand(agent, hook, editOf(repo, 'PostToolUse', ownPath(round)));
  }
  async function briefing(): Promise<number> {
    await agent.run(hook, payloadOf(repo, 'SessionStart', { session_id: 'new', source: 'resume' }));
    const first = payloadOf(repo, 'UserPromptSubmit', { session_id: 'new', prompt: 'lib/7/7.ts' });
    return timeCommand(agent, hook, first, /lib\/7\/7/);
  }

  const [whole, read, held, line, inside, readInside] = (await interleave([
    ['prompt hook', () => timeCommand(agent, hook, prompt)],
    [
      'hook after reading a file that nobody holds',
      () => timeCommand(agent, hook, freeRead(), SILENCE),
    ],
    [
      'hook after reading a held file',
      (round) => timeCommand(agent, hook, readOf(scene, `lib/${round}/1.ts`), /HELD/),
    ],
    ['status line', () => timeCommand(agent, statusLine, payloadOf(repo, '', {}), /^Runi/)],
    ['prompt hook', () => timeInDaemon(scene, prompt)],
    ['inside the daemon: reading a file that nobody holds', () => timeInDaemon(scene, freeRead())],
  ])) as [Measure, Measure, Measure, Measure, Measure, Measure];
  // Apart from the others, whose times would include the scans that these set off.
  const waiting = await interleave([
    ['hook after an edit, which waits for its scan', afterEdit],
    ['first prompt, with the briefing', briefing],
  ]);
  return [
    against(read, whole, 1),
    against(readInside, inside, 1),
    against(line, whole, 1.1),
    ...[held, ...waiting].map((one) => ({ ...one, baseline: whole })),
  ];
}

export function run(): Promise<Figure[]> {
  return withScene(SESSIONS, measure);
}
