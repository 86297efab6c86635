/** Every branch adds a line to the changelog, which asks nothing of anyone. */

import { describe, expect, it } from 'vitest';
import { renderStatus } from '../../cli/render/status.js';
import { useBranchAndMain } from '../support/answers.js';
import { check, checkSays, hears, push } from '../support/forecast.js';
import { settle, useLocalPair } from '../support/in-process.js';

const LOG = 'CHANGELOG.md';
const OTHERS = ['b1', 'b2', 'b3', 'b4', 'b5'];
const logWith = (...entries: string[]) =>
  `# Changes\n${entries.map((entry) => `- ${entry}\n`).join('')}- first\n- older\n`;

describe.each(['', `${LOG} merge=union`])('with the attributes "%s"', (attributes) => {
  it('entries of other worktrees that are squashed have landed', async () => {
    const { ana, repo, land } = await useBranchAndMain({
      [LOG]: logWith(),
      '.gitattributes': attributes,
    });
    const names = OTHERS.slice(0, 3);
    for (const name of names) {
      const other = repo.worktree(name);
      other.write(LOG, logWith(name));
      other.commit();
    }
    await ana.session.edit(LOG, logWith('mine'));
    await ana.machine.status(repo);
    for (const count of names.keys())
      land((main) => main.write(LOG, logWith(...names.slice(0, count + 1).reverse())));
    expect(await ana.machine.status(repo)).toMatchObject({
      unmerged: [],
      forecast: [{ sides: [{ here: true }, { source: 'integration' }] }],
    });
  });

  it('six entries are one routine row, and five that are squashed have landed', async () => {
    const { ana, repo, server, land } = await useBranchAndMain({
      [LOG]: logWith(),
      '.gitattributes': attributes,
    });
    for (const name of OTHERS) push(server, name, { [LOG]: logWith(name), [name]: name });
    server.git('switch', '-q', 'main');
    repo.git('fetch', '-q');
    await ana.machine.call('config', { key: 'unmerged', value: 'warn' });
    await ana.session.edit(LOG, logWith('mine'));
    const plan = () => ana.machine.call('plan', { cwd: repo.root });

    expect(await hears(ana)).toBe('');
    const { ok, findings } = await check(ana);
    expect(ok).toBe(true);
    expect(findings).toMatchObject(OTHERS.map(() => ({ routine: true, blocking: false })));
    const shown = renderStatus(await ana.machine.status(repo)).join('\n');
    expect(shown.match(/CHANGELOG\.md.*routine/g)).toHaveLength(1);
    expect((await plan()).order).toMatchObject(Array(6).fill({ clean: true, needsSync: true }));

    for (const [count, name] of OTHERS.entries()) {
      land((main) => {
        main.write(LOG, logWith(...OTHERS.slice(0, count + 1).reverse()));
        main.write(name, name);
      });
    }
    expect(await hears(ana)).toBe('');
    expect((await plan()).order).toMatchObject([{ branch: 'mine', clean: true, needsSync: true }]);
    expect((await ana.machine.status(repo)).forecast).toMatchObject([
      { routine: true, sides: [{ here: true }, { source: 'integration' }] },
    ]);
    expect(await checkSays(ana)).toContain('To keep both: runi sync');
  });
});

it("a teammate's entry is routine, and a change to an old line is not", async () => {
  const { ana, bo } = await useLocalPair({ [LOG]: logWith() });
  await ana.session.edit(LOG, logWith('ana'));
  await bo.session.edit(LOG, logWith('bo'));
  await settle(ana, bo);
  expect(await hears(bo)).toBe('');
  expect((await check(bo)).ok).toBe(true);

  await ana.session.edit(LOG, logWith().replace('first', 'First'));
  await settle(ana, bo);
  expect(await hears(bo)).toContain(`CONFLICT "${LOG}"`);
});
