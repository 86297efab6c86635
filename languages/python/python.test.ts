import { testBreaks } from '../../test/support/break-table.js';

const TAX = 'def tax(n):\n    return n\n';
const PRICE = `import os\n\n\ndef total(n, rate=1):\n    return n\n\n\ndef max(n):\n    return n\n\n\n${TAX}`;
const price = (text: string) => ({ 'src/shop/price.py': text });
const renamed = price(PRICE.replace('total', 'add_up'));
const appended = (code: string) => price(`${PRICE}\n\n${code}\n`);
const script = (code: string) => ({ 'tests/test_new.py': `${code}\n` });
const calling = (call: string) => script(`from shop.price import total\n${call}`);

testBreaks({ 'src/shop/__init__.py': 'from .price import *\n', ...price(PRICE) }, [
  ['a src layout', renamed, calling('total(1)'), 'removed total'],
  [
    'a package moves out of src',
    {
      'src/shop/__init__.py': null,
      'src/shop/price.py': null,
      'shop/__init__.py': '',
      'shop/price.py': PRICE,
    },
    calling('total(1)'),
  ],
  ['a dotted import', renamed, script('import shop.price\nshop.price.total(1)'), 'removed total'],
  ['a submodule', renamed, script('from shop import price as p\np.total(1)'), 'removed total'],
  ['a star in the package', renamed, script('from shop import total'), 'removed total'],
  ['a removed import', price(PRICE.slice(10)), appended('os.getcwd()'), 'removed os'],
  [
    'an import in the function',
    price(PRICE.slice(10)),
    appended('def f():\n  import os\n  os.sep'),
  ],
  [
    'an import that has moved into the function',
    price(PRICE.slice(10).replace(TAX, 'def tax(n):\n    import os\n    return n\n')),
    price(`${PRICE}    os.getcwd()\n`),
  ],
  [
    'a function that has become a method',
    price(PRICE.replace('def total(n, rate=1):\n   ', 'class Cart:\n  def total(self, n):\n   ')),
    appended('total(1)'),
    'removed total',
  ],
  ['a later assignment shadows', renamed, appended('def f():\n  g(total)\n  total = 1')],
  ['a comprehension shadows', renamed, appended('x = [total for total in []]')],
  ['with shadows', renamed, appended('def f():\n  with g() as (a, total):\n    total')],
  ['a keyword is no use', renamed, appended('dict(total=1).total')],
  [
    'a method does not see its class body',
    renamed,
    appended('class A:\n  total = 1\n  def f(self):\n    return total(1)'),
    'removed total',
  ],
  ['a builtin takes over', price(PRICE.replace('def max', 'def most')), appended('max([1])')],
  [
    'a guarded import',
    renamed,
    script('try:\n  from shop.price import total\nexcept ImportError:\n  total = None'),
  ],
  [
    'a deleted module',
    { 'src/shop/price.py': null },
    script('from shop import price'),
    'removed src/shop/price.py',
  ],
  [
    'a module becomes a package',
    { 'src/shop/price.py': null, 'src/shop/price/__init__.py': PRICE },
    calling('total(1)'),
  ],
  [
    'keyword-only',
    price(PRICE.replace('n, rate', 'n, *, rate')),
    calling('total(1, 2)'),
    'signature total',
  ],
  [
    'positional-only',
    price(PRICE.replace('n, rate', 'n, /, rate')),
    calling('total(n=1)'),
    'signature total',
  ],
  ['any keyword', price(PRICE.replace('rate=1', '**more')), calling('total(1, rate=2)')],
  ['unpacked arguments', price(PRICE.replace('rate=1', 'rate')), calling('total(*[1, 2])')],
  [
    'a decorator may supply arguments',
    price(PRICE.replace('def total(n', '@inject\ndef total(db, n')),
    calling('total(1)'),
  ],
  ['a variable set twice', appended('x = 1'), price(`x = 2\n${PRICE}`)],
]);

const cart = (body: string) => ({ 'cart.py': `class Cart:\n  def __init__(self):\n    ${body}\n` });
const readsSize = { 'use.py': 'from cart import Cart\nCart().size\n' };

testBreaks(cart('self.size = 1'), [
  ['an attribute that is no longer set', cart('self.count = 1'), readsSize, 'removed Cart.size'],
  ['an attribute set by setattr', cart('setattr(self, "size", 1)'), readsSize],
  ['an attribute set by __setattr__', cart('object.__setattr__(self, "size", 1)'), readsSize],
]);

const sized = (base: string, member: string) => ({
  'cart.py': `class Cart(${base}):\n  ${member}\n`,
});
const setsFirst = (name: string) => ({
  'use.py': `from cart import Cart\nc = Cart()\nc.${name} = 2\nc.size\n`,
});

testBreaks(sized('object', 'size = 1'), [
  ['an attribute that its user sets', sized('object', 'pass'), setsFirst('size')],
  ['one beside that', sized('object', 'pass'), setsFirst('count'), 'removed Cart.size'],
  ['an attribute that __new__ may set', sized('object', 'def __new__(cls): ...'), readsSize],
  ['an attribute that a base may have', sized('Base', 'pass'), readsSize],
  ...['ABC', 'typing.Generic[T]', 'Enum'].map((base) => [
    `an attribute of a class that extends ${base}`,
    sized(base, 'pass'),
    readsSize,
    'removed Cart.size',
  ]),
]);
