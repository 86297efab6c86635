/** However a clone is set up, a fetch adds objects and `refs/prefetch`, and changes nothing else. */
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, relative, resolve } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { Checkout } from './support/checkout.js';
import { outsider, push } from './support/forecast.js';
import { useLocalWorld } from './support/in-process.js';
import { findProgram, findTool } from './support/programs.js';

/** The files that hold refs are compared by what git lists. */
const MAY_CHANGE = /^(objects\/(pack|\w\w)\/|refs\/prefetch\/|packed-refs$|reftable\/)/;

function snapshot(repo: Checkout) {
  const gitDir = resolve(repo.root, repo.git('rev-parse', '--git-common-dir'));
  const files = readdirSync(gitDir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(gitDir, join(entry.parentPath, entry.name)))
    .filter((name) => !MAY_CHANGE.test(name))
    .map((name) => [name, readFileSync(join(gitDir, name), 'latin1')]);
  const refs = repo
    .git('for-each-ref', '--format=%(refname) %(objectname) %(symref)')
    .split('\n')
    .filter((line) => !line.startsWith('refs/prefetch/'));
  return { refs, files: Object.fromEntries(files) };
}

function prefetched(repo: Checkout): string[] {
  const lines = repo.git('for-each-ref', '--format=%(refname:lstrip=3)', 'refs/prefetch');
  return lines.split('\n').filter(Boolean);
}

function useScene(git: string) {
  const { world, origin, machine: machineOf } = useLocalWorld();
  const PATH = [dirname(git), world.root, process.env.PATH].join(delimiter);
  vi.stubEnv('PATH', PATH);
  const machine = machineOf('ana');
  const home = new Checkout(machine.home, { ...machine.env, PATH });
  const cy = outsider(world, origin);
  push(cy, 'gone', { 'gone.txt': 'cy\n' });
  const ran = join(world.root, 'ran');

  /** A program that leaves its name in `ran`. */
  function telltale(name: string): string {
    const path = join(world.root, name);
    writeFileSync(path, `#!/bin/sh\necho ${name} >> "${ran}"\n`, { mode: 0o755 });
    return path;
  }

  /** With a branch and a tag that exist nowhere else. */
  function clone(...options: string[]): Checkout {
    const isBare = options.includes('--bare') || options.includes('--mirror');
    home.git('clone', '-q', ...options, `file://${origin}`, isBare ? 'api.git' : 'api');
    if (isBare) home.git('-C', 'api.git', 'worktree', 'add', '-q', '-b', 'work', '../api', 'main');
    const repo = new Checkout(home.path('api'), home.env);
    repo.git('branch', 'unpushed');
    repo.git('tag', 'unpushed-tag');
    return repo;
  }

  function moveRemote(): void {
    push(cy, 'main', { 'main.txt': 'cy\n' });
    push(cy, 'team/side', { 'side.txt': 'cy\n' });
    cy.git('tag', 'v1');
    cy.git('push', '-q', 'origin', 'v1', ':gone', 'HEAD:refs/pull/1/head');
    cy.git('-C', origin, 'symbolic-ref', 'HEAD', 'refs/heads/team/side');
  }

  /** Lets the daemon fetch once, and resolves to why that failed. */
  async function fetchHarmlessly(repo: Checkout): Promise<string | undefined> {
    await machine.call('track', { cwd: repo.root });
    await machine.session(repo);
    const before = snapshot(repo);
    await machine.call('config', { key: 'fetch', value: '5m' });
    const latest = async () => (await machine.call('health', {})).fetches[0];
    await expect
      .poll(async () => (await latest())?.fetchedAt ?? (await latest())?.failure)
      .toBeDefined();
    expect(snapshot(repo)).toEqual(before);
    expect(existsSync(ran) && readFileSync(ran, 'utf8')).toBe(false);
    return (await latest()).failure;
  }

  return { world, origin, cy, telltale, clone, moveRemote, fetchHarmlessly };
}

function configure(repo: Checkout, settings: Record<string, string>): void {
  for (const [key, value] of Object.entries(settings)) repo.git('config', '--add', key, value);
}

const branchesOf = (remote: string) => [`${remote}/main`, `${remote}/team/side`];

const GITS = {
  oldest: findTool('git-oldest', 'bin/git'),
  usual: findProgram('git'),
  newest: findTool('git-newest', 'bin/git'),
};

