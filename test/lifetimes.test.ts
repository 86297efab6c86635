import { expect, test } from 'vitest';
import { LIMITS } from '../shared/limits.js';
import { DAY, HOUR, MINUTE } from '../shared/timing.js';
import { useLocalWorld } from './support/in-process.js';

test('a person is live for 30 minutes, an agent for 8 hours, and their work is listed for 7 days', async () => {
  const { machine, repo, session } = await useLocalWorld().worker('ana');
  await session.edit('src/auth.ts', 'agent\n');
  await machine.status(repo);
  repo.write('src/db.ts', 'person\n');
  const seenAfter = async (time: number) => {
    machine.clock.skip(time - machine.clock.skipped);
    const { sessions, unmerged } = await machine.status(repo);
    return [
      sessions.map(({ agent }) => agent).sort(),
      unmerged.flatMap(({ files }) => files).length,
    ];
  };
  expect(await seenAfter(0)).toEqual([['claude', 'manual'], 0]);
  expect(await seenAfter(28 * MINUTE)).toEqual([['claude', 'manual'], 0]);
  expect(await seenAfter(31 * MINUTE)).toEqual([['claude'], 1]);
  expect(await seenAfter(7.9 * HOUR)).toEqual([['claude'], 1]);
  expect(await seenAfter(8.1 * HOUR)).toEqual([[], 2]);
  expect(await seenAfter(6.9 * DAY)).toEqual([[], 2]);
  expect(await seenAfter(7.1 * DAY)).toEqual([[], 0]);
});

test('a stop or an end starts no session, and a turn is working until it stops', async () => {
  const { machine, repo, session } = await useLocalWorld().worker('ana');
  const states = async () => (await machine.status(repo)).sessions.map(({ state }) => state);
  await session.prompt();
  expect(await states()).toEqual(['working']);
  await session.hook('Stop');
  expect(await states()).toEqual(['idle']);
  await session.end();
  session.id = 'never-started';
  await session.hook('Stop');
  await session.end();
  expect(await states()).toEqual([]);
});

test('a session past the file limit is shown as truncated', async () => {
  const { machine, repo, session } = await useLocalWorld().worker('ana');
  await session.edit('src/db.ts', 'earlier\n');
  await session.shell(
    `mkdir out && cd out && seq -f %g.txt ${LIMITS.filesPerHolder + 7} | xargs touch`,
  );
  const { sessions, problems } = await machine.status(repo);
  const [{ files, truncated }] = sessions;
  expect([files.length, truncated]).toEqual([LIMITS.filesPerHolder, 8]);
  expect(files).toContainEqual({ path: 'src/db.ts' });
  expect(problems).toMatchObject([{ message: expect.stringContaining('overlaps may be missed') }]);
});
