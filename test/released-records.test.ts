/** A rename that reaches the recordings too would pass every test of them, and lock users out. */

import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';

test.each([
  ['backup.json', '0423bb06a96e16c6'],
  ['state.json', 'd74a4f72add56545'],
  ['0.2/backup.json', 'ea3355567d43c865'],
  ['0.2/state.json', 'f04bbf35dc3caf2d'],
])('%s is as the release wrote it', (name, digest) => {
  const bytes = readFileSync(join(import.meta.dirname, 'fixtures/released', name));
  expect(hash('sha256', bytes).slice(0, digest.length)).toBe(digest);
});
