import { expect, it } from 'vitest';
import { DEFAULT_POLICY } from '../../shared/policy.js';
import { settle } from './settle.js';

/** `@` is where both add. */
function added(path: string, file: string, yours: string, theirs: string) {
  const [base, mine, other] = ['', yours, theirs].map((lines) => file.replace('@', lines));
  return settle(DEFAULT_POLICY, path, { base, yours: mine, theirs: other });
}

const CODE = "import a from 'a';\n@\nrun(a);\n";

it.each([
  ['CHANGELOG.md', '# Changes\n\n@- old\n', '- mine\n', '- theirs\n', '- mine\n- theirs\n'],
  [
    'CHANGELOG.md',
    '# Changes\r\n@- old\r\n',
    '- mine\r\n',
    '- theirs\r\n',
    '- mine\r\n- theirs\r\n',
  ],
  [
    'NEWS',
    'News\n=======\n@1.0\n',
    'Next\n- mine\n',
    'Next\n- theirs\n',
    'Next\n- mine\n- theirs\n',
  ],
  [
    'CHANGES.md',
    'top\n@end\n',
    '- a\n  thanks\n',
    '- b\n  thanks\n',
    '- a\n  thanks\n- b\n  thanks\n',
  ],
  [
    'a.ts',
    CODE,
    "import { b } from 'b';\n",
    "import {\n  c,\n  type D,\n} from 'c';\n",
    "import { b } from 'b';\nimport {\n  c,\n  type D,\n} from 'c';\n",
  ],
  [
    'a.js',
    CODE,
    "import b from 'b';\nimport c from 'c';\n",
    "import d from 'd';\nimport b from 'b';\n",
    "import c from 'c';\nimport d from 'd';\nimport b from 'b';\n",
  ],
  [
    'a.cjs',
    CODE,
    "const b = require('b');\n",
    "const { c } = require('c');\n",
    "const b = require('b');\nconst { c } = require('c');\n",
  ],
  [
    'a.py',
    'import os\n@\nrun()\n',
    'from x import b\n',
    'import y as c\n',
    'from x import b\nimport y as c\n',
  ],
  [
    'index.ts',
    "export * from './a';\n@",
    "export { b } from './b';\n",
    "export type { C } from './c';\n",
    "export { b } from './b';\nexport type { C } from './c';\n",
  ],
  ['a.go', 'import (\n\t"fmt"\n@)\n', '\t"os"\n', '\tm "math"\n', '\t"os"\n\tm "math"\n'],
])('keeps what both add to %s', (path, file, yours, theirs, both) => {
  expect(added(path, file, yours, theirs)?.text).toBe(file.replace('@', both));
});

it.each([
  ['code', 'a.ts', CODE, 'one();\n', 'two();\n'],
  ['an import beside code', 'a.ts', CODE, "import b from 'b';\nb();\n", "import c from 'c';\n"],
  [
    'one name from two places',
    'a.ts',
    CODE,
    "import { b } from 'b';\n",
    "import { x as b } from 'c';\n",
  ],
  [
    'a name that the file defines',
    'a.ts',
    `${CODE}function b() {}\n`,
    "import { b } from 'b';\n",
    "import c from 'c';\n",
  ],
  ['one export twice', 'a.ts', CODE, "export { b } from 'b';\n", "export { b } from 'c';\n"],
  ['names that are not spelled out', 'a.py', 'import os\n@', 'from x import *\n', 'import y\n'],
  [
    'an import that has to be first',
    'a.py',
    '@run()\n',
    'import os\n',
    'from __future__ import annotations\n',
  ],
  ['two packages of one name', 'a.go', 'import (\n@)\n', '\t"math/rand"\n', '\t"crypto/rand"\n'],
  ['a binary file', 'NEWS', '\0\n@', 'a\n', 'b\n'],
])('leaves %s', (_name, path, file, yours, theirs) => {
  expect(added(path, file, yours, theirs)).toBeUndefined();
});

it('leaves a routine file in which both change one line', () => {
  expect(
    settle(DEFAULT_POLICY, 'NEWS', { base: 'a\n', yours: 'b\n', theirs: 'c\n' }),
  ).toBeUndefined();
});

it('takes lines after a last one that has no end for additions', () => {
  expect(
    settle(DEFAULT_POLICY, 'AUTHORS', { base: 'a', yours: 'a\nb', theirs: 'a\nc' })?.text,
  ).toBe('a\nb\nc\n');
});

const manifests = (print: (value: object) => string, ...values: object[]) => {
  const [base, yours, theirs] = values.map((value) => Buffer.from(print(value)).toString('latin1'));
  const text = settle(DEFAULT_POLICY, 'web/package.json', { base, yours, theirs })?.text;
  return text && Buffer.from(text, 'latin1').toString();
};
const plain = (value: object) => `${JSON.stringify(value, null, 2)}\n`;

it.each([
  ['two spaces', plain],
  ['tabs', (value: object) => JSON.stringify(value, null, '\t')],
  [
    'CRLF and a byte-order mark',
    (value: object) => `\ufeff${plain(value).replaceAll('\n', '\r\n')}`,
  ],
  ['a comment', (value: object) => `// Zoë's\n${plain(value)}`],
])('merges a manifest with %s by key, in sorted order', (_name, print) => {
  const of = (dependencies: object) => ({ name: 'é', dependencies });
  expect(
    manifests(
      print,
      of({ a: '1', z: '1' }),
      of({ a: '1', m: '1' }),
      of({ a: '2', b: '1', z: '1' }),
    ),
  ).toBe(print(of({ a: '2', b: '1', m: '1' })));
});

it('merges a section that both add', () => {
  expect(
    manifests(
      plain,
      { name: 'a' },
      { name: 'a', scripts: { b: '1' } },
      { name: 'a', scripts: { c: '1' } },
    ),
  ).toBe(plain({ name: 'a', scripts: { b: '1', c: '1' } }));
});

it.each([
  ['one key', { a: '2' }, { a: '3' }],
  ['a key that the other removes', { a: '2' }, {}],
  ['one list', { a: ['x'] }, { a: ['y'] }],
])('leaves a manifest in which both change %s', (_name, yours, theirs) => {
  expect(manifests(plain, { a: '1' }, yours, theirs)).toBeUndefined();
});

it('takes no lines within a string for imports', () => {
  const file = (lines: string) => `TEMPLATE = """\n${lines}"""\n`;
  const versions = { base: file(''), yours: file('import a\n'), theirs: file('import b\n') };
  expect(settle(DEFAULT_POLICY, 'a.py', versions)).toBeUndefined();
});

it('leaves conditions of an export that both add, since their order decides', () => {
  const of = (conditions: object) => ({ exports: { '.': { types: './a.d.ts', ...conditions } } });
  expect(
    manifests(plain, of({}), of({ default: './a.js' }), of({ import: './a.mjs' })),
  ).toBeUndefined();
});
