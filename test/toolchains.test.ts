/** Trials on real toolchains, of changes that no rule about names can see. */

import { createRequire } from 'node:module';
import { expect, it } from 'vitest';
import { tryIn } from './support/actions.js';
import { useBranchAndMain } from './support/answers.js';
import { Checkout } from './support/checkout.js';
import { outsider, push } from './support/forecast.js';
import { useLocalWorktrees } from './support/in-process.js';
import { findProgram, findTool } from './support/programs.js';
import { run } from './support/run.js';

const TSC = createRequire(import.meta.url).resolve('typescript/lib/tsc.js');
const go = findTool('go', 'bin/go');
const python = findProgram('python3', ['/usr/bin', '/usr/local/bin', '/opt/homebrew/bin']);

const json = (value: unknown) => JSON.stringify(value);

/** Each library has a price, an order and a rate. `uses` relies on all three as they are. */
const PROJECTS = {
  'tsc in an npm workspace': {
    isThere: true,
    commands: {
      setup: 'npm install --offline --no-audit --no-fund --no-package-lock',
      run: `node ${TSC} && for f in packages/app/*.js; do node $f || exit 1; done`,
    },
    files: {
      '.gitignore': 'node_modules\n*.js\n',
      'package.json': json({ workspaces: ['packages/*'] }),
      'tsconfig.json': json({
        compilerOptions: {
          module: 'nodenext',
          strict: true,
          types: [],
          lib: ['es5'],
          skipLibCheck: true,
        },
      }),
      'packages/lib/package.json': json({
        name: 'lib',
        version: '1.0.0',
        main: 'index.js',
        types: 'index.ts',
      }),
      'packages/app/package.json': json({ name: 'app', dependencies: { lib: '1.0.0' } }),
      'packages/app/main.ts': 'export {};\n',
    },
    library: [
      'packages/lib/index.ts',
      'export const price = (): number => 1;\nexport interface Order { id: number }\nexport const rate = () => 2;\n',
    ],
    uses: [
      'packages/app/use.ts',
      "import { type Order, price, rate } from 'lib';\nconst order: Order = { id: price() };\nif (rate() !== 2) throw order;\n",
    ],
    edits: {
      type: ['number => 1', "string => '1'"],
      field: ['id: number', 'id: number; owner: string'],
      behaviour: ['=> 2', '=> 3'],
      harmless: ['id: number', 'id: number; note?: string'],
    },
  },
  unittest: {
    isThere: python,
    commands: { run: `${python} -m unittest` },
    files: {
      '.gitignore': '__pycache__\n',
      'test_base.py':
        'import unittest\nimport lib\nclass T(unittest.TestCase):\n    def test(self): pass\n',
    },
    library: [
      'lib.py',
      'from dataclasses import dataclass\ndef price(): return 1\n@dataclass\nclass Order:\n    id: int\ndef rate(): return 2\n',
    ],
    uses: [
      'test_use.py',
      'import unittest\nimport lib\nclass T(unittest.TestCase):\n    def test(self):\n        lib.Order(lib.price() + 1)\n        self.assertEqual(lib.rate(), 2)\n',
    ],
    edits: {
      type: ['return 1', "return '1'"],
      field: ['id: int', 'id: int\n    owner: str'],
      behaviour: ['return 2', 'return 3'],
      harmless: ['id: int', "id: int\n    note: str = ''"],
    },
  },
  'go vet and go test': {
    isThere: go,
    commands: {
      run: `export GOTOOLCHAIN=local GOTELEMETRY=off CGO_ENABLED=0; ${go} vet ./... && ${go} test -vet=off ./...`,
    },
    files: { 'go.mod': 'module example.com/shop\n\ngo 1.21\n' },
    library: [
      'lib.go',
      'package shop\n\nfunc Price() int { return 1 }\n\ntype Order struct{ ID int }\n\nfunc Rate() int { return 2 }\n',
    ],
    uses: [
      'use_test.go',
      'package shop\n\nimport "testing"\n\nfunc TestUse(t *testing.T) {\n\tif Rate() != 2 {\n\t\tt.Fatal(Order{Price()})\n\t}\n}\n',
    ],
    edits: {
      type: ['int { return 1', 'string { return "1"'],
      field: ['ID int', 'ID, Owner int'],
      behaviour: ['return 2', 'return 3'],
      harmless: ['return 1', 'return 5'],
    },
  },
};

