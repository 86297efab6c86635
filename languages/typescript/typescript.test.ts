import { describe } from 'vitest';
import { testBreaks } from '../../test/support/break-table.js';

const TAX = 'export function tax(n: number) { return n; }\n';
const PRICE = `export function total(n: number) { return n; }\n\n${TAX}`;
const CART = "import { total } from './price';\n\nexport const due = total(1);\n";
const renamed = { 'src/price.ts': PRICE.replace('total', 'sum') };
const using = (from: string) => ({ 'src/new.ts': `import { total } from '${from}';\ntotal(1);\n` });
const appended = (code: string) => ({ 'src/price.ts': `${PRICE}\n${code}\n` });
const inCart = { 'src/cart.ts': `${CART}\nexport const more = total(2);\n` };

describe('scopes', () => {
  const python = { 'src/price.py': 'def total(): pass\n' };
  testBreaks({ 'src/price.ts': PRICE, 'src/cart.ts': CART, ...python }, [
    ['a parameter shadows', renamed, appended('const f = (total: any) => total(1);')],
    ['a hoisted var shadows', renamed, appended('function f() { { var total; } total(); }')],
    ['a pattern shadows', renamed, appended('for (const { a: [total] } of []) total;')],
    ['a caught error shadows', renamed, appended('try {} catch (total) { total; }')],
    [
      'a removed name that has become a parameter',
      { 'src/price.ts': TAX.replace('n: number', 'n: number, total: any') },
      { 'src/price.ts': PRICE.replace(TAX, TAX.replace('return n', 'return total(n)')) },
    ],
    [
      'an import of a name that has become a parameter',
      { 'src/price.ts': TAX.replace('n: number', 'n: number, total?: any') },
      using('./price'),
      'removed total',
    ],
    [
      'an import that has become a global declaration',
      {
        'src/cart.ts': 'export const due = total(1);\n',
        'env.d.ts': 'declare const total: any;\n',
      },
      inCart,
    ],
    [
      'an import that a declaration with an export does not replace',
      {
        'src/cart.ts': 'export const due = 1;\n',
        'env.d.ts': 'declare const total: any;\nexport {};\n',
      },
      inCart,
      'removed total',
    ],
    ...['items: import("./cart").Item[]', 'map<out T>(): T'].map((member) => [
      `a removal beside ${member}`,
      { 'src/price.ts': `${TAX}export interface Row {\n  ${member};\n}\n` },
      using('./price'),
      'removed total',
    ]),
    ['a block ends', renamed, appended('{ let total; }\ntotal(1);'), 'removed total'],
    ['a shorthand property', renamed, appended('const o = { total };'), 'removed total'],
    ['a type query', renamed, appended('type T = typeof total;'), 'removed total'],
    ['both sides rename alike', renamed, { 'src/price.ts': `${renamed['src/price.ts']}sum(1);` }],
    ['an old use that only shifts', renamed, { 'src/cart.ts': `// Cart\n\n${CART}` }],
    ['an old use in a renamed file', renamed, { 'src/cart.ts': null, 'src/basket.ts': CART }],
    [
      'a new use of an import that the other side points at the new place',
      {
        'src/price.ts': TAX,
        'src/sum.ts': PRICE,
        'src/cart.ts': CART.replace('./price', './sum'),
      },
      inCart,
    ],
    [
      'a new use of an import that the other side renames',
      { ...renamed, 'src/cart.ts': CART.replaceAll('total', 'sum') },
      inCart,
      'removed total',
    ],
    ['a move', { 'src/price.ts': TAX, 'src/sum.ts': PRICE }, using('./price'), 'moved total'],
    [
      'a move that leaves an export behind',
      { 'src/price.ts': `export { total } from './sum';\n${TAX}`, 'src/sum.ts': PRICE },
      using('./price'),
    ],
    [
      'a file becomes a folder',
      { 'src/price.ts': null, 'src/price/index.ts': PRICE },
      using('./price'),
    ],
    [
      'a module of the same name in another language',
      { 'src/price.py': 'def tax(): pass\n' },
      using('./price'),
    ],
    [
      'a file that both add, with the use mended on one side',
      { ...renamed, 'src/new.ts': "import { sum } from './price';\nsum(1);\n" },
      using('./price'),
    ],
    ['a syntax error', { 'src/price.ts': `export function (\n${TAX}` }, using('./price')],
    [
      'a generated file',
      { 'src/price.ts': `// @generated\n${TAX}` },
      using('./price'),
      'removed total',
    ],
    ['a star from a library', { 'src/price.ts': `export * from 'lib';\n${TAX}` }, using('./price')],
    [
      'a byte-order mark and CRLF',
      { 'src/price.ts': `\ufeff${renamed['src/price.ts'].replaceAll('\n', '\r\n')}` },
      using('./price'),
      'removed total',
    ],
    [
      'a namespace import',
      renamed,
      { 'src/new.ts': "import * as p from './price';\np.total(1);\np.tax(1);" },
      'removed total',
    ],
    [
      'spread arguments',
      { 'src/price.ts': PRICE.replace('n: number', 'n: number, m: number') },
      appended('total(...([1] as any as [never]));'),
    ],
    ['one addition in one place', appended('const a = 1;'), appended('const a = 1;')],
    [
      'a type beside a value',
      appended('type A = 1;'),
      { 'src/price.ts': `const A = 1;\n${PRICE}` },
    ],
    [
      'one import in two places',
      appended("import { due } from './cart';"),
      { 'src/price.ts': `import { due } from './cart';\n${PRICE}` },
      'duplicate due',
    ],
  ]);
});

