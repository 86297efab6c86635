import { testBreaks } from '../../test/support/break-table.js';

const TOTAL = 'func Total(n int) int { return n }\n';
const MIN = 'func min(a, b int) int { return a }\n';
const PRICE = `package price\n\nimport "fmt"\n\n${TOTAL}\n${MIN}\nvar _ = fmt.Sprint\n`;
const CART = 'package cart\n\nimport "shop/v2/price"\n\nvar Due = price.Total(1)\n';
const without = { 'price/price.go': PRICE.replace(TOTAL, '') };
const more = (code: string, file = 'more.go') => ({
  [`price/${file}`]: `package price\n\n${code}\n`,
});
const inCart = (code: string) => ({ 'cart/cart.go': `${CART}\n${code}\n` });

const base = {
  'go.mod': 'module shop/v2\n',
  'price/price.go': PRICE,
  'cart/cart.go': CART,
  'tool/go.mod': 'module tool\n\nreplace shop/v2 => ../\n',
};

testBreaks(base, [
  ['another file of the package', without, more('var x = Total(1)'), 'removed Total'],
  [
    'a move within the package',
    { ...without, ...more(TOTAL, 'total.go') },
    more('var x = Total(1)'),
  ],
  ['a parameter shadows', without, more('func f(Total int) int { return Total }')],
  [
    'a name that has become a parameter',
    { 'price/price.go': PRICE.replace(TOTAL, '').replace('a, b int', 'a, b, Total int') },
    { 'price/price.go': `${PRICE}\nvar x = Total\n` },
  ],
  [
    'an import that has become a variable',
    { 'price/price.go': `package price\n\n${TOTAL}\n${MIN}`, ...more('var fmt printer') },
    { 'price/price.go': `${PRICE}\nvar x = fmt.Sprintln()\n` },
  ],
  ['a field is no use', without, more('type t struct{ Total int }\n\nvar x = t{Total: 1}')],
  ['a builtin takes over', { 'price/price.go': PRICE.replace(MIN, '') }, more('var x = min(1, 2)')],
  [
    'a variable named as its package',
    without,
    inCart('func f() { price := price.Total(2); _ = price }'),
    'removed Total',
  ],
  ['a replaced module', without, { 'tool/main.go': CART }, 'removed Total'],
  [
    'a removed import',
    { 'price/price.go': `package price\n\n${TOTAL}\n${MIN}` },
    { 'price/price.go': `${PRICE}\nvar x = fmt.Sprintln()\n` },
    'removed fmt',
  ],
  [
    'a package moves, and an old import with it',
    {
      'price/price.go': null,
      'money/price/price.go': PRICE,
      'cart/cart.go': CART.replace('v2', 'v2/money'),
    },
    inCart('var x = price.Total(2)'),
  ],
  [
    'a package moves from under a new import',
    { 'price/price.go': null, 'money/price/price.go': PRICE },
    { 'cart/new.go': CART.replace('Due', 'More') },
    'moved price/price.go',
  ],
  ['one name in two files', more('func f() {}', 'a.go'), more('var f int', 'b.go'), 'duplicate f'],
  ['init may repeat', more('func init() {}', 'a.go'), more('func init() {}', 'b.go')],
  [
    'an external test',
    more('func f() {}'),
    { 'price/a_test.go': 'package price_test\n\nfunc f() {}\n' },
  ],
  [
    'a variadic parameter',
    { 'price/price.go': PRICE.replace('n int', 'n int, m ...int') },
    more('var x = Total(1)'),
  ],
]);

const twoResults = {
  'price/price.go': PRICE.replace('int { return n }', '(int, error) { return n, nil }'),
  'cart/cart.go': CART.replace('Due', 'Due, _'),
};

testBreaks(base, [
  ...[
    'func f() int { return Total(1) }',
    'func f() { _ = func() int { return Total(1) } }',
    'func f() (int, bool) { return Total(1), true }',
    'var x = Total(1) > 0',
    'var x = []int{Total(1)}',
    'var x = min(Total(1), 2)',
  ].map((code) => [`a second result, and ${code}`, twoResults, more(code), 'signature Total']),
  ...[
    'func f() { Total(1) }',
    'func f() { defer Total(1) }',
    'func g(...any) {}\n\nfunc f() { g(Total(1)) }',
  ].map((code) => [`a second result, and ${code}`, twoResults, more(code)]),
]);
