/** One story on each end of the supported range. `npm run test:gits` runs much more on both. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { findTool } from './support/programs.js';
import { scratchEnvironment } from './support/run.js';
import { useWorld } from './support/use-world.js';
import { numberedLines } from './support/world.js';

function machineWithGitIn(world, folder: string) {
  return world.machine('ana', { PATH: folder + delimiter + scratchEnvironment(world.root).PATH });
}

async function doctorsWordsOnRepository(machine, cwd: string) {
  const { stdout } = await machine.runi(['doctor', '--json'], cwd);
  return JSON.parse(stdout).checks.find(({ id }) => id === 'repository').message;
}

for (const [tool, version] of [
  ['git-oldest', '2.30.'],
  ['git-newest', '2.56.'],
]) {
  const git = findTool(tool, 'bin/git');

  test.skipIf(!git)(`${tool} shows a conflict, committed or not, and its end`, async () => {
    const world = useWorld();
    const machine = machineWithGitIn(world, dirname(git));
    const repo = machine.clone(world.origin());
    expect(repo.git('--version')).toContain(version);
    await machine.call('track', { cwd: repo.root });
    const first = await machine.session(repo.worktree('login'));
    const second = await machine.session(repo.worktree('billing'));

    await first.edit('src/auth.ts', numberedLines(100, { 40: 'first' }));
    await first.edit('src/db.ts', numberedLines(100, { 10: 'first' }));
    await first.shell('git commit -qam Login');
    await second.edit('src/auth.ts', numberedLines(100, { 40: 'second' }));
    await second.edit('src/db.ts', numberedLines(100, { 90: 'second' }));
    const kinds = async () =>
      (await machine.status(second.repo)).overlaps.map(({ path, kind }) => `${kind} ${path}`);

    await expect.poll(kinds).toEqual(['conflict src/auth.ts', 'apart src/db.ts']);
    expect(await second.prompt()).toContain('CONFLICT "src/auth.ts"');
    await second.shell('git checkout src');
    await expect.poll(kinds).toEqual([]);
    expect((await machine.call('health', {})).problems).toEqual([]);
    expect(await doctorsWordsOnRepository(machine, repo.root)).not.toContain('older');

    first.repo.git('push', '-q', 'origin', 'HEAD:main');
    await second.end();
    const { stdout } = await machine.runi(['sync', '--json'], second.repo.root);
    expect(JSON.parse(stdout)).toMatchObject(
      tool === 'git-oldest'
        ? { result: 'refused', cause: { message: expect.stringContaining('too old') } }
        : { result: 'synced' },
    );
  });
}

test('doctor names a git that is too old', async () => {
  const world = useWorld();
  const folder = join(world.root, 'old');
  mkdirSync(folder);
  const script = `[ "$1" = --version ] && echo 'git version 2.24.3 (Apple Git-128)' && exit
    PATH=\${PATH#*:} exec git "$@"`;
  writeFileSync(join(folder, 'git'), `#!/bin/sh\n${script}\n`, { mode: 0o700 });
  const machine = machineWithGitIn(world, folder);

  const words = await doctorsWordsOnRepository(machine, machine.clone(world.origin()).root);

  expect(words).toContain('git 2.24.3 is older than 2.30');
});
