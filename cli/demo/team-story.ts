/** `runi demo --app`: a busy team, seen from ana's page. */

import { stopDaemon } from '../../shared/node/daemon-process.js';
import { homeOf } from '../../shared/node/home.js';
import { openInBrowser } from '../browser.js';
import { note, print } from '../output.js';
import {
  ANAS_LINES,
  BOS_LINES,
  CONTESTED_LINE,
  LOGIN,
  type Push,
  pushAndFetch,
} from './project.js';
import type { ScriptedSession, Teammate } from './session.js';
import type { Stage } from './stage.js';
import { Team } from './team.js';

const EDIT_PAUSE = 3_000;
const TIMEOUT_FIX = 'export const REQUEST_TIMEOUT = 30_000;';
const USES_PARSE_TOKEN = `import { parseToken } from './tokens.js';

export function renew(session) {
  return parseToken(session.token);
}
`;

/** Both conflict with ana: a branch that waits for review, and a commit that has landed. */
const PUSHES: Push[] = [
  {
    branch: 'audit-log',
    message: 'Log expired sessions',
    file: 'src/auth/session.ts',
    lines: [22, 24],
    code: "if (expired(session)) audit('expired', session);",
  },
  {
    branch: 'main',
    message: 'Set secure cookies',
    file: 'src/server.ts',
    lines: [18, 21],
    code: 'app.use(sessions({ secure: true }));',
  },
];

interface Worker {
  session: ScriptedSession;
  /** The prompt of each later turn, and the files that those turns edit. */
  task: string;
  files: string[];
}

/** Two sessions that share one checkout. */
async function playAna(team: Team, ana: Teammate): Promise<Worker[]> {
  await ana.call('share', { prompts: true });
  const login = await team.startSession(ana, 'claude');
  const task = 'Fix the login redirect loop for expired sessions';
  await login.prompt(task);
  await login.claim('src/auth/**', 'login redirect and session expiry');
  await login.edit(LOGIN, [CONTESTED_LINE, CONTESTED_LINE], ANAS_LINES);
  await login.edit('src/auth/renew.ts', [1, 1], USES_PARSE_TOKEN);
  await login.edit('src/server.ts', [18, 20], 'app.use(sessions({ rolling: true }));');
  await login.edit('src/auth/session.ts', [22, 26], 'if (expired(session)) return renew(session);');
  await login.edit('src/routes.ts', [12, 19], "router.get('/login', login);");
  await login.edit('src/config.ts', [30, 30], TIMEOUT_FIX);
  await login.edit('test/auth/login.test.ts', [70, 96], 'expect(response.status).toBe(302);');

  const tests = await team.startSession(ana, 'gemini');
  await tests.prompt('Make the flaky login tests pass');
  await tests.edit('test/auth/login.test.ts', [10, 24], 'await server.ready();');
  await tests.hook({ type: 'stop' });
  return [{ session: login, task, files: ['src/auth/passwords.ts'] }];
}

/** A conflict with ana, a rename that breaks her, the same fix as hers, and cy's number. */
async function playBo(team: Team, bo: Teammate): Promise<Worker[]> {
  await bo.call('share', { prompts: true, diffs: true });
  const limits = await team.startSession(bo, 'codex');
  const task = 'Rate-limit failed logins per address';
  await limits.prompt(task);
  await limits.edit(LOGIN, [CONTESTED_LINE, CONTESTED_LINE], BOS_LINES);
  await limits.edit('src/auth/tokens.ts', [1, 1], 'export function readToken(text) {');
  await limits.edit('src/http/middleware.ts', [80, 104], 'app.use(limiter);');
  await limits.edit('src/routes.ts', [118, 131], 'router.use(limiter);');
  await limits.edit('src/config.ts', [30, 30], TIMEOUT_FIX);
  await limits.edit('db/migrations/0004_login_attempts.sql', [1, 1], 'create table attempts ();');
  await limits.send(
    'ana',
    'I only need the failed-login lines of login.ts. I will rebase once you land.',
  );

  const search = await team.startSession(bo, 'claude', await team.addWorktree(bo, 'search'));
  const searchTask = 'Rank recent results higher in search';
  await search.prompt(searchTask);
  await search.edit('src/search/ranking.ts', [15, 48], 'score *= recency(document);');
  return [
    { session: limits, task, files: ['src/http/errors.ts', 'src/http/middleware.ts'] },
    {
      session: search,
      task: searchTask,
      files: ['src/search/index.ts', 'test/search/ranking.test.ts'],
    },
  ];
}

