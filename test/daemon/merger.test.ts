import { join } from 'node:path';
import { expect, it } from 'vitest';
import { checkoutAt } from '../../daemon/git/locate.js';
import { Cache } from '../../daemon/platform/cache.js';
import { Readers } from '../../daemon/work/readers.js';
import { snapshotOf } from '../../daemon/work/snapshot.js';
import { AUTH, changed, outsider } from '../support/forecast.js';
import { useLocalWorld } from '../support/in-process.js';

it("merges in turn where git finds the first merge's result in another worktree's store", async () => {
  const { world, origin } = useLocalWorld();
  const repo = outsider(world, origin);
  const base = repo.git('rev-parse', 'HEAD');
  const [target, a, b] = [10, 30, 50].map((line) => {
    repo.git('switch', '-q', '--detach', base);
    repo.write(AUTH, changed({ [line]: 'changed' }));
    repo.commit();
    return snapshotOf(repo.git('rev-parse', 'HEAD'));
  });
  const [here, other] = ['here', 'other'].map(
    (name) => new Readers(checkoutAt(repo.root), new Cache(), join(world.root, name)),
  );
  await other.merger.merge([target, a]);

  const [conflicts] = await Promise.all([
    here.merger.mergeInTurn(target.id, [a, b]),
    here.merger.merge([a, { ...b, objects: other.store.objects }]),
  ]);
  expect(conflicts).toEqual([]);
});
