/** Nothing that a machine publishes confirms a guess at content that no remote has. */

import { createHash } from 'node:crypto';
import { expect, it } from 'vitest';
import { blindGuess, ContentKey } from '../../daemon/team/content-key.js';
import { LIMITS } from '../../shared/limits.js';
import { DAY } from '../../shared/timing.js';
import { AUTH, changed, check } from '../support/forecast.js';
import { type LocalWorker, settle, useLocalPair } from '../support/in-process.js';

const SECRET = changed({ 10: 'password = hunter2' });

async function published({ machine, repo }: LocalWorker): Promise<string> {
  return JSON.stringify(await machine.call('preview', { cwd: repo.root }));
}

/** The start of each plain hash that an edit has: of its blob, and of its new line. */
function plainHashes({ repo }: LocalWorker): string[] {
  const line = createHash('sha256').update('password = hunter2\n').digest('hex');
  return [repo.git('hash-object', AUTH), line].map((hash) => hash.slice(0, 12));
}

it('publishes the hashes of a change only once it is pushed, and each machine has its own key', async () => {
  const { ana, bo } = await useLocalPair();
  for (const { session } of [ana, bo]) await session.edit(AUTH, SECRET);
  const tokens = async (reader) => (await published(reader)).match(/"x[0-9a-f]{32}"/g);
  const [ofAna, ofBo] = [await tokens(ana), await tokens(bo)];
  expect(ofAna).toHaveLength(2);
  expect(ofAna.filter((token) => ofBo.includes(token))).toEqual([]);
  const hashes = plainHashes(ana);
  const leaked = async () => {
    const text = await published(ana);
    return hashes.filter((hash) => text.includes(hash));
  };
  expect(await leaked()).toEqual([]);
  await ana.session.shell('git switch -qc mine && git commit -qam Secret');
  expect(await leaked()).toEqual([]);
  await ana.session.shell('git push -q origin mine');
  expect(await leaked()).toEqual(hashes);
});

it('keeps the blob of an unpushed commit back where it is the base of other work', async () => {
  const { ana } = await useLocalPair();
  await ana.session.edit(AUTH, SECRET);
  await ana.session.shell('git commit -qam Secret');
  const [blob] = plainHashes(ana);
  ana.repo.worktree('above').write(AUTH, `${SECRET}more\n`);
  const text = await published(ana);
  expect(text).toContain('"above"');
  expect(text).not.toContain(blob);
});

it.each([
  ['the same line', AUTH, SECRET, SECRET, 'identical'],
  ['the same new file', 'new.txt', 'a\n', 'a\n', 'identical'],
  ['another line', AUTH, SECRET, changed({ 10: 'password = hunter3' }), 'conflict'],
])('asks whether two changes are alike: %s', async (_, path, mine, theirs, kind) => {
  const { ana, bo } = await useLocalPair();
  await ana.session.edit(path, mine);
  await bo.session.edit(path, theirs);
  await settle(ana, bo);
  for (const reader of [ana, bo]) {
    const [finding] = (await check(reader)).findings;
    expect([finding.kind, finding.maybeSame]).toEqual([kind, undefined]);
  }
});

it('calls it a conflict that may be the same change where the owner cannot be asked', async () => {
  const { ana, bo } = await useLocalPair();
  await bo.session.edit(AUTH, SECRET);
  await bo.session.end();
  await settle(bo, ana);
  await bo.machine.service.stop();
  await ana.session.edit(AUTH, SECRET);
  expect((await check(ana)).findings).toMatchObject([
    {
      kind: 'conflict',
      maybeSame: true,
      advice: expect.stringContaining('may be the same change'),
    },
  ]);
});

it('answers a limited number of guesses, each of which tests one candidate', async () => {
  const key = new ContentKey();
  const hash = '0123456789abcdef';
  const token = key.tokenOf(hash);
  const guess = async (candidate: string, about = token, now = 0) => {
    const { blinded, matches } = await blindGuess(candidate);
    const answer = await key.answer(about, blinded, now);
    return answer && matches(answer);
  };
  expect(await guess(hash)).toBe(true);
  expect(await guess(hash, new ContentKey().tokenOf(hash))).toBeUndefined();
  for (let count = 1; count < LIMITS.guessesPerContent; count++) {
    expect(await guess(String(count).padStart(16, '0'))).toBe(false);
  }
  expect(await guess(hash, token, DAY)).toBeUndefined();
});
