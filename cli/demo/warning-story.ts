import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sync } from '../../actions/sync/sync.js';
import { homeOf } from '../../shared/node/home.js';
/** `runi demo`: two agents on two machines reach for the same lines. */
import { colors, print } from '../output.js';
import { renderSync } from '../render/actions.js';
import { indent } from '../render/layout.js';
import { renderStatus } from '../render/status.js';
import { renderWhy } from '../render/why.js';
import {
  ANAS_LINES,
  BOS_LINES,
  BOTH_LINES,
  CONTESTED_LINE,
  LOGIN,
  PROJECT_NAME,
} from './project.js';
import type { ScriptedSession, Teammate } from './session.js';
import { type Stage, scratchEnvironment } from './stage.js';
import { Team } from './team.js';

const ROUTES = 'src/routes.ts';

function narrate(text: string): void {
  print(`${colors.cyan('•')} ${text}`);
}

function exhibit(heading: string, lines: string[]): void {
  print('', colors.bold(heading), ...indent(lines));
}

/** bo's agent builds on ana's uncommitted work, and settles the one line that both need. */
async function handOff(
  stage: Stage,
  bo: Teammate,
  session: ScriptedSession,
  lender: string,
): Promise<void> {
  const { call, home, clone: cwd } = bo;
  const identity = { 'user.name': 'bo', 'user.email': 'bo@example.com' };
  for (const setting of Object.entries(identity))
    await stage.run('git', ['config', ...setting], { cwd });
  const caller = { sessionHint: session.id };
  const context = { call, cwd, caller, home: homeOf(home), env: scratchEnvironment(home) };
  const stopped = await sync(context, { onto: lender, action: 'edit' });
  exhibit(
    `It needs that line, so it builds on ana's work: runi sync --onto ${lender} --edit`,
    renderSync(stopped),
  );
  if (!stopped.editing) return;
  const lines = readFileSync(join(cwd, LOGIN), 'utf8').split('\n');
  const lastMarker = lines.findIndex((line) => line.startsWith('>>>>>>>')) + 1;
  await session.edit(LOGIN, [CONTESTED_LINE, lastMarker], BOTH_LINES);
  exhibit(
    'It keeps what both meant: runi sync --continue',
    renderSync(await sync(context, { action: 'continue' })),
  );
  const cleared = await stage.until(
    'the all-clear',
    async () => (await session.prompt('Go on')).context,
  );
  exhibit("At bo's next prompt, the agent is told:", cleared.split('\n'));
}

export async function tellWarningStory(stage: Stage): Promise<void> {
  const team = await Team.gather(stage);
  narrate(`A relay listens on ${team.relayUrl}.`);
  const ana = await team.add('ana', 'fix-login');
  const bo = await team.add('bo', 'rate-limit');
  narrate(
    `ana and bo join it from two machines, each with a daemon and a clone of ${PROJECT_NAME}.`,
  );

  await ana.call('share', { prompts: true, diffs: true });
  narrate('ana lets teammates see her task and ask for her diffs. Both are off by default.');

  const anas = await team.startSession(ana, 'claude');
  await anas.prompt('Fix the login redirect');
  await anas.edit(LOGIN, [CONTESTED_LINE, CONTESTED_LINE], ANAS_LINES);
  await anas.edit(ROUTES, [12, 14], "router.get('/login', login);");
  narrate(`ana's Claude Code session edits ${LOGIN} and ${ROUTES}.`);

  const bos = await team.startSession(bo, 'codex');
  await bos.prompt('Rate-limit failed logins');
  await bos.edit(LOGIN, [CONTESTED_LINE, CONTESTED_LINE], BOS_LINES);
  await bos.edit(ROUTES, [120, 122], 'router.use(limiter);');
  await bos.hook({ type: 'stop' });
  narrate(
    `bo's Codex session edits the same two files, and in one the same line. Nothing is committed.`,
  );

  const status = await team.statusWhen(bo, "ana's edits to reach bo", ({ overlaps }) => {
    const graded = overlaps.filter(({ kind }) => kind !== 'same-file');
    return graded.length === 2;
  });
  exhibit("runi status, on bo's machine:", renderStatus(status));

  const nextPrompt = 'Now add tests';
  const { context = '', line = '' } = await stage.until('the warning', async () => {
    const answer = await bos.prompt(nextPrompt);
    return answer.context !== undefined && answer;
  });
  exhibit(`bo types "${nextPrompt}", and sees:`, [colors.yellow(line)]);
  exhibit("With that prompt, bo's agent is told:", context.split('\n'));
  const why = await bo.call('why', { cwd: bo.clone, path: LOGIN });
  exhibit(
    'The agent asks what ana changed, and what to do. `runi why` shows you the same:',
    renderWhy(why),
  );
  await handOff(stage, bo, bos, status.sessions.find(({ own }) => !own)?.id ?? '');
  print('', `To get this in your own repository: ${colors.bold('runi setup')}`);
}
