import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { StoredFile } from './stored-file.js';

function storedNumbers(precious: boolean) {
  const folder = mkdtempSync(join(tmpdir(), 'runi-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const problems = [];
  const format = { version: 1, schema: z.array(z.number()), precious };
  const file = new StoredFile(join(folder, 'numbers.json'), format, (problem) =>
    problems.push(problem),
  );
  file.write([1, 2]);
  return { file, problems };
}

test('a file is private, and reads back also after an editor has saved it', () => {
  const { file, problems } = storedNumbers(false);
  expect(statSync(file.path).mode & 0o777).toBe(0o600);
  writeFileSync(file.path, `\ufeff${readFileSync(file.path)}\r\n`);
  expect(file.read()).toEqual([1, 2]);
  expect(problems).toEqual([]);
});

test.for(['', '{"version":1,"da', '{"version":1,"data":["one"]}'])(
  'damage (%j) is reported, kept, and made good from the spare',
  (damage) => {
    const { file, problems } = storedNumbers(true);
    writeFileSync(file.path, damage);
    expect(file.read()).toEqual([1, 2]);
    expect(problems[0].message).toContain(`${file.path} is damaged`);
    file.write([3]);
    expect(readFileSync(`${file.path}.damaged`, 'utf8')).toBe(damage);
    expect(file.read()).toEqual([3]);
  },
);

test('a file from a newer Runi is refused, and not taken for damage', () => {
  const { file } = storedNumbers(true);
  writeFileSync(file.path, '{"version":2,"data":{}}');
  expect(() => file.read()).toThrow(/has format 2, and this Runi reads up to 1/);
});

test.for([
  ['{"version":1,"data":[1,2]}', { total: 3 }],
  ['{"version":2,"data":3}', { total: 3 }],
  ['{"version":3,"data":{"total":3}}', { total: 3 }],
  ['{"version":1,"data":null}', undefined],
  ['{"version":0,"data":[1,2]}', undefined],
])('%s goes through every later migration, or counts as damaged', ([text, expected]) => {
  const { path } = storedNumbers(false).file;
  writeFileSync(path, text);
  const problems = [];
  const migrations = { 1: (list) => list.reduce((a, b) => a + b), 2: (total) => ({ total }) };
  const format = { version: 3, schema: z.object({ total: z.number() }), migrations };
  expect(new StoredFile(path, format, (problem) => problems.push(problem)).read()).toEqual(
    expected,
  );
  expect(problems).toHaveLength(expected ? 0 : 1);
  expect(readFileSync(path, 'utf8')).toBe(text);
});

test('a precious file that is missing comes back from its spare', () => {
  const { file, problems } = storedNumbers(true);
  rmSync(file.path);
  expect(file.read()).toEqual([1, 2]);
  expect(problems[0].message).toContain('is missing. Runi used its spare copy');
  file.mend();
  expect(JSON.parse(readFileSync(file.path, 'utf8')).data).toEqual([1, 2]);
});

test('with no copy left it is lost until it is written, unless it was removed on purpose', () => {
  const { file } = storedNumbers(true);
  for (const path of [file.path, `${file.path}.spare`]) rmSync(path);
  file.mend();
  expect([file.read(), file.isLost]).toEqual([undefined, true]);
  file.write([3]);
  file.remove();
  expect([file.read(), file.isLost]).toEqual([undefined, false]);
});
