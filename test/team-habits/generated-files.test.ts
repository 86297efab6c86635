/** Migrations and lockfiles that git merges, and that are then wrong. */

import { expect, it } from 'vitest';
import { useBranchAndMain } from '../support/answers.js';
import { check, hears } from '../support/forecast.js';
import { reasonsOf, toldOf } from './lost-work.js';

const alembic = (id: string, parent: string) =>
  `revision: str = '${id}'\ndown_revision: Union[str, None] = '${parent}'\n`;
const django = (_id: string, parent: string) =>
  `from django.db import migrations\nclass Migration(migrations.Migration):\n    dependencies = [\n        ("shop", "${parent}"),\n    ]\n`;

it.each([
  ['Alembic', alembic, ['a1', 'b2_users', 'c3_orders']],
  ['Django', django, ['0001_initial', '0002_users', '0002_orders']],
])(
  'two %s migrations after one parent clash, until one follows the other',
  async (_, text, names) => {
    const [root, theirs, mine] = names;
    const pathOf = (name: string) => `shop/migrations/${name}.py`;
    const { ana, repo, server } = await useBranchAndMain({ [pathOf(root)]: '' });
    server.git('switch', '-q', '-c', 'theirs');
    server.write(pathOf(theirs), text(theirs, root));
    server.commit();
    server.git('push', '-q', 'origin', 'theirs');
    repo.git('fetch', '-q');
    await ana.session.edit(pathOf(mine), text(mine, root));
    repo.commit();
    const clash = {
      kind: 'same-number',
      reason: 'same-parent',
      otherPath: pathOf(theirs),
      blocking: true,
    };
    expect((await check(ana)).findings).toMatchObject([{ ...clash, against: 'pushed' }]);

    server.git('push', '-q', 'origin', 'theirs:main');
    repo.git('fetch', '-q');
    expect((await check(ana)).findings).toMatchObject([{ ...clash, against: 'integration' }]);
    expect(await hears(ana)).toContain('two heads');
    repo.git('rebase', '-q', 'origin/main');
    expect((await check(ana)).findings).toMatchObject([{ ...clash, against: 'integration' }]);
    expect(await hears(ana)).toBe('');

    repo.git('rm', '-q', pathOf(mine));
    await ana.session.edit(pathOf('0003_orders'), text('0003_orders', theirs));
    repo.commit();
    expect((await check(ana)).findings).toEqual([]);
  },
);

it('a merge migration settles two Django migrations that have one number', async () => {
  const pathOf = (name: string) => `shop/migrations/${name}.py`;
  const { ana, land } = await useBranchAndMain({ [pathOf('0001_initial')]: '' });
  land((main) => main.write(pathOf('0002_users'), django('', '0001_initial')));
  await ana.session.shell('git merge -q origin/main');
  await ana.session.edit(pathOf('0002_orders'), django('', '0001_initial'));
  expect(await reasonsOf(ana)).toEqual(['same-parent']);
  const both = django('', '0002_users"), ("shop", "0002_orders');
  await ana.session.edit(pathOf('0003_merge'), both);
  expect(await reasonsOf(ana)).toEqual([]);
});

it('a lockfile that git has merged into a duplicate key is to be regenerated', async () => {
  const LOCK = 'package-lock.json';
  const lock = (names: string) =>
    `${JSON.stringify({ packages: Object.fromEntries([...names].map((name) => [name, { resolved: name }])) }, null, 2)}\n`;
  const { ana, repo, land } = await useBranchAndMain({ [LOCK]: lock('abcd') });
  await ana.session.edit(LOCK, lock('axbcd'));
  repo.commit();
  land((main) => main.write(LOCK, lock('abcxd')));
  await ana.session.shell('git merge --no-edit origin/main');
  await toldOf(ana, 'duplicate-key', 'Regenerate it');

  await ana.session.edit(LOCK, lock('abcdx'));
  expect(await reasonsOf(ana)).toEqual(['duplicate-key']);
  repo.git('add', LOCK);
  expect(await ana.machine.call('check', { cwd: repo.root, commit: true })).toMatchObject({
    ok: true,
  });
  repo.commit();
  expect(await reasonsOf(ana)).toEqual([]);
});
