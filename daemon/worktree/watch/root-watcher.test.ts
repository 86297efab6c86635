import { EventEmitter } from 'node:events';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { useClones, watch } from '../../../test/support/watched.js';
import * as status from '../../git/status.js';
import { look, stampOf } from '../../platform/stamp.js';

/** Stands in for FSEvents and ReadDirectoryChangesW: one watch reports every path below its root. */
function useRecursiveWatches() {
  const opened: { root: string; recursive: boolean; handle: EventEmitter }[] = [];
  const real = fs.watch;
  const spy = vi.spyOn(fs, 'watch').mockImplementation((root: string, options, listener) => {
    const handle = options.recursive ? poll(root, listener) : real(root, options, listener);
    opened.push({ root, recursive: options.recursive === true, handle });
    return handle;
  });
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
  return opened;
}

function poll(root: string, listener: (event: string, name: string) => void) {
  const stampsUnder = (folder: string): [string, string][] => {
    try {
      return fs.readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
        const path = join(folder, entry.name);
        return entry.isDirectory() ? stampsUnder(path) : [[path, stampOf(look(join(root, path)))]];
      });
    } catch {
      return [];
    }
  };
  let last = new Map(stampsUnder(''));
  const timer = setInterval(() => {
    const now = new Map(stampsUnder(''));
    for (const path of new Set([...last.keys(), ...now.keys()]))
      if (last.get(path) !== now.get(path)) listener('rename', path);
    last = now;
  }, 50);
  return Object.assign(new EventEmitter(), {
    close: () => clearInterval(timer),
    ref() {},
    unref() {},
  });
}

describe.each(['darwin', 'win32'] as const)('as on %s', (system) => {
  it('one watch sees saves anywhere in the tree, and a few more see git', async () => {
    const opened = useRecursiveWatches();
    const { repo } = useClones({ 'a/b/c/old': 'x\n' });
    const { worktree, files } = await watch(repo, { system });
    await expect.poll(() => worktree.health().directories).toBe(1);
    repo.write('a/b/c/old', 'y\n');
    repo.write('new/deep/file', 'y\n');
    await expect.poll(files).toEqual(['a/b/c/old', 'new/deep/file']);
    repo.commit();
    repo.git('push', '-q');
    await expect.poll(files).toEqual([]);
    const inTree = opened.filter(
      ({ root }) => root.startsWith(repo.root) && !root.includes('.git'),
    );
    expect(inTree).toMatchObject([{ root: repo.root, recursive: true }]);
    expect(opened.filter(({ recursive }) => recursive)).toHaveLength(1);
  });
});

it('a build, or work in a worktree inside this one, causes no scan', async () => {
  useRecursiveWatches();
  const { repo } = useClones({ '.gitignore': 'build/\n' });
  repo.git('worktree', 'add', '-q', 'nested');
  const { worktree, files, shell } = await watch(repo, { system: 'darwin' });
  await expect.poll(() => worktree.health().directories).toBe(1);
  await shell('sleep 0.6');
  const request = vi.spyOn(status, 'readStatus');
  for (let index = 0; index < 110; index++)
    for (const top of ['build', 'nested', 'node_modules']) repo.write(`${top}/d${index}/f`, 'x');
  repo.write('mine', 'x');
  await expect.poll(files).toEqual(['mine']);
  expect(new Set(request.mock.calls.map(([, paths]) => paths?.join()))).toEqual(new Set(['mine']));
});

it('says that the watch has failed', async () => {
  const opened = useRecursiveWatches();
  const { worktree } = await watch(useClones().repo, { system: 'darwin' });
  await expect.poll(() => worktree.health().directories).toBe(1);
  const error = Object.assign(new Error('too many'), { code: 'EMFILE' });
  opened.find(({ recursive }) => recursive).handle.emit('error', error);
  await expect.poll(() => worktree.health().partial).toContain('EMFILE');
});
