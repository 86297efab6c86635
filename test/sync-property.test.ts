/** Syncs over generated histories and dirty states, with `git merge` as the oracle. */

import {
  chmodSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  renameSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { expect, it } from 'vitest';
import { Chance } from './simulation/chance.js';
import { filesIn, stateOf, syncIn } from './support/actions.js';
import { useBranchAndMain } from './support/answers.js';
import { Checkout } from './support/checkout.js';
import { lengths } from './support/lengths.js';
import { numberedLines } from './support/world.js';

const TEXTS = [
  'a.txt',
  'b.txt',
  'in/c.txt',
  'in/deep/d é.txt',
  'out/e.txt',
  'out/f.txt',
  'in/g.crlf',
  'h.crlf',
];
const textOf = (path: string) => numberedLines(40).replaceAll('line', `${path} line`);
const FILES = {
  ...Object.fromEntries(TEXTS.map((path) => [path, textOf(path)])),
  'in/image.bin': '\0one',
  '.gitattributes': '*.crlf text eol=crlf\n',
};
const SUBMODULE = 'sub';

function change(repo: Checkout, chance: Chance, mark: string): void {
  const files = Object.keys(filesIn(repo.root)).filter((path) => !path.startsWith('.'));
  const path = chance.pick(files);
  const isPlain = lstatSync(repo.path(path)).isFile();
  const fresh = `${chance.pick(['', 'in/', 'in/new/'])}${chance.pick([mark, mark, mark, 'same'])}`;
  const isFree = !existsSync(repo.path(fresh)) && !files.includes(fresh);
  const edit = () => {
    const lines = repo.read(path).split('\n');
    const at = chance.below(lines.length);
    repo.write(
      path,
      lines.toSpliced(at, chance.below(2), path.endsWith('.crlf') ? `${mark}\r` : mark).join('\n'),
    );
  };
  const make = (how: () => void) => () => {
    mkdirSync(dirname(repo.path(fresh)), { recursive: true });
    how();
  };
  const moves = [
    ...(isPlain
      ? [edit, edit, edit, edit, edit, edit, () => chmodSync(repo.path(path), 0o755)]
      : []),
    ...(isFree
      ? [
          make(() => repo.write(fresh, `${mark}\n`)),
          make(() => renameSync(repo.path(path), repo.path(fresh))),
          make(() => symlinkSync(mark, repo.path(fresh))),
        ]
      : []),
    () => rmSync(repo.path(path)),
    () => {
      rmSync(repo.path(path));
      if (chance.happens(0.5)) repo.write(`${path}/inside`, `${mark}\n`);
      else symlinkSync(mark, repo.path(path));
    },
  ];
  chance.pick(moves)();
}

function changeAndStage(repo: Checkout, chance: Chance, mark: string): void {
  for (let count = 0; count <= chance.below(2); count++) change(repo, chance, `${mark}-${count}`);
  repo.git('add', '-A', '--sparse');
  if (!chance.happens(0.15)) return;
  repo.git('update-index', '--add', '--cacheinfo', `160000,${chance.hex(20)},${SUBMODULE}`);
  mkdirSync(repo.path(SUBMODULE), { recursive: true });
}

/** In a copy: the trees that git makes of HEAD, the index and the disk, each merged with main, and the last one's files. */
function mergedByGit(repo: Checkout) {
  const copy = new Checkout(`${repo.root}-copy`, repo.env);
  rmSync(copy.root, { recursive: true, force: true });
  cpSync(repo.root, copy.root, { recursive: true, verbatimSymlinks: true });
  const commit = (...flags: string[]) => {
    copy.git('commit', '-q', '--allow-empty', '-m', 'Work', ...flags);
    return copy.git('rev-parse', 'HEAD');
  };
  const trees = [copy.git('rev-parse', 'HEAD'), commit(), commit('-a')].map((one) =>
    copy.tryGit('merge-tree', '--write-tree', one, 'origin/main'),
  );
  if (trees.some(({ code }) => code !== 0)) return undefined;
  const isMerged = copy.tryGit('merge', '-q', '--no-edit', 'origin/main').code === 0;
  return {
    trees: trees.map(({ stdout }) => stdout.trim()),
    files: isMerged ? filesIn(copy.root) : undefined,
  };
}

it.each(lengths(8, 150))(
  'equals git or changes nothing, and is undone byte for byte, in %i histories%s',
  { timeout: 600_000 },
  async (count) => {
    const { ana, repo, server } = await useBranchAndMain(FILES);
    const first = repo.git('rev-parse', 'HEAD');
    const results: string[] = [];
    const start = Number(process.env.RUNI_SEED ?? 1);
    for (let seed = start; seed < start + count; seed++) {
      const chance = new Chance(seed);
      repo.git('sparse-checkout', 'disable');
      for (const one of [server, repo]) {
        one.git('reset', '-q', '--hard', first);
        one.git('clean', '-qffd');
      }
      const isSparse = chance.happens(0.25);
      if (isSparse)
        repo.git(
          'sparse-checkout',
          'set',
          '--cone',
          chance.pick(['--sparse-index', '--no-sparse-index']),
          'in',
        );
      for (const [one, commits] of [
        [server, 1 + chance.below(2)],
        [repo, chance.below(3)],
      ] as const) {
        for (let made = 0; made < commits; made++) {
          changeAndStage(one, chance, `${one === repo ? 'mine' : 'main'}${made}`);
          one.git('commit', '-q', '--allow-empty', '-m', 'Change');
        }
      }
      repo.git('fetch', '-q', server.root, '+HEAD:refs/remotes/origin/main');
      if (chance.happens(0.7)) changeAndStage(repo, chance, 'staged');
      for (let made = chance.below(3); made > 0; made--) change(repo, chance, `unstaged${made}`);

      const before = stateOf(repo);
      const expected = mergedByGit(repo);
      const answer = await syncIn(ana, chance.happens(0.3) ? { how: 'merge' } : {});
      const about = `seed ${seed}: ${JSON.stringify(answer)}`;
      results.push(answer.result);
      if (expected?.files) {
        expect(answer.result, about).toBe('synced');
        // git also takes away an unchanged file outside the sparse checkout, which a sync leaves alone.
        const left = Object.entries(filesIn(repo.root)).filter(
          ([path, file]) => isSparse && /^(?!in\/).*\//.test(path) && before.files[path] === file,
        );
        expect(filesIn(repo.root), about).toEqual({
          ...Object.fromEntries(left),
          ...expected.files,
        });
        expect([repo.git('rev-parse', 'HEAD^{tree}'), repo.git('write-tree')], about).toEqual(
          expected.trees.slice(0, 2),
        );
        expect(repo.git('diff', '--name-only', expected.trees[2]), about).toBe('');
      }
      if (answer.result === 'conflicts') {
        expect(stateOf(repo), about).toEqual(before);
        const { result, cause } = await syncIn(ana, { action: 'edit' });
        expect(cause?.message ?? 'would be overwritten', about).toContain('would be overwritten');
        results.push(`edit ${result}`);
      }
      if (['synced', 'edit conflicts'].includes(results.at(-1)))
        expect((await syncIn(ana, { action: 'undo' })).cause, about).toBeUndefined();
      expect(stateOf(repo), about).toEqual(before);
    }
    expect(results).toEqual(expect.arrayContaining(['synced', 'conflicts']));
  },
);
