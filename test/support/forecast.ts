/** Scenes and questions for the tests of the forecast. */
import { renderCheck } from '../../cli/render/check.js';
import type { Results } from '../../shared/local-api.js';
import type { ForecastStatus } from '../../shared/status.js';
import { Checkout } from './checkout.js';
import type { LocalWorker as Worker } from './in-process.js';
import { scratchEnvironment } from './run.js';
import { numberedLines, type World } from './world.js';

export const AUTH = 'src/auth.ts';

export function changed(lines: Record<number, string>): string {
  return numberedLines(100, lines);
}

/** The clone of someone who has no Runi, which also stands for the git server. */
export function outsider(world: World, origin: string, name = 'cy'): Checkout {
  const env = { ...scratchEnvironment(world.root), GIT_AUTHOR_NAME: name };
  new Checkout(world.root, env).git('clone', '-q', origin, name);
  return new Checkout(`${world.root}/${name}`, env);
}

/** Commits `files` on `branch`, from where main is, and pushes that. */
export function push(repo: Checkout, branch: string, files: Record<string, string>): void {
  repo.git('fetch', '-q');
  repo.git('switch', '-q', '--no-track', '-C', branch, 'origin/main');
  for (const [path, content] of Object.entries(files)) repo.write(path, content);
  repo.commit();
  repo.git('push', '-q', 'origin', branch);
}

export function squashMerge(server: Checkout, branch: string): void {
  server.git('pull', '-q');
  server.git('merge', '--squash', `origin/${branch}`);
  server.commit('Squashed');
  server.git('push', '-q');
}

export function check({
  machine,
  repo,
}: Pick<Worker, 'machine' | 'repo'>): Promise<Results['check']> {
  return machine.call('check', { cwd: repo.root });
}

export async function checkSays(worker: Worker): Promise<string> {
  return renderCheck(await check(worker)).join('\n');
}

export async function forecastOf({
  machine,
  repo,
}: Pick<Worker, 'machine' | 'repo'>): Promise<ForecastStatus[]> {
  return (await machine.status(repo)).forecast;
}

/** The next prompt's context, once the daemon has seen what has happened. */
export async function hears({ machine, repo, session }: Worker): Promise<string> {
  await machine.status(repo);
  return session.prompt();
}
