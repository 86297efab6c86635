/** Every git command that the daemon may run, and that no setting makes one of them run a program. */

import { spawnSync } from 'node:child_process';
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { useBranchAndMain, useFaultyGit } from '../support/answers.js';
import { changed, check, push } from '../support/forecast.js';

/** Under the user's settings, with the file monitor and every filter off. None prints a diff. */
const IN_REPOSITORY = {
  'check-attr': '-z --stdin --all',
  'check-ignore': '-z --stdin --no-index --verbose',
  config: '-z --show-origin --get-regexp --file',
  'diff-tree': '-r -z --name-only --merge-base',
  'for-each-ref': '--format --contains',
  log: '--walk-reflogs --no-patch --no-show-signature --no-notes --no-color --no-decorate --date --format --max-count --ignore-missing -z --no-merges --branches --remotes --fixed-strings --grep-reflog',
  'ls-files': '-z --sparse --stage --debug --cached --ignored --exclude-standard',
  'ls-tree': '-r -z --name-only',
  'merge-base': '--is-ancestor --fork-point',
  remote: '-v',
  'rev-list': '--max-parents --first-parent --ignore-missing --stdin --no-walk --end-of-options',
  'rev-parse': '--verify --quiet',
  status:
    '--porcelain -z --branch --no-ahead-behind --untracked-files --no-renames --ignore-submodules',
};

/** In Runi's own git directory, where git reads none of the user's settings and writes only there. */
const IN_STORE = {
  'cat-file': '--batch --batch-check --follow-symlinks',
  'diff-tree':
    '-r -z -c --root --stdin --raw --no-abbrev --no-renames --ignore-submodules --name-only --name-status --no-commit-id --full-index --patch --unified --inter-hunk-context --diff-algorithm --no-indent-heuristic --no-prefix --find-renames --no-rename-empty --diff-filter -l --merge-base',
  grep: '-lzwFI --no-color --no-recurse-submodules -e',
  'hash-object': '-w --stdin-paths',
  log: '-z --raw --no-abbrev --no-renames --ignore-submodules --root --format --max-count --topo-order --no-walk --first-parent -m --no-merges --no-show-signature --ignore-missing',
  'ls-tree': '-r -z --name-only',
  'merge-base': '--all --independent',
  'merge-tree': '--stdin --name-only',
  'rev-list':
    '--first-parent --parents --date-order --topo-order --max-count --boundary --ignore-missing --stdin --left-right --count',
  'rev-parse': '--verify --quiet',
  'update-index': '-z --index-info',
  version: '',
};

/** Only under `runi config fetch`. test/fetching-safety.test.ts holds it to its promise. */
const FETCHING = ['git/fetch.ts', 'git/fetch-plan.ts'];

/** From git-config(1): the settings that name a program, of the commands that read a repository. */
const SETTINGS = [
  ...[
    'core.fsmonitor',
    'core.pager',
    'core.editor',
    'core.askPass',
    'core.sshCommand',
    'core.gitProxy',
  ],
  ...['core.alternateRefsCommand', 'credential.helper', 'diff.external', 'interactive.diffFilter'],
  ...[
    'diff.trap.command',
    'diff.trap.textconv',
    'merge.trap.driver',
    'gpg.program',
    'gpg.ssh.program',
  ],
  ...['filter.trap.clean', 'filter.trap.smudge', 'filter.trap.process', 'gc.recentObjectsHook'],
  ...['pager.log', 'pager.status', 'pager.config', 'remote.origin.uploadpack', 'sequence.editor'],
];

/** And those that make a command use one of the above. */
const SWITCHES = [
  ...[
    'log.diffMerges=remerge',
    'log.showSignature=true',
    'merge.default=trap',
    'merge.renormalize=true',
  ],
  ...[
    'status.submoduleSummary=true',
    'grep.textconv=true',
    'remote.origin.promisor=true',
    'format.pretty=%GG',
  ],
];

const DAEMON = join(import.meta.dirname, '../../daemon');

function flagsIn(table: Record<string, string>): string[] {
  return Object.values(table).flatMap((flags) => flags.split(' '));
}

/** `--max-count=5` and `-l7000` without their values. */
function nameOfFlag(flag: string): string {
  return flag.replace(/=.*|(?<=^-l)\d*$/s, '');
}

