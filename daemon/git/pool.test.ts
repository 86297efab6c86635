import { setImmediate as turn } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { inPool, urgently } from './pool.js';

const at = (root: string) => ({ root, gitDir: '', commonDir: '' });

it('runs eight at once, and first what a hook has come to wait for, also after a failure', async () => {
  const started: string[] = [];
  const ends: ((error: Error) => void)[] = [];
  const runs = Array.from({ length: 12 }, (_, index) =>
    inPool(at(`w${index}`).root, 'status', () => {
      started.push(`w${index}`);
      return new Promise((_resolve, reject) => ends.push(reject));
    }).catch(() => {}),
  );
  void urgently(at('w10'), runs[10]);
  await turn();
  expect(started).toHaveLength(8);
  for (const end of ends) {
    end(new Error('failed'));
    await turn();
  }
  expect(started.slice(8)).toEqual(['w10', 'w8', 'w9', 'w11']);
});