it.for(Object.entries(PROJECTS))(
  '%s finds each break in a worktree, in main and in a pushed branch',
  { timeout: 600_000 },
  async ([, project], { skip }) => {
    if (!project.isThere) skip();
    const {
      commands,
      files,
      library: [path, source],
      uses,
      edits,
    } = project;
    const { world, origin, machine, first, second } = await useLocalWorktrees({
      ...files,
      [path]: source,
      '.runi.json': json({ try: commands }),
    });
    const server = outsider(world, origin);
    const start = server.git('rev-parse', 'HEAD');
    await machine.runi(['try', '--allow'], first.repo.root);
    // Linked into the trial, these would lead the workspace's packages back to a worktree, where nothing is broken.
    if ('setup' in commands) expect((await second.session.shell(commands.setup)).code).toBe(0);
    await second.session.edit(uses[0], uses[1]);
    for (const [kind, [from, to]] of Object.entries(edits)) {
      const result = kind === 'harmless' ? 'passes' : 'breaks';
      const verdict = async (...others: string[]) => {
        const { result, against, output, problems } = await tryIn(second, { with: others });
        return [
          kind,
          result,
          against,
          ...(result === 'breaks' || result === 'passes' ? [] : [output, problems]),
        ];
      };
      const against = (name: string) => [kind, result, result === 'breaks' ? name : undefined];
      const edited = source.replace(from, to);
      first.repo.git('switch', '-qC', 'first');
      await first.session.edit(path, edited);
      expect(await verdict('first')).toEqual(against('first'));
      first.repo.git('checkout', '.');

      push(server, kind, { [path]: edited, 'pushed.txt': '' });
      first.repo.git('fetch', '-q');
      expect(await verdict(kind)).toEqual(against(kind));

      push(server, 'main', { [path]: edited, 'landed.txt': '' });
      first.repo.git('fetch', '-q');
      expect(await verdict()).toEqual(against('main'));
      server.git('push', '-qf', 'origin', `${start}:main`);
      first.repo.git('fetch', '-q');
    }
  },
);

/** What installers leave in `site-packages`: a folder in a `.pth` file, or a finder that such a file imports. */
const EDITABLE_INSTALLS = {
  'a folder': (src: string) => ({ 'shop.pth': `${src}\n` }),
  'a finder': (src: string) => ({
    'shop.pth': 'import shop_finder\n',
    'shop_finder.py': `import sys
from importlib.machinery import PathFinder
class Finder:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return PathFinder.find_spec(name, [${json(src)} + '/shop' * name.count('.')])
sys.meta_path.append(Finder)
`,
  }),
};

it.for(Object.entries(EDITABLE_INSTALLS))(
  "builds the merge, and not the worktree, under the user's editable install by %s",
  async ([, installOf], { skip }) => {
    if (!python) skip();
    const { ana, repo, land } = await useBranchAndMain({
      'src/shop/__init__.py': '',
      'src/shop/old.py': '',
      'use.py': 'import shop\n',
    });
    const place = { cwd: repo.root, env: repo.env };
    const site = (await run(python, ['-m', 'site', '--user-site'], place)).stdout.trim();
    for (const [name, text] of Object.entries(installOf(repo.path('src'))))
      new Checkout(site, repo.env).write(name, text);
    repo.write('use.py', 'import shop.old\n');
    expect((await run(python, ['-B', 'use.py'], place)).code).toBe(0);

    const options = { run: `${python} use.py` };
    expect(await tryIn(ana, options)).toMatchObject({ result: 'passes' });
    land((main) => main.git('rm', 'src/shop/old.py'));
    expect(await tryIn(ana, options)).toMatchObject({ result: 'breaks', against: 'main' });
  },
);