describe('globals, JSX and members', () => {
  const VIEW = "import { URL } from 'node:url';\nimport { Row, div } from 'ui';\n\nexport {};\n";
  const TILL = 'export class Till {\n  open(n: number) {}\n\n  shut() {}\n}\n';
  const emptied = { 'view.tsx': 'export {};\n' };
  const calling = { 'new.ts': "import { Till } from './till';\nconst t = new Till();\nt.open(1);" };
  testBreaks({ 'view.tsx': VIEW, 'till.ts': TILL }, [
    ['a global takes over', emptied, { 'view.tsx': `${VIEW}new URL('');` }],
    ['a component', emptied, { 'view.tsx': `${VIEW}<div><Row /></div>;` }, 'removed Row'],
    [
      'a method on this',
      { 'till.ts': TILL.replace('open', 'unlock') },
      { 'till.ts': TILL.replace('shut() {}', 'shut() { this.open(1); }') },
      'removed Till.open',
    ],
    [
      'fewer parameters',
      { 'till.ts': TILL.replace('n: number', '') },
      calling,
      'signature Till.open',
    ],
    ['a method that may be inherited', { 'till.ts': 'export class Till extends Box {}' }, calling],
  ]);
});

describe('resolving', () => {
  const base = {
    'package.json': '{ "workspaces": ["packages/*"], "imports": { "#lib/*": "./src/*.js" } }',
    'tsconfig.json': '{ "extends": "./base", /* aliases */ }',
    'base.json': '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }',
    'src/price.ts': PRICE,
    'src/other.ts': 'export {};\n',
    'src/index.ts': "export * from './price';\nexport type * from './other';\n",
    'packages/money/package.json': '{ "name": "@shop/money", "main": "dist/index.js" }',
    'packages/money/src/index.ts': PRICE,
  };
  testBreaks(base, [
    ['tsconfig paths', renamed, using('@/price'), 'removed total'],
    ['package imports', renamed, using('#lib/price'), 'removed total'],
    ['a barrel', renamed, using('.'), 'removed total'],
    [
      'a barrel drops a star',
      { 'src/index.ts': 'export {};' },
      using('./index.js'),
      'removed total',
    ],
    ['a move behind a barrel', { 'src/price.ts': TAX, 'src/other.ts': PRICE }, using('.')],
    [
      'a signature behind a barrel',
      { 'src/price.ts': PRICE.replace('n: number', '') },
      using('.'),
      'signature total',
    ],
    [
      'a workspace package',
      { 'packages/money/src/index.ts': TAX },
      using('@shop/money'),
      'removed total',
    ],
    [
      'a workspace package moves and keeps its name',
      {
        'packages/money/package.json': null,
        'packages/money/src/index.ts': null,
        'packages/cash/package.json': base['packages/money/package.json'],
        'packages/cash/src/index.ts': PRICE,
      },
      using('@shop/money'),
    ],
  ]);
});

describe('CommonJS', () => {
  const TEXT = 'function slug() {}\nmodule.exports = { slug, trim() {} };\n';
  const without = { 'text.js': 'module.exports = { trim() {} };\n' };
  const requiring = { 'new.js': "const { slug: s } = require('./text');\ns();" };
  testBreaks({ 'text.js': TEXT }, [
    ['destructuring', without, requiring, 'removed slug'],
    [
      'a whole module',
      without,
      { 'new.js': "const t = require('./text');\nt.slug();" },
      'removed slug',
    ],
    ['another way to export it', { 'text.js': 'exports.slug = () => {};' }, requiring],
    ['exports made at run time', { 'text.js': 'Object.assign(exports, make());' }, requiring],
    ['a deleted module', { 'text.js': null }, requiring, 'removed text.js'],
    [
      'an optional module',
      { 'text.js': null },
      { 'new.js': "try { require('./text'); } catch {}" },
    ],
  ]);
});
