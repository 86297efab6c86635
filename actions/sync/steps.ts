/** What a sync brings in, and the steps by which a branch gets there. */

import { z } from 'zod';
import { RuniError } from '../../shared/errors.js';
import { quoted } from '../../shared/text.js';
import { type Git, gitText } from '../git.js';
import type { Position } from './checkout.js';

/** Each makes the change from `base` to `commit` on what the steps before it have made. */
export const stepSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('pick'),
    base: z.string(),
    commit: z.string(),
    author: z.record(z.string(), z.string()),
    message: z.string(),
    wasEmpty: z.boolean(),
  }),
  /** Here `commit` is HEAD, and git finds the base unless it is borrowed work. */
  z.object({
    type: z.literal('merge'),
    base: z.string().optional(),
    /** The other side counts as having merged this commit. */
    squashed: z.string().optional(),
    commit: z.string(),
    message: z.string(),
  }),
  z.object({ type: z.enum(['index', 'disk']), base: z.string(), commit: z.string() }),
]);
export type Step = z.infer<typeof stepSchema>;

export function isOfUncommitted(step: Step | undefined): boolean {
  return step?.type === 'index' || step?.type === 'disk';
}

export interface Onto {
  name: string;
  commit: string;
  /** Up to this commit the branch is borrowed work or an upstream's old commits, which `commit` replaces. */
  replaces?: string | undefined;
  /** Up to this commit the branch has landed there by a squash or a rebase. */
  squashed?: string | undefined;
  /** Nothing is borrowed in its place. */
  endsLoan?: boolean;
  /** The target was wanted too, and conflicts with the borrowed work. */
  lacksTarget?: boolean;
  /** The target's new commits come in with the borrowed work. */
  bringsTarget?: boolean;
  isBorrowed?: boolean;
  isUpstream?: boolean;
}

export async function isAncestor(git: Git, older: string, newer: string): Promise<boolean> {
  return (await git(['merge-base', '--is-ancestor', older, newer], { answers: [1] })).code === 0;
}

export interface OwnCommits {
  /** Oldest first. */
  picks: Step[];
  hasMerges: boolean;
  /** A remote or another branch has some. */
  areShared: boolean;
}

const FORMAT = ['%H', '%P', '%T', '%an', '%ae', '%ad', '%B'];

export async function ownCommits(
  git: Git,
  { head, branch }: Position,
  onto: Onto,
): Promise<OwnCommits> {
  // A remote that still has the squashed commits would refuse a push without them.
  const rewritten = [head, `^${onto.commit}`, ...(onto.replaces ? [`^${onto.replaces}`] : [])];
  const range = onto.squashed ? [...rewritten, `^${onto.squashed}`] : rewritten;
  const plain = [
    '--no-use-mailmap',
    '--no-show-signature',
    '--no-notes',
    '--encoding=UTF-8',
    '--date=raw',
  ];
  const others = [
    ...(branch ? [`--exclude=${branch.slice('refs/heads/'.length)}`] : []),
    '--branches',
    '--remotes',
    '--glob=refs/prefetch',
  ];
  const [log, unshared, withSquashed] = await Promise.all([
    git([
      'log',
      '-z',
      '--reverse',
      '--topo-order',
      '--boundary',
      ...plain,
      `--format=%m${FORMAT.join('%x00')}`,
      ...range,
      '--',
    ]),
    gitText(git, ['rev-list', '--count', ...rewritten, '--not', ...others, '--']),
    onto.squashed && gitText(git, ['rev-list', '--count', ...rewritten, '--']),
  ]);
  const fields = log.stdout.toString().split('\0').slice(0, -1);
  const commits = Array.from({ length: fields.length / FORMAT.length }, (_, place) => {
    const [marked = '', base = '', tree, name = '', email = '', date, message = ''] = fields.slice(
      place * FORMAT.length,
      (place + 1) * FORMAT.length,
    );
    const author = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: `@${date}` };
    return { commit: marked.slice(1), isOwn: !marked.startsWith('-'), base, tree, author, message };
  });
  const trees = new Map(commits.map(({ commit, tree }) => [commit, tree]));
  const own = commits.filter(({ isOwn }) => isOwn);
  if (
    own.some(({ base }) => base === '') &&
    !(await gitText(git, ['merge-base', head, onto.commit], { answers: [1] }))
  )
    throw new RuniError(
      `This branch has no history in common with ${quoted(onto.name)}.`,
      'In a shallow clone: git fetch --unshallow',
    );
  return {
    picks: own.map(({ commit, base, tree, author, message }) => ({
      type: 'pick',
      commit,
      base,
      author,
      message,
      wasEmpty: tree === trees.get(base),
    })),
    hasMerges: own.some(({ base }) => base === '' || base.includes(' ')),
    areShared: Number(unshared) < Number(withSquashed || own.length),
  };
}
