/** Hooks run one at a time by hand, where a test needs more control than a scripted session gives. */
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { homeOf } from '../../shared/node/home.js';
import { DIST } from '../../shared/node/install.js';
import { launcherPathOf } from '../../shared/node/launcher.js';
import type { Checkout } from './checkout.js';
import type { Machine } from './machine.js';
import { type Outcome, run } from './run.js';
import type { World } from './world.js';

export const SILENT: Outcome = { code: 0, stdout: '', stderr: '' };

export function launcherOf(machine: Machine): string {
  return launcherPathOf(homeOf(machine.home));
}

export function payloadOf(repo: Checkout, session: string, event: string, fields = {}): string {
  return JSON.stringify({ session_id: session, cwd: repo.root, hook_event_name: event, ...fields });
}

/** The launcher itself, with nothing to hide its errors or its exit code. */
export function runHook(
  machine: Machine,
  input: string | Buffer,
  env: NodeJS.ProcessEnv = {},
): Promise<Outcome> {
  const options = { cwd: machine.home, env: { ...machine.env, ...env }, input };
  return run(launcherOf(machine), ['hook', 'claude'], options);
}

/** One machine with a tracked clone and no relay. */
export async function soloMachine(world: World, name = 'ana') {
  const machine = world.machine(name);
  const repo = machine.clone(world.origin());
  await machine.call('track', { cwd: repo.root });
  return { machine, repo };
}

/** Adds two sessions in two worktrees that hold `src/auth.ts`. Neither has been told yet. */
export async function overlappingSessions(world: World, name?: string) {
  const { machine, repo } = await soloMachine(world, name);
  const first = await machine.session(repo);
  const second = await machine.session(repo.worktree('billing'));
  await first.edit('src/auth.ts', 'first\n');
  await second.edit('src/auth.ts', 'second\n');
  await machine.status(repo);
  return { machine, repo, first, second };
}

/** A copy of the built package under another version. Gives the path of its CLI. */
export function copyInstall(world: World, version: string): string {
  const [source, copy] = [dirname(DIST), join(world.root, `runi-${version}`)];
  const manifest = JSON.parse(readFileSync(join(source, 'package.json'), 'utf8'));
  mkdirSync(copy);
  writeFileSync(join(copy, 'package.json'), JSON.stringify({ ...manifest, version }));
  cpSync(DIST, join(copy, 'dist'), { recursive: true });
  symlinkSync(join(source, 'node_modules'), join(copy, 'node_modules'));
  return join(copy, 'dist', 'cli.cjs');
}

/** Every file under a folder, by its relative path. */
export function filesUnder(folder: string): Record<string, string> {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  const paths = entries
    .filter((entry) => entry.isFile())
    .map((file) => join(file.parentPath, file.name));
  return Object.fromEntries(
    paths.map((path) => [path.slice(folder.length + 1), readFileSync(path, 'utf8')]),
  );
}
