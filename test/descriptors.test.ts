import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { homeOf } from '../shared/node/home.js';
import { markUnanswered, UNANSWERED_NAME } from '../shared/node/hung-daemon.js';
import { overlappingSessions } from './support/hooks.js';
import { findProgram } from './support/programs.js';
import { useWorld } from './support/use-world.js';

const prlimit = findProgram('prlimit');

test.skipIf(!prlimit)(
  'a daemon that runs out of descriptors says so, keeps its sessions, and catches up',
  async () => {
    const { machine, repo, first, second } = await overlappingSessions(useWorld());
    const home = homeOf(machine.home);
    const { pid } = await machine.call('health', {});
    const limitTo = (count) => execFileSync(prlimit, [`--pid=${pid}`, `--nofile=${count}:`]);
    const sessions = async () => (await machine.status(repo)).sessions.map(({ id }) => id).sort();
    const before = await sessions();

    limitTo(3);
    first.repo.write('src/db.ts', 'first\n');
    second.repo.write('src/db.ts', 'second\n');
    // The daemon cannot be asked meanwhile, but it clears this mark every second. Three of those
    // span a scan and a check on its agents.
    for (let beats = 0; beats < 3; beats++) {
      markUnanswered(home);
      await expect.poll(() => existsSync(join(home.root, UNANSWERED_NAME))).toBe(false);
    }
    limitTo(1_024);

    expect(await sessions()).toEqual(expect.arrayContaining(before));
    expect(await second.prompt()).toContain('CONFLICT "src/auth.ts"');
    expect((await machine.status(repo)).overlaps.map(({ path }) => path)).toContain('src/db.ts');
    const health = await machine.call('health', {});
    expect(health.pid).toBe(pid);
    expect(JSON.stringify(health.problems)).toContain('ran out of file descriptors');
    const log = join(home.logs, 'daemon.log');
    await expect.poll(() => readFileSync(log, 'utf8')).toContain('ran out of file descriptors');
  },
);
