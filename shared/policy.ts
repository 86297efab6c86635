/** `.runi.json`: which branches are work, which conflicts are routine, and how the project is built. */

import { covers } from './patterns/covers.js';
import { hasWildcard } from './patterns/resolve.js';

export const POLICY_FILE = '.runi.json';

export interface Policy
  extends Readonly<Record<'integration' | 'bots' | 'skip' | 'routine', string[]>> {
  readonly try?: Partial<Record<'setup' | 'run' | 'timeout', string>>;
  /** By a path or a pattern, the command that makes those files anew. */
  readonly regenerate?: Record<string, string>;
}

const LISTS = [
  'CHANGELOG',
  'Changelog',
  'changelog',
  'CHANGES',
  'HISTORY',
  'History',
  'NEWS',
  'AUTHORS',
  'CONTRIBUTORS',
];

export const DEFAULT_POLICY: Policy = {
  // Narrow, since a branch such as `upgrade-to-3.x` that was taken for one would be compared with nothing.
  integration: [
    'develop',
    'release/*',
    'releases/*',
    'release-?.*',
    'stable/*.*',
    'support/*.*',
    'maintenance/*.*',
    '?-*-stable',
    '?.*-stable',
    '?.x',
    '??.x',
    '?.*.x',
  ],
  bots: [
    'dependabot/**',
    'renovate/**',
    'depfu/**',
    'snyk-*',
    'pre-commit-ci-*',
    'release-please--*',
    'changeset-release/*',
  ],
  skip: ['gh-pages', 'gh-readonly-queue/**', 'mergify/merge-queue/**', 'trunk-merge/**'],
  routine: LISTS.flatMap((name) => ['', '.md', '.rst', '.txt'].map((type) => `**/${name}${type}`)),
};

/** The first of `patterns` that matches. A plain name is one branch, and not a folder of them. */
export function ruleForBranch(patterns: string[], branch: string): string | undefined {
  return patterns.find((one) => (hasWildcard(one) ? covers(one, branch) : one === branch));
}

/** Under git-flow, hotfixes land in main. Beside any other default, it may be a leftover or a mirror. */
export function isMainBesideDevelop(branch: string, defaultBranch: string): boolean {
  return /^(?:main|master)$/.test(branch) && /^dev(?:elop(?:ment)?)?$/.test(defaultBranch);
}

export function isRoutine({ routine }: Policy, path: string): boolean {
  return routine.some((pattern) => covers(pattern, path));
}
