/** Runi says what needs doing, the reader's own first. */

import { expect, it } from 'vitest';
import { renderStatus } from '../../cli/render/status.js';
import { resultOf } from '../../mcp/result.js';
import { statusText } from '../../mcp/status-text.js';
import { TOOLS } from '../../mcp/tools.js';
import { useBranchAndMain } from '../support/answers.js';
import { AUTH, changed, check, hears, push } from '../support/forecast.js';
import { useLocalWorktrees } from '../support/in-process.js';

it("a prompt's apart files share one line, and their end is not announced", async () => {
  const { machine, first, second } = await useLocalWorktrees({ a: changed({}), b: changed({}) });
  const third = await machine.session(first.repo.worktree('third'));
  for (const path of ['a', 'b']) await first.session.edit(path, changed({ 10: 'first' }));
  await second.session.edit('a', changed({ 90: 'second' }));
  await third.edit('b', changed({ 90: 'third' }));
  expect((await hears(first)).match(/^APART.*/gm)).toEqual([
    expect.stringMatching(/2 files \("a", "b"\): .*"second".*"third".* hold them too/),
  ]);
  await second.session.shell('git checkout a');
  expect(await hears(first)).toBe('');
});

it("status has the reader's files first, a row for each, and a count of others' branches", async () => {
  const { ana, repo, server } = await useBranchAndMain({ a: changed({}), z: changed({}) });
  for (const name of ['one', 'two', 'three'])
    push(server, name, { a: changed({ 10: name }), z: changed({ 10: name }) });
  repo.git('fetch', '-q');
  await ana.session.edit('z', changed({ 10: 'mine' }));
  const status = await ana.machine.status(repo);
  const rowsOf = (all: boolean) =>
    renderStatus(status, all)
      .join('\n')
      .match(/(?<=conflict +)\w\b/g);

  expect(status.forecast).toHaveLength(9);
  expect(rowsOf(false)).toEqual(['z']);
  expect(rowsOf(true)).toEqual(['z', 'a']);
  expect(statusText(status).match(/CONFLICT "\w"/g)).toEqual(['CONFLICT "z"']);
  for (const text of [statusText(status), renderStatus(status).join('\n')])
    expect(text).toContain("6 findings between other people's pushed branches");
});

it('a break never comes with "merges cleanly" for the same pair', async () => {
  const files = { 'lib.ts': 'export function f() {}\n', a: changed({}) };
  const { machine, first, second } = await useLocalWorktrees(files);
  await first.session.edit('lib.ts', 'export function g() {}\n');
  await first.session.edit('a', changed({ 10: 'first' }));
  await second.session.edit('use.ts', "import { f } from './lib';\nf();\n");
  await second.session.edit('a', changed({ 90: 'second' }));
  await first.session.hook('Stop');
  const status = renderStatus(await machine.status(second.repo)).join('\n');
  for (const text of [await hears(second), status]) {
    expect(text).toMatch(/breaks.*apart/is);
    expect(text).not.toContain('merges cleanly');
  }
});

it('runi_why gives a diff once, as written, in a fence that it cannot close', async () => {
  const { machine, first, second } = await useLocalWorktrees({ a: changed({}) });
  const code = '<b>if (a < b)</b>';
  await first.session.edit('a', changed({ 10: `${code}\n\`\`\`\`` }));
  await second.session.edit('a', changed({ 10: 'second' }));
  const why = TOOLS.find(({ name }) => name === 'runi_why');
  const context = { call: machine.call, here: { cwd: second.repo.root, caller: {} } };
  const { structuredContent } = resultOf(await why.run({ path: 'a' }, context), 'claude-code');

  expect(JSON.stringify(structuredContent).match(/if \(a/g)).toHaveLength(1);
  expect(structuredContent.summary).toContain(`\n+${code}\n`);
  expect(structuredContent.summary.match(/^`{5}$/gm)).toHaveLength(2);
});

it.each([
  ['flips the line ends of a short file', 'a\nb\nc\n', 'a\r\nb\r\nc\r\n'],
  ['flips those of a long one', changed({}), changed({}).replaceAll('\n', '\r\n')],
  ['indents every line', changed({}), changed({}).replace(/^(?=.)/gm, '  ')],
])('a side that only %s is told to undo it or land it alone', async (_, before, after) => {
  const { first, second } = await useLocalWorktrees({ a: before });
  await first.session.edit('a', after);
  await second.session.edit('a', before.replace(/.*/, 'second'));
  expect((await check(first)).findings[0].advice).toContain('Undo that, or land it alone');
  expect(await hears(first)).not.toContain('  Go on');
});

it("does not give another's conflict with main as the reader's", async () => {
  const { ana, repo, land } = await useBranchAndMain();
  const other = await ana.machine.session(repo.worktree('theirs'));
  await other.edit(AUTH, changed({ 10: 'theirs', 50: 'theirs' }));
  land((main) => main.write(AUTH, changed({ 50: 'main' })));
  repo.git('merge', '-q', 'origin/main');
  await ana.session.edit(AUTH, changed({ 10: 'mine', 50: 'main' }));
  const status = await ana.machine.status(repo);
  for (const text of [statusText(status), renderStatus(status).join('\n')])
    expect(text).toMatch(/main"? \(conflict with other work, not with this worktree\)/);
});
