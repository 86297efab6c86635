/** What `git merge-tree` says of work as it is. It writes only to a repository of its own. */

import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ensure } from '../../shared/collections.js';
import { runSync } from '../support/run-sync.js';
import { idOf, type Stage, type Worker } from './stage.js';

export interface Merge {
  tree: string;
  /** Ids of the files that git stops on. */
  conflicts: Set<string>;
  /** Such as `NAME~COMMIT`, under which git keeps a file that has to make way. */
  placeholders: string[];
}

export class Oracle {
  private readonly answers = new Map<string, string>();
  private readonly gitDir: string;

  constructor(private readonly stage: Stage) {
    this.gitDir = `${stage.server.root}-oracle.git`;
    stage.server.git('init', '-q', '--bare', this.gitDir);
    const clones = [stage.server, ...stage.workers.map(({ repo }) => repo)];
    const objects = clones.map((repo) =>
      repo.git('rev-parse', '--path-format=absolute', '--git-path', 'objects'),
    );
    writeFileSync(
      join(this.gitDir, 'objects/info/alternates'),
      `${[...new Set(objects)].join('\n')}\n`,
    );
  }

  /** Commits of what can be pushed from a worktree: its disk, its index and its HEAD, each once. */
  versions({ name, repo }: Worker): string[] {
    const [head = '', headTree, index = ''] = repo
      .git('rev-parse', 'HEAD', 'HEAD^{tree}', '--path-format=absolute', '--git-path', 'index')
      .split('\n');
    const env = { GIT_WORK_TREE: repo.root, GIT_INDEX_FILE: join(this.gitDir, `index-${name}`) };
    // With the index's own time, git knows which of its entries to doubt.
    cpSync(index, env.GIT_INDEX_FILE, { preserveTimestamps: true });
    const staged = this.git(['write-tree'], env);
    this.git(['add', '-A'], env);
    const trees = new Set([this.git(['write-tree'], env), staged, headTree]);
    return Array.from(trees, (tree = '') =>
      tree === headTree ? head : this.ask('commit-tree', tree, '-m', name, '-p', head),
    );
  }

  merge(a: string, b: string): Merge {
    const [tree = '', ...paths] = this.ask(
      'merge-tree',
      '--write-tree',
      '--name-only',
      '--no-messages',
      a,
      b,
    ).split('\n');
    const placeholders = paths.filter((path) => path.includes('~'));
    return { tree, conflicts: new Set(paths.map(idOf)), placeholders };
  }

  /** Where git stops when `a` is merged into `main`, and then `b`. */
  mergeInTurn(main: string, a: string, b: string): Set<string> {
    const tree = this.withoutPlaceholders(this.merge(main, a));
    const landed = this.ask('commit-tree', tree, '-m', 'Land', '-p', main, '-p', a);
    return this.merge(landed, b).conflicts;
  }

  /** Ids of the files that differ. `A...B` is from the merge base to B. */
  changed(...range: string[]): Set<string> {
    return new Set(
      this.ask('diff', '--name-only', '--no-renames', ...range)
        .split('\n')
        .filter(Boolean)
        .map(idOf),
    );
  }

  /** Whether `main` has had all of `work`, as after a squash merge, so that it is never merged. */
  hasLanded(work: string, main: string): boolean {
    const commits = this.ask('rev-list', '--first-parent', `${work}..${main}`)
      .split('\n')
      .filter(Boolean);
    const isIn = (id: string) => (commit: string) => {
      const { tree, conflicts } = this.merge(commit, work);
      return !conflicts.has(id) && !this.changed(commit, tree).has(id);
    };
    return [...this.changed(`${main}...${work}`)].every((id) => commits.some(isIn(id)));
  }

  /** For a question whose answer cannot change. */
  ask(...args: string[]): string {
    return ensure(this.answers, args.join(' '), () => this.git(args));
  }

  /** Nobody lands those, and in a later merge they would be new files. */
  private withoutPlaceholders({ tree, placeholders }: Merge): string {
    if (placeholders.length === 0) return tree;
    return ensure(this.answers, `without placeholders ${tree}`, () => {
      this.git(['read-tree', tree]);
      this.git(['rm', '-qf', '--cached', '--', ...placeholders]);
      return this.git(['write-tree']);
    });
  }

  private git(args: string[], more: NodeJS.ProcessEnv = {}): string {
    const env = { ...this.stage.server.env, GIT_DIR: this.gitDir, ...more };
    const cwd = more.GIT_WORK_TREE ?? this.gitDir;
    const { code, stdout, stderr } = runSync('git', args, { cwd, env });
    if (code !== 0 && code !== 1) throw new Error(`git ${args.join(' ')}: ${stderr}`);
    return stdout.trim();
  }
}
