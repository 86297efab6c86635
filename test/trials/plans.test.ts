/** `runi plan --try` */

import { expect, it } from 'vitest';
import { tryPlan } from '../../actions/trial/try-plan.js';
import { renderPlan } from '../../cli/render/plan.js';
import { contextOf } from '../support/actions.js';
import { useBranchAndMain } from '../support/answers.js';
import { push } from '../support/forecast.js';
import { useLocalWorktrees } from '../support/in-process.js';
import { PROJECT, policyOf, RENAMED, run } from './project.js';

it('names the one breaking pair among twelve branches, and the clean steps then build', async () => {
  const { ana, server, repo } = await useBranchAndMain(PROJECT);
  const names = Array.from({ length: 12 }, (_, place) => `t${String(place).padStart(2, '0')}`);
  for (const name of names)
    push(server, name, { [`uses/${name}`]: name === 't09' ? 'old\n' : 'kept\n' });
  repo.git('fetch', '-q');
  const first = await tryPlan(contextOf(ana), { run });
  expect(first.builds).toBe(1);
  expect(new Set(first.order.map(({ tried, restsOn }) => `${tried} ${restsOn}`))).toEqual(
    new Set(['passes trial']),
  );

  server.git('switch', '-q', 't02');
  server.write('api.txt', RENAMED);
  server.commit();
  server.git('push', '-q', 'origin', 't02');
  repo.git('fetch', '-q');
  const plan = await tryPlan(contextOf(ana), { run });
  expect(plan.builds).toBeLessThanOrEqual(15);
  const [moved, ...more] = plan.order.filter(({ clean }) => !clean);
  expect(more).toEqual([]);
  expect([moved.branch, moved.breaks[0].branch].sort()).toEqual(['t02', 't09']);
  expect(plan.order.map(({ tried }) => tried)).toEqual([...Array(11).fill('passes'), 'breaks']);
  expect(renderPlan(plan).join('\n')).toContain('uses/t09: not in the API');

  repo.git(
    'merge',
    '-q',
    '--no-edit',
    ...plan.order.filter(({ clean }) => clean).map(({ branch }) => `origin/${branch}`),
  );
  expect((await ana.session.shell(run)).code).toBe(0);
});

it('has a plan try a break again, where no side has a worktree', async () => {
  const { ana, server, repo } = await useBranchAndMain(PROJECT);
  push(server, 'rename', { 'api.txt': RENAMED });
  push(server, 'user', { 'uses/user': 'old\n' });
  repo.git('fetch', '-q');
  await tryPlan(contextOf(ana), { run });
  server.write('uses/user', 'kept\n');
  server.commit();
  server.git('push', '-q', 'origin', 'user');
  repo.git('fetch', '-q');
  const { problems } = await ana.machine.call('plan', { cwd: repo.root });
  expect(problems).toMatchObject([{ fix: 'runi plan --try, with the same --run' }]);
  expect((await tryPlan(contextOf(ana), { run })).problems).toEqual([]);
});

it('fails a plan that it could not build', async () => {
  const { machine, second } = await useLocalWorktrees({ ...PROJECT, ...policyOf({ run }) });
  await second.session.edit('uses/second', 'kept\n');
  const plan = () => machine.runi(['plan', '--try'], second.repo.root);
  expect(await plan()).toMatchObject({ code: 1, stdout: expect.stringContaining('not approved') });
  await machine.runi(['try', '--allow'], second.repo.root);
  expect(await plan()).toMatchObject({ code: 0 });
});