async function playCy(team: Team, cy: Teammate): Promise<Worker[]> {
  const session = await team.startSession(cy, 'claude');
  const task = 'Add annual plans';
  await session.prompt(task);
  await session.claim('src/billing/**', 'annual plans');
  await session.edit('src/billing/plans.ts', [20, 64], "interval: 'year',");
  await session.edit('src/billing/invoices.ts', [88, 110], 'prorate(invoice, plan);');
  await session.edit('src/billing/webhooks.ts', [44, 47], "on('plan.renewed', renew);");
  await session.edit('web/components/PlanPicker.tsx', [30, 52], '<Toggle label="Annual" />');
  await session.edit('db/migrations/0004_annual_plans.sql', [1, 1], 'alter table plans;');
  return [{ session, task, files: ['src/billing/tax.ts', 'test/billing/invoices.test.ts'] }];
}

/** Shares paths only, so the overlap with cy has no lines. */
async function playDee(team: Team, dee: Teammate): Promise<Worker[]> {
  await dee.call('share', { lines: false });
  const session = await team.startSession(dee, 'gemini');
  const task = 'Redesign the checkout page';
  await session.prompt(task);
  await session.edit('web/pages/Checkout.tsx', [10, 90], '<Summary order={order} />');
  await session.edit('web/components/PlanPicker.tsx', [100, 120], '<Card plan={plan} />');
  return [{ session, task, files: ['web/pages/Account.tsx', 'web/components/Header.tsx'] }];
}

/** Takes back a conflict with ana, finishes a session, leaves its work unmerged, and goes offline. */
async function playEli(team: Team, eli: Teammate, reader: Teammate): Promise<void> {
  const session = await team.startSession(eli, 'codex');
  await session.prompt('Retry failed webhooks');
  await session.edit('src/billing/webhooks.ts', [44, 50], 'await retry(deliver, { times: 5 });');
  await session.edit('src/db/schema.ts', [130, 138], 'attempts: integer(),');
  await session.edit('src/routes.ts', [14, 14], "router.post('/retry', retry);");
  await team.statusWhen(reader, "eli's conflict", ({ overlaps }) =>
    overlaps.some(({ path, kind }) => path === 'src/routes.ts' && kind === 'conflict'),
  );
  await team.stage.run('git', ['restore', 'src/routes.ts'], { cwd: eli.clone });
  await session.hook({ type: 'end' });
  await team.statusWhen(reader, "eli's unmerged work", ({ unmerged }) =>
    unmerged.some(({ files }) => files.length === 2),
  );
  // Names that are not parsed by the time that the machine goes away stay a gap.
  await team.statusWhen(reader, "eli's names", ({ problems }) =>
    problems.every(({ message }) => !message.includes("eli's")),
  );
  await stopDaemon(homeOf(eli.home));
}

/** The sessions take turns, away from the lines of the opening scene, until interrupted. */
async function keepWorking(stage: Stage, workers: Worker[]): Promise<never> {
  for (let round = 0; ; round++) {
    for (const [index, { session, task, files }] of workers.entries()) {
      const first = 120 + (round % 4) * 5;
      await session.prompt(task);
      await session.edit(files[round % files.length] ?? '', [first, first], `step(${round});`);
      await stage.pause(EDIT_PAUSE);
      if ((round + index) % 3 === 0) await session.hook({ type: 'stop' });
    }
  }
}

export async function tellTeamStory(stage: Stage, open: boolean): Promise<void> {
  const team = await Team.gather(stage);
  const ana = await team.add('ana', 'fix-login');
  const workers = [
    ...(await playAna(team, ana)),
    ...(await playBo(team, await team.add('bo', 'rate-limit'))),
    ...(await playCy(team, await team.add('cy', 'annual-plans'))),
    ...(await playDee(team, await team.add('dee', 'new-checkout'))),
  ];
  await playEli(team, await team.add('eli', 'webhook-retries'), ana);
  await pushAndFetch(stage, ana.clone, PUSHES);

  const link = new URL((await ana.call('app', { cwd: ana.clone })).url);
  // So that the page does not advise commands that would reach the user's own daemon.
  link.searchParams.set('demo', 'true');
  const url = link.href;
  print(url);
  note("This is ana's page. Her team keeps working until you press Ctrl-C.");
  if (open) await openInBrowser(url);
  await keepWorking(stage, workers);
}
