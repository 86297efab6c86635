import { readdirSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { expect, test } from 'vitest';
import { openDoor } from './reader-door.js';

test('only what the rules were asked about, and call visible, passes', async () => {
  const verdicts = { seen: 'visible', secret: 'hidden', unsure: 'unknown' };
  const privacy = { judge: async () => (path) => verdicts[path] ?? 'visible' };
  const { show } = await openDoor(privacy, Object.keys(verdicts));
  expect(['seen', 'secret', 'unsure', 'unasked'].filter(show)).toEqual(['seen']);
  expect((await openDoor(undefined, ['seen'])).show('seen')).toBeUndefined();
});

test('no source but the two doors casts to their types', () => {
  const daemon = join(import.meta.dirname, '..');
  const casting = readdirSync(daemon, { recursive: true })
    .filter((name) => /(?<!\.test)\.ts$/.test(name))
    .filter((name) => / (as|is) (ShownPath|Gated)/.test(readFileSync(join(daemon, name), 'utf8')))
    .map((name) => name.replaceAll(sep, posix.sep));
  expect(casting.sort()).toEqual(['privacy/reader-door.ts', 'team/gate.ts']);
});
