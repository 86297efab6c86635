/** What `git merge-tree` says of two worktrees as they are. It writes only to a repository of its own. */
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ensure } from '../../shared/collections.js';
import { idOf, type Seat, type Stage } from './stage.js';

export interface Merge {
  tree: string;
  /** Ids of the files that git stops on. */
  conflicts: Set<string>;
}

export class Oracle {
  private readonly answers = new Map<string, string>();
  private readonly gitDir: string;

  constructor(private readonly stage: Stage) {
    this.gitDir = `${stage.server.root}-oracle.git`;
    stage.server.git('init', '-q', '--bare', this.gitDir);
    const clones = [stage.server, ...stage.seats.map(({ repo }) => repo)];
    const objects = clones.map((repo) =>
      repo.git('rev-parse', '--path-format=absolute', '--git-path', 'objects'),
    );
    writeFileSync(
      join(this.gitDir, 'objects/info/alternates'),
      `${[...new Set(objects)].join('\n')}\n`,
    );
  }

  /** A commit of all that is in the worktree, on top of its HEAD. */
  snapshot({ name, repo }: Seat): string {
    const env = { GIT_WORK_TREE: repo.root, GIT_INDEX_FILE: join(this.gitDir, `index-${name}`) };
    this.git(['add', '-A'], env);
    const tree = this.git(['write-tree'], env);
    return this.ask('commit-tree', tree, '-m', name, '-p', repo.git('rev-parse', 'HEAD'));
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
    return { tree, conflicts: new Set(paths.map(idOf)) };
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

  /** Whether merging `work` into some commit of `main` since their base would leave the file alone. */
  hasLanded(work: string, id: string, main: string): boolean {
    const commits = this.ask('rev-list', '--first-parent', `${work}..${main}`)
      .split('\n')
      .filter(Boolean);
    return commits.some((commit) => {
      const { tree, conflicts } = this.merge(commit, work);
      return !conflicts.has(id) && !this.changed(commit, tree).has(id);
    });
  }

  /** For a question whose answer cannot change. */
  ask(...args: string[]): string {
    return ensure(this.answers, args.join(' '), () => this.git(args));
  }

  private git(args: string[], more: NodeJS.ProcessEnv = {}): string {
    const env = { ...this.stage.server.env, GIT_DIR: this.gitDir, ...more };
    const { status, stdout, stderr } = spawnSync('git', args, {
      cwd: more.GIT_WORK_TREE ?? this.gitDir,
      env,
      encoding: 'utf8',
    });
    if (status !== 0 && status !== 1) throw new Error(`git ${args.join(' ')}: ${stderr}`);
    return stdout.trim();
  }
}