it('has no flag in its source, and no way to start a program, that is not listed here', () => {
  const names = readdirSync(DAEMON, { recursive: true, encoding: 'utf8' });
  const sources = names
    .filter((name) => name.endsWith('.ts') && !name.endsWith('.test.ts'))
    .map((name) => ({ name, text: readFileSync(join(DAEMON, name), 'utf8') }));
  const starting = sources.filter(({ text }) =>
    /from '(node:child_process|simple-git)'/.test(text),
  );
  expect(starting.map(({ name }) => name).sort()).toEqual([
    // Only under `runi config try auto`, and only `runi try` itself.
    'engine/auto-trials.ts',
    'git/fetch.ts',
    'git/jj.ts',
    'git/run.ts',
    'work/names/git-tree.ts',
    'work/names/object-reader.ts',
  ]);
  const others = [...FETCHING, 'git/jj.ts', 'work/names/thread.ts'];
  const flags = sources
    .filter(
      ({ name, text }) =>
        !others.includes(name) && (/^(git|work)\//.test(name) || text.includes('git/run.js')),
    )
    .flatMap(({ text }) => text.match(/(?<=['`])--?[a-z][\w-]*/g) ?? []);
  expect([...new Set(flags)].sort()).toEqual(
    [...new Set([...flagsIn(IN_REPOSITORY), ...flagsIn(IN_STORE)])].filter(Boolean).sort(),
  );
});

it.each(['.git/config', 'an included file'])(
  'runs no program that %s names, and only the listed commands',
  async (where) => {
    const files = {
      'a.txt': changed({}),
      'b.txt': changed({}),
      'c.dat': 'c\n',
      'lib.ts': 'export function f() {}\n',
    };
    const attributes =
      '* diff=trap text=auto\nb.txt merge=text\nmoved.txt merge=text\n*.dat filter=trap\n';
    const { ana, repo, server, land, world } = await useBranchAndMain({
      ...files,
      '.gitattributes': attributes,
    });
    const included = join(world.root, 'included');
    repo.git('config', 'include.path', included);
    await check(ana);

    // Main gains a merge of two changes to the file with a driver, and this branch a signed commit.
    push(server, 'side', { 'a.txt': changed({ 1: 'side' }), 'b.txt': changed({ 1: 'side' }) });
    push(server, 'open', { 'a.txt': changed({ 70: 'open' }), 'b.txt': changed({ 70: 'open' }) });
    server.git('switch', '-q', 'main');
    land((main) => main.write('a.txt', changed({ 30: 'main' })));
    server.git('merge', '-q', '--no-edit', 'side');
    land((main) => void main.git('mv', 'b.txt', 'moved.txt'));
    repo.write('a.txt', changed({ 50: 'mine' }));
    repo.commit();
    const signed = repo
      .git('cat-file', 'commit', 'HEAD')
      .replace('\n\n', '\ngpgsig -----BEGIN PGP SIGNATURE-----\n -----END PGP SIGNATURE-----\n\n');
    writeFileSync(join(world.root, 'signed'), `${signed}\n`);
    repo.git(
      'reset',
      '-q',
      '--soft',
      repo.git('hash-object', '-t', 'commit', '-w', join(world.root, 'signed')),
    );

    const [ran, trap, hooks] = ['ran', 'trap', 'hooks'].map((name) => join(world.root, name));
    writeFileSync(trap, `#!/bin/sh\necho "$0 $*" >> ${ran}\n`, { mode: 0o755 });
    mkdirSync(hooks);
    for (const hook of ['post-index-change', 'reference-transaction', 'pre-auto-gc'])
      symlinkSync(trap, join(hooks, hook));
    const settings = [
      ...SETTINGS.map((key) => `${key}=${trap}`),
      ...SWITCHES,
      `core.hooksPath=${hooks}`,
    ];
    const file = where === '.git/config' ? repo.path(where) : included;
    const lines = settings.map((setting) =>
      setting.replace(
        /^(\w+)\.(?:(.*)\.)?(\w+)=/,
        (_, section, name, key) => `[${section}${name ? ` "${name}"` : ''}]\n${key} = `,
      ),
    );
    appendFileSync(file, `${lines.join('\n')}\n`);

    const log = join(world.root, 'calls');
    useFaultyGit(world).record(log);
    await ana.session.edit('b.txt', changed({ 70: 'mine' }).replaceAll('\n', '\r\n'));
    await ana.session.edit('c.dat', 'mine\n');
    await ana.session.edit('lib.ts', 'export function g() {}\n');
    const cwd = repo.root;
    await ana.machine.restart();
    const { findings } = await ana.machine.call('check', { cwd, staged: true });
    expect(findings).toContainEqual(
      expect.objectContaining({ kind: 'conflict', path: 'b.txt', branch: 'open' }),
    );
    await ana.machine.call('why', { cwd, path: 'a.txt' });
    await ana.machine.call('plan', { cwd });
    expect(existsSync(ran) && readFileSync(ran, 'utf8')).toBe(false);

    const used = new Set<string>();
    for (const call of readFileSync(log, 'utf8').trim().split('\n')) {
      const [command, ...args] = call
        .replace(/^(-c \S+ )*/, '')
        .split(' -- ')[0]
        .split(' ');
      const allowed = (call.includes('core.fsmonitor=') ? IN_REPOSITORY : IN_STORE)[command]?.split(
        ' ',
      );
      const flags = args.filter((arg) => /^--?\w/.test(arg)).map(nameOfFlag);
      expect(allowed, call).toEqual(expect.arrayContaining(flags));
      used.add(command);
    }
    expect([...used]).toEqual(
      expect.arrayContaining(['status', 'log', 'merge-tree', 'hash-object', 'cat-file']),
    );
    // The trap is a real one: git itself falls into it.
    spawnSync('git', ['status'], { cwd, env: repo.env });
    expect(existsSync(ran)).toBe(true);
  },
);
