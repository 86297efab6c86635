/** A team with one of everything that the page shows, as ana's machine sees it. */
import { execFileSync } from 'node:child_process';
import type { Checkout } from './checkout.js';
import { numberedLines, type World } from './world.js';

/** Valid in a path and in a branch's name. */
export const HTML = '<img/src=x/onerror=alert(1)>';

const TOKEN = 'export function parseToken() {}\nexport function other() {}\n';
const FILES = {
  'README.md': '# api\n',
  'src/token.ts': TOKEN,
  ...Object.fromEntries(
    ['auth', 'config', 'old', 'routes', 'shared'].map((name) => [`src/${name}.ts`, lines()]),
  ),
};

function lines(replaced: Record<number, string> = {}): string {
  return numberedLines(30, replaced);
}

/** Moves `main` on, and pushes 50 branches of which every fifth collides with the one before. */
function pushBranches(origin: string, { env }: Checkout): void {
  const commit = (branch: string, path: string, content: string): string =>
    `commit refs/heads/${branch}\ncommitter Flo <flo@example.com> now\ndata 4\nWork\n` +
    `from refs/heads/main^0\nM 644 inline ${path}\ndata ${content.length}\n${content}\n`;
  const topics = Array.from({ length: 49 }, (_, index) => index + 1).map((number) =>
    commit(`topic-${number}`, `topics/${number % 5 === 0 ? number - 1 : number}.md`, `${number}\n`),
  );
  const input = [
    commit('topic-0', 'src/routes.ts', lines({ 5: 'pushed' })),
    ...topics,
    commit('main', 'src/config.ts', lines({ 5: 'landed' })),
  ].join('');
  execFileSync('git', ['fast-import', '--quiet', '--date-format=now'], { cwd: origin, env, input });
}

export async function busyTeam(world: World) {
  const { origin, ana, bo } = await world.team(FILES);
  const api = ana.repo;
  api.git('switch', '-q', '-c', 'feature/checkout-redesign-api');
  const ui = api.worktree('ui');
  ui.git('branch', '-m', 'feature/checkout-redesign-ui');
  const odd = api.worktree('odd');
  odd.git('branch', '-m', `branch${HTML}`);
  pushBranches(origin, api);
  api.git('fetch', '-q');
  await ana.machine.call('share', { prompts: true });

  const first = await ana.machine.session(api);
  await first.prompt('Redesign the API');
  await first.edit('src/auth.ts', lines({ 11: 'api side' }));
  for (const name of ['config', 'old', 'routes', 'shared']) {
    await first.edit(`src/${name}.ts`, lines({ 5: 'api side' }));
  }
  await first.edit('src/use.ts', "import { parseToken } from './token.js';\nparseToken();\n");
  await first.edit(`path${HTML}.ts`, 'plain\n');
  await (await ana.machine.session(api)).edit('src/shared.ts', lines({ 5: 'api side', 9: 'too' }));

  const second = await ana.machine.session(ui);
  await second.prompt('Redesign the UI');
  await second.edit('src/auth.ts', lines({ 12: 'ui side' }));
  await second.edit('src/token.ts', TOKEN.replace(/.*\n/, ''));
  ui.write('.runi-ignore', 'private/\n');
  await ana.machine.call('mute', { cwd: ui.root, target: 'src/auth.ts' });

  const third = await ana.machine.session(odd);
  await third.prompt(`task${HTML}`);
  await third.edit(`path${HTML}.ts`, `code${HTML}\n`);

  const parked = await bo.machine.session(bo.repo.worktree('parked'));
  await parked.edit('src/old.ts', lines({ 5: 'parked' }));
  await parked.end();
  const theirs = await bo.machine.session(bo.repo);
  const files = 'README.md Lib/a.ts lib/a.ts docs/user/guide.md private/plan.md';
  await theirs.shell(
    `mkdir -p Lib lib docs/user private; for f in ${files}; do echo bo > $f; done`,
  );
  await theirs.edit('docs/user guide/a.md', 'bo\n');
  const caller = { session: theirs.id };
  await bo.machine.call('claim', { cwd: bo.repo.root, patterns: ['src/**'], caller });

  await bo.machine.status(bo.repo);
  await ana.machine.status(api);
  return { ana: ana.machine, api, ui };
}