for (const [age, git] of Object.entries(GITS)) {
  describe.skipIf(!git)(`on the ${age} git, a fetch changes nothing of the user's`, () => {
    it.each([
      ['a bare clone', ['--bare'], {}],
      [
        'a bare clone that fetches into its branches',
        ['--bare'],
        { 'remote.origin.fetch': '+refs/heads/*:refs/heads/*' },
      ],
      ['a mirror', ['--mirror'], {}],
      ['a partial clone', ['--filter=blob:none'], {}],
      ...(age === 'newest' ? [['a reftable clone', ['--ref-format=reftable'], {}]] : []),
    ])('in %s', async (_name, options, settings) => {
      const { origin, cy, clone, moveRemote, fetchHarmlessly } = useScene(git);
      cy.git('-C', origin, 'config', 'uploadpack.allowFilter', 'true');
      const repo = clone(...options);
      configure(repo, { ...settings, 'remote.second.url': origin });
      moveRemote();
      expect(await fetchHarmlessly(repo)).toBeUndefined();
      expect(prefetched(repo)).toEqual([...branchesOf('origin'), ...branchesOf('second')]);
    });

    it('whatever the settings ask of a fetch', async () => {
      const { world, origin, cy, telltale, clone, moveRemote, fetchHarmlessly } = useScene(git);
      const repo = clone();
      const library = world.origin(undefined, 'library');
      repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library, 'library');
      repo.commit();
      push(outsider(world, library, 'di'), 'main', { 'new.txt': 'di\n' });
      repo.git('fetch', '-q');
      repo.git('update-ref', 'refs/prefetch/remotes/origin/gone', 'origin/gone');
      repo.git('remote', 'add', 'fork', origin);
      moveRemote();
      cy.git('bundle', 'create', join(world.root, 'bundle'), 'main');
      telltale('reference-transaction');
      telltale('pre-auto-gc');
      configure(repo, {
        'remote.origin.fetch': '+refs/tags/*:refs/tags/*',
        'remote.fork.fetch': '+refs/pull/*/head:refs/heads/pull/*',
        'remote.origin.tagOpt': '--tags',
        'remote.origin.pruneTags': 'true',
        'remote.origin.followRemoteHEAD': 'always',
        'fetch.followRemoteHEAD': 'always',
        'remotes.origin': 'fork',
        'fetch.all': 'true',
        'fetch.prune': 'true',
        'fetch.pruneTags': 'true',
        'fetch.recurseSubmodules': 'true',
        'submodule.recurse': 'true',
        'fetch.writeCommitGraph': 'true',
        'fetch.bundleURI': join(world.root, 'bundle'),
        'fetch.unpackLimit': '1',
        'gc.autoPackLimit': '1',
        'gc.autoDetach': 'false',
        'maintenance.commit-graph.enabled': 'true',
        'maintenance.commit-graph.auto': '-1',
        'core.hooksPath': world.root,
        'hook.mine.event': 'reference-transaction',
        'hook.mine.command': telltale('configured-hook'),
      });
      expect(await fetchHarmlessly(repo)).toBeUndefined();
      expect(prefetched(repo)).toEqual([...branchesOf('fork'), ...branchesOf('origin')]);
      expect(repo.git('rev-parse', 'refs/prefetch/remotes/origin/main')).toBe(
        cy.git('rev-parse', 'main'),
      );
    });

    it('and takes only the branches that a shallow or narrowed clone follows', async () => {
      const { origin, clone, moveRemote, fetchHarmlessly } = useScene(git);
      const repo = clone('--depth=1');
      for (const name of ['most', 'skipped']) repo.git('remote', 'add', name, origin);
      configure(repo, {
        'remote.most.fetch': '^refs/heads/main',
        'remote.skipped.skipFetchAll': 'true',
        'remote.reviews.url': origin,
        'remote.reviews.fetch': '+refs/pull/*:refs/pull/*',
      });
      moveRemote();
      expect(await fetchHarmlessly(repo)).toBeUndefined();
      expect(prefetched(repo)).toEqual(['most/team/side', 'origin/main']);
    });

    it('whatever a remote is called, and goes on after one that fails', async () => {
      const { origin, clone, moveRemote, fetchHarmlessly } = useScene(git);
      const repo = clone();
      const invalid = ['../../heads', 'a:refs/heads', 'a b', '*'];
      const valid = ['--all', 'a=b', 'team/ana', 'v1.url', 'é'];
      for (const name of [...invalid, ...valid])
        configure(repo, { [`remote.${name}.url`]: origin });
      moveRemote();
      expect(await fetchHarmlessly(repo)).toBeDefined();
      expect(prefetched(repo)).toEqual([...valid, 'origin'].sort().flatMap(branchesOf));
    });

    it.each(['unpushed', 'missing'])('through a symbolic ref to the branch %s', async (branch) => {
      const { clone, moveRemote, fetchHarmlessly } = useScene(git);
      const repo = clone();
      repo.git('symbolic-ref', 'refs/prefetch/remotes/origin/main', `refs/heads/${branch}`);
      moveRemote();
      expect(await fetchHarmlessly(repo)).toContain('symbolic ref');
    });

    it('through a remote helper', async () => {
      const { telltale, clone, moveRemote, fetchHarmlessly } = useScene(git);
      const repo = clone();
      telltale('git-remote-other');
      configure(repo, {
        'remote.a.url': 'other::api',
        'remote.b.url': 'other://api',
        'remote.c.url': 'api',
        'remote.c.vcs': 'other',
        'remote.d.url': '/short/api',
        'url.other::.insteadOf': '/short/',
      });
      moveRemote();
      expect(await fetchHarmlessly(repo)).toContain('remote helper');
      expect(prefetched(repo)).toEqual(branchesOf('origin'));
    });

    if (age !== 'newest') return;

    it('where a server may write to the configuration', async () => {
      const { origin, cy, clone, moveRemote, fetchHarmlessly } = useScene(git);
      configure(new Checkout(origin, cy.env), { 'uploadpack.allowFilter': 'true' });
      const repo = clone('--filter=blob:none');
      moveRemote();
      configure(new Checkout(origin, cy.env), {
        'promisor.advertise': 'true',
        'promisor.sendFields': 'partialCloneFilter',
        'remote.origin.url': `file://${origin}`,
        'remote.origin.promisor': 'true',
        'remote.origin.partialCloneFilter': 'blob:limit=20k',
      });
      configure(repo, {
        'promisor.acceptFromServer': 'all',
        'promisor.storeFields': 'partialCloneFilter',
      });
      expect(await fetchHarmlessly(repo)).toBeUndefined();
      expect(prefetched(repo)).toEqual(branchesOf('origin'));
    });
  });
}
