import { expect, test } from 'vitest';
import { settle, useLocalWorktrees } from '../support/in-process.js';

const PATHS = Array.from({ length: 20 }, (_, index) => `${'deep/'.repeat(25)}${index}/file.ts`);
const namedIn = (text) => PATHS.filter((path) => text.includes(`"${path}"`));

/** The paths of each answer, until there is none. */
async function answersOf(ask) {
  const answers = [];
  for (let text = await ask(); text; text = await ask()) answers.push(namedIn(text));
  return answers;
}

test('what does not fit in an answer is not counted as told, and comes with the next', async () => {
  const files = Object.fromEntries(PATHS.map((path) => [path, 'base\n']));
  const { machine, first, second } = await useLocalWorktrees(files);
  await first.session.shell('git ls-files deep | xargs sed -i s/base/first/');
  await second.session.shell('git ls-files deep | xargs sed -i s/base/second/');
  await settle(first, second);
  const prompt = () => second.session.prompt();
  const subagent = async () =>
    (await second.session.hook('SubagentStart', { agent_id: 'sub', agent_type: 'general' }))
      .hookSpecificOutput?.additionalContext;
  const expectEachOnce = (answers) => {
    expect(answers.length).toBeGreaterThan(1);
    expect(answers.flat().sort()).toEqual(PATHS.toSorted());
  };

  expectEachOnce(await answersOf(subagent));

  const named = namedIn(await prompt());
  const cwd = second.repo.root;
  const { rows } = await machine.call('log', { cwd, session: undefined });
  const logged = rows.filter(({ type }) => type === 'overlap').map(({ path }) => path);
  expect(logged.sort()).toEqual(named.toSorted());
  expectEachOnce([named, ...(await answersOf(prompt))]);

  await first.session.shell('git checkout .');
  await settle(first, second);
  expectEachOnce(await answersOf(prompt));
});
