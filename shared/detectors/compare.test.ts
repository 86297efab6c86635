import { expect, it } from 'vitest';
import { compareWork } from './compare.js';
import { WITHOUT_GIT } from './detector.js';

const BLOB = 'b'.repeat(40);
const edit = (line, hash = 'aa') => ({
  kind: 'modified',
  baseBlob: BLOB,
  digest: `${line}${hash}`,
  hunks: [[line - 1, line, 1, hash]],
});
const added = (digest = 'new') => ({ kind: 'added', digest });
const deleted = { kind: 'deleted', baseBlob: BLOB };
const renamed = (from, path, { digest, hunks } = { digest: BLOB, hunks: [] }, emptied?) => ({
  [from]: { ...deleted, renamed: true, renamedTo: { path, digest, hunks, emptied } },
  [path]: { ...added(digest), renamedFrom: from },
});
const work = (files) => ({
  base: 'base',
  files: new Map(Object.entries(files).map(([path, change]) => [path, { path, change }])),
});
const grades = (a, b) => compareWork(work(a), work(b), WITHOUT_GIT).map(({ grade }) => grade);
const conflict = (reason, more = {}) => ({ kind: 'conflict', reason, ...more });

it.each([
  ['one line', { a: edit(5) }, { a: edit(5, 'bb') }, [{ kind: 'conflict' }]],
  ['two files', { a: edit(5) }, { b: edit(5) }, []],
  [
    'one line under two names',
    renamed('a', 'b', edit(5)),
    { a: edit(5, 'bb') },
    [conflict('renamed', { renamedTo: 'b' })],
  ],
  ['a rename and an edit', renamed('a', 'b'), { a: edit(5) }, [{ kind: 'apart' }]],
  ['one rename twice', renamed('a', 'b', edit(1)), renamed('a', 'b', edit(9)), [{ kind: 'apart' }]],
  ['two new names', renamed('a', 'b'), renamed('a', 'c'), [conflict('two-names')]],
  [
    'a rename and a deletion',
    renamed('a', 'b'),
    { a: deleted },
    [conflict('rename-against-delete')],
  ],
  ['a rename onto a new file', renamed('a', 'b'), { b: added() }, [conflict('both-added')]],
  [
    'a moved directory',
    {
      ...renamed('src/a', 'lib/a', undefined, 'src'),
      ...renamed('src/b', 'lib/b', undefined, 'src'),
    },
    { 'src/new': added() },
    [conflict('directory-moved', { renamedTo: 'lib' })],
  ],
  [
    'a new directory in a moved one',
    renamed('src/a', 'lib/a', undefined, 'src'),
    { 'src/more/new': added() },
    [],
  ],
  [
    'a new directory beside a new file in a moved one',
    renamed('src/a', 'lib/a', undefined, 'src'),
    { 'src/more/new': added(), 'src/new': added() },
    [conflict('directory-moved'), conflict('directory-moved')],
  ],
  ['a directory that stays', renamed('src/a', 'lib/a'), { 'src/new': added() }, []],
  [
    'a file and a directory',
    { tools: added() },
    { 'tools/x': added() },
    [conflict('file-against-directory')],
  ],
  ['one number', { 'V7__x.sql': added() }, { 'V7__y.sql': added() }, [{ kind: 'same-number' }]],
  ['a number that is not new', { 'V7__x.sql': added() }, { 'V7__y.sql': edit(1) }, []],
  [
    'one version',
    { 'package.json': { ...edit(3), version: 'v' } },
    { 'package.json': { ...edit(3), version: 'v' } },
    [{ kind: 'identical' }, { kind: 'same-number', reason: 'version' }],
  ],
])('judges %s, the same from either side', (_, a, b, expected) => {
  expect(grades(a, b)).toMatchObject(expected);
  expect(grades(b, a)).toMatchObject(expected);
});

it('says which side renamed', () => {
  expect(grades(renamed('a', 'b'), { a: deleted })).toMatchObject([{ actor: 0 }]);
  expect(grades({ a: deleted }, renamed('a', 'b'))).toMatchObject([{ actor: 1 }]);
});

it('is in doubt about a rename whose new name it was not told', () => {
  const old = { a: { ...deleted, renamed: true } };
  expect(grades(old, { a: edit(5) })).toMatchObject([{ kind: 'same-file' }]);
  expect(grades(old, renamed('a', 'b'))).toMatchObject([{ kind: 'same-file' }]);
});
