/** One agent whose every file conflicts with each of the other worktrees on its machine. */
import { hookCommand } from '../../agents/settings/commands.js';
import { homeOf } from '../../shared/node/home.js';
import { launcherPathOf } from '../../shared/node/launcher.js';
import { numberedLines, World } from '../../test/support/world.js';
import { payloadOf, type Scene, startAgent } from './hook-scene.js';

export const WORKTREES = 6;
export const CONFLICTING_FILES = 200;

const changeAllTo = (text: string): string => `sed -i 's/^line 40$/${text}/' src/*.ts`;

async function setScene(world: World): Promise<Scene> {
  const paths = Array.from({ length: CONFLICTING_FILES }, (_, file) => `src/file${file}.ts`);
  const files = Object.fromEntries(paths.map((path) => [path, numberedLines(100)]));
  const machine = world.machine('ana');
  const repo = machine.clone(world.origin(files));
  await machine.call('track', { cwd: repo.root });
  for (let other = 1; other < WORKTREES; other++) {
    const session = await machine.session(repo.worktree(`other${other}`));
    await session.shell(changeAllTo(`other ${other}`));
  }

  const home = homeOf(machine.home);
  const hook = ['sh', '-c', hookCommand(launcherPathOf(home), 'claude')];
  const agent = startAgent(world, machine.env);
  const shell = { tool_name: 'Bash', tool_input: { command: 'sed' }, tool_use_id: 'change' };
  await agent.run(hook, payloadOf(repo, 'PreToolUse', shell));
  await agent.run(['sh', '-c', `cd "$0" && ${changeAllTo('own')}`, repo.root], '');
  await agent.run(hook, payloadOf(repo, 'PostToolUse', shell));

  const conflicts = (await machine.status(repo)).overlaps.filter(({ kind }) => kind === 'conflict');
  const { size } = new Set(conflicts.map(({ path }) => path));
  const told = await agent.run(hook, payloadOf(repo, 'UserPromptSubmit', { prompt: 'go' }));
  if (size !== CONFLICTING_FILES || !told.stdout.includes('CONFLICT')) {
    throw new Error(`${size} files conflict, and the daemon told: ${told.stdout}`);
  }
  return { agent, home, machine, repo, hook };
}

export async function withConflicts<T>(work: (scene: Scene) => Promise<T>): Promise<T> {
  const world = new World();
  try {
    return await work(await setScene(world));
  } finally {
    await world.close();
  }
}
