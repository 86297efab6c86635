/** A break follows a file that either side renames, as git does. */

import { describe, expect, it } from 'vitest';
import { syncIn } from './support/actions.js';
import { check, checkSays, hears } from './support/forecast.js';
import { useLocalWorktrees } from './support/in-process.js';

const FILLER = Array.from({ length: 20 }, (_, line) => `// filler ${line}\n`).join('');
const FILES = {
  'src/money.ts': `export function format(n: number) {}\n${FILLER}export const other = 1;\n`,
  'src/cart.ts': `import { format } from './money';\nexport const count = format(1);\n${FILLER}`,
  'app/__init__.py': '',
  'app/utils/money.py': `def round_off(n):\n    pass\n${FILLER.replaceAll('//', '#')}`,
  'go.mod': 'module example.com/m\n',
  'util/date.go': 'package util\n',
  'util/money.go': `package util\n\nfunc Round() {}\n${FILLER}`,
};
const RENAME_FORMAT = 'sed -i s/format/show/ src/*.ts';
const MOVE_CART = 'git mv src/cart.ts src/basket.ts';
const CALL = "echo 'format(2);' >>src/cart.ts";

describe.each([
  ['the definer renames the calling file', `${RENAME_FORMAT}; ${MOVE_CART}`, CALL, true],
  ['the caller renames its file', RENAME_FORMAT, `${CALL}; ${MOVE_CART}`, true],
  [
    'the definer moves the folder and adds a parameter',
    "sed -i 's/n: number/n: number, m: number/; s/(1)/(1, 2)/' src/*.ts; git mv src lib",
    CALL,
    true,
  ],
  [
    'the caller renames the defining file',
    'sed -i s/count/size/ src/cart.ts',
    `${MOVE_CART}; echo "import { count } from './basket';" >src/new.ts`,
    true,
  ],
  [
    'a Python package is renamed',
    'git mv app/utils app/lib',
    "echo 'from app.utils.money import round_off' >app/new.py",
    true,
  ],
  [
    'a Python function gains a parameter as its file moves',
    "sed -i 's/(n)/(n, m)/' app/utils/money.py; git mv app/utils app/lib",
    "echo 'round_off(1)' >>app/utils/money.py",
    true,
  ],
  [
    'a Go file takes a new call along to another package',
    'mkdir money; git mv util/money.go money; sed -i s/util/money/ money/money.go',
    "echo 'func Twice() { Round() }' >>util/money.go",
    false,
  ],
  ['a file is only renamed', MOVE_CART, CALL, false],
  [
    'a new import moves along with its folder',
    'git mv src lib',
    `echo "import { other } from './money';" >>src/cart.ts`,
    false,
  ],
])('where %s', (_, landing, other, breaks) => {
  it(`the verdict is the same before and after a sync (breaks: ${breaks})`, async () => {
    const { first, second } = await useLocalWorktrees(FILES);
    const isBroken = async () =>
      (await check(second)).findings.some(({ kind }) => kind === 'breaks');
    await first.session.shell(landing);
    await second.session.shell(`${other}; git add -A`);
    expect(await isBroken()).toBe(breaks);
    await first.session.shell('git add -A && git commit -qm Land && git push -q');
    expect(await isBroken()).toBe(breaks);
    expect(await syncIn(second)).toMatchObject({ result: 'synced' });
    expect(await isBroken()).toBe(breaks);
  });
});

it('says where an imported module has moved to', async () => {
  const { first, second } = await useLocalWorktrees(FILES);
  await first.session.shell('git mv src lib');
  await second.session.edit('new.ts', "import { other } from './src/money';\n");
  expect(await checkSays(second)).toMatch(/imports src.money.ts, which .* moved to lib.money.ts/);
});

it('clears no break under the old name of a file that the caller renames', async () => {
  const { first, second } = await useLocalWorktrees(FILES);
  await first.session.shell(RENAME_FORMAT);
  await first.session.hook('Stop', {});
  await second.session.shell(CALL);
  await check(second);
  expect(await hears(second)).toContain('BREAKS');
  await second.session.shell(MOVE_CART);
  await check(second);
  expect(await hears(second)).not.toContain('CLEARED');
});
