import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { finding, member, session } from '../../../test/support/page-samples.js';
import { type Directory, mapDirectories } from './directories.js';
import { narrow } from './filter.js';
import { listMembers } from './members.js';
import { EVERYTHING, type Narrowing } from './route.js';
import { indexFindings } from './severity.js';

const ANAS = ['ana src/auth/a.ts', 'ana src/db/b.ts', 'ana docs/cafe\u0301.md'];
const BOS = ['bo src/auth/a.ts', 'bo src/db/b.ts', 'bo lib/src/analytics.ts'];

const team = {
  sessions: [
    session('ana', 'fix-login', ['src/auth/a.ts', 'src/db/b.ts', 'docs/cafe\u0301.md']),
    session('bo', 'limits', ['src/auth/a.ts', 'src/db/b.ts', 'lib/src/analytics.ts'], {
      worktree: 'api-hotfix',
    }),
  ],
  findings: [finding('src/db/b.ts', 'conflict'), finding('src/auth/a.ts', 'apart')],
  unmerged: [session('cy', 'hooks', ['src/hooks.ts'])],
  members: [member('al', false), member('ana', true), member('bo', true), member('cy', false)],
};

function narrowed(narrowing: Partial<Narrowing>, rest = {}) {
  return narrow({ ...team, ...rest }, { ...EVERYTHING, ...narrowing });
}

function held({ sessions }) {
  return sessions.flatMap((each) => each.files.map(({ path }) => `${each.member} ${path}`));
}

describe('the filter', () => {
  it.each([
    ['@ana', ANAS],
    ['@an', ANAS],
    ['@b', BOS],
    ['@', [...ANAS, ...BOS]],
    ['@z', []],
    ['you', BOS],
    ['@you', BOS],
    ['@y', BOS],
    ['hotfix', BOS],
    ['AUTH', ['ana src/auth/a.ts', 'bo src/auth/a.ts']],
    [' @bo  db/ ', ['bo src/db/b.ts']],
    ['limits /src/', ['bo src/auth/a.ts', 'bo src/db/b.ts']],
    ['caf\u00e9', ['ana docs/cafe\u0301.md']],
    ['.*', []],
    ['*.MD', ['ana docs/cafe\u0301.md']],
    ['src/*.ts', ['bo lib/src/analytics.ts']],
    ['/src/*.ts', []],
    ['conflicts @bo', ['bo src/db/b.ts']],
  ])('%j keeps %j', (filter, kept) => {
    expect(held(narrowed({ filter }))).toEqual(kept);
  });

  it('takes a whole name for that member alone', () => {
    const members = [member('ana', true), member('anabel', true)];
    expect(narrowed({ filter: '@an' }, { members }).members).toEqual(members);
    expect(narrowed({ filter: '@ana' }, { members }).members).toEqual([members[0]]);
  });

  it('keeps a finding by either side or by its path', () => {
    expect(narrowed({ filter: '@ana @bo db' }).findings).toEqual([team.findings[0]]);
    expect(narrowed({ filter: '@cy' }).findings).toEqual([]);
    expect(narrowed({ directory: 'src/auth/' }).findings).toEqual([team.findings[1]]);
  });

  it('keeps members by their name or their work', () => {
    expect(narrowed({ filter: 'hooks.ts' }).members).toEqual([member('cy', false)]);
    expect(narrowed({ filter: '@al' }).members).toEqual([member('al', false)]);
  });

  const covering = ['src/db', 'src/**', 'src', 'src/db/a.ts', '**/*.sql'];
  it.each([
    [{ directory: 'src/db/' }, covering],
    [{ filter: '/src/db/' }, covering],
    [{ filter: 'src/db' }, [...covering, 'src/dbx']],
    [{ directory: 'src/', shallow: true }, ['src/db', 'src/**', 'src', 'src/dbx']],
    [{ filter: 'web' }, ['web/**']],
  ])('%j keeps the claims %j', (narrowing, kept) => {
    const claims = [...covering, 'src/dbx', 'web/**'].map((pattern) => ({ pattern }));
    const { sessions } = narrowed(narrowing, {
      sessions: [session('ana', 'main', [], { claims })],
    });
    expect(sessions[0].claims.map(({ pattern }) => pattern)).toEqual(kept);
  });
});

describe('the directory map', () => {
  const tiles = (directory: Directory): Directory[] => [
    directory,
    ...directory.children.flatMap(tiles),
  ];

  it('counts a shared file once, puts the worst first and folds lone directories', () => {
    const sessions = [...team.sessions, session('cy', 'main', ['README.md'])];
    const outline = tiles(mapDirectories(sessions, indexFindings(team.findings))).map(
      ({ path, shallow, files, sessions, worst }) =>
        `/${path}${shallow ? '.' : ''} ${files} files ${sessions.size} sessions ${worst}`,
    );
    expect(outline).toEqual([
      '/ 5 files 3 sessions conflict',
      '/src/ 2 files 2 sessions conflict',
      '/src/db/ 1 files 2 sessions conflict',
      '/src/auth/ 1 files 2 sessions apart',
      '/. 1 files 1 sessions undefined',
      '/docs/ 1 files 1 sessions undefined',
      '/lib/src/ 1 files 1 sessions undefined',
    ]);
  });

  it('has a tile for every file, and each narrows to exactly what it counts', () => {
    const folder = fc.constantFrom('lib/', 'Lib/', 'user guide/', 'user/', 'guide/', '@ana/');
    const path = fc.array(folder, { maxLength: 3 }).map((folders) => `${folders.join('')}a.ts`);
    const exact = fc.property(fc.uniqueArray(path, { minLength: 1 }), (paths) => {
      const sessions = [session('ana', 'main', paths)];
      const all = tiles(mapDirectories(sessions, new Map()));
      const leaves = all.filter(({ children }) => children.length === 0);
      expect(leaves.reduce((sum, { files }) => sum + files, 0)).toBe(paths.length);
      for (const { path: directory, shallow, files } of all) {
        expect(held(narrowed({ directory, shallow }, { sessions }))).toHaveLength(files);
      }
    });
    fc.assert(exact, { seed: 1 });
  });
});

it('lists the reader, then those online, with or without a workspace', () => {
  expect(listMembers(team).map(({ name }) => name)).toEqual(['bo', 'ana', 'al', 'cy']);
  const alone = { members: [], unmerged: [], sessions: [session('bo', 'main')] };
  expect(listMembers(alone)).toEqual([member('bo', true)]);
});
