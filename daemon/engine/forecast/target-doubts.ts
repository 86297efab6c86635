/** Why a clone may not know the branch that its work lands in, and the fix. */

import { basename } from 'node:path';
import { quote } from 'shlex';
import { shortHash } from '../../../shared/node/ids.js';
import { POLICY_FILE } from '../../../shared/policy.js';
import { inDirectory } from '../../../shared/shell.js';
import type { Problem } from '../../../shared/status.js';
import { quoted } from '../../../shared/text.js';
import type { CloneState } from '../../git/ref-reader.js';
import { findIntegration, type Integration, onEachRemote } from '../../git/refs.js';
import type { Tree } from '../../model/tree.js';
import type { Branches } from '../../work/branches.js';

/**
 * The fetch that gives a shallow or single-branch clone the integration branch and its history. It
 * names its own refspec, since that of a mirror or a bare clone overwrites local branches.
 */
export function fetchOfAll({
  isShallow,
  config: { narrowRemote, mainRemote },
}: CloneState): string {
  const remote = narrowRemote ?? mainRemote;
  const refspec = `+refs/heads/*:refs/remotes/${remote}/*`;
  const deepen = isShallow ? ' --unshallow' : '';
  const fetch = `git fetch${deepen} --no-prune --no-tags --refmap= ${quote(remote)} ${quote(refspec)}`;
  return narrowRemote ? `git remote set-branches ${quote(remote)} '*' && ${fetch}` : fetch;
}

/** No fetch then brings teammates' branches, not even Runi's own. */
export function isSingleBranch({ config: { narrowRemote, mainRemote } }: CloneState): boolean {
  return narrowRemote === mainRemote || narrowRemote === 'upstream';
}

export function whyBranchesLack(root: string, clone: CloneState): Problem[] {
  if (!isSingleBranch(clone)) return [];
  const message = 'This clone fetches only some branches, so pushed branches may be missed.';
  return [{ message, fix: inDirectory(root, fetchOfAll(clone)) }];
}

function unrelatedTo(root: string, { branch, refs: [newest] }: Integration): Problem {
  const message = `The branch in ${quoted(basename(root))} has no history in common with ${quoted(branch)}, so its commits are not compared.`;
  // The reflog of a prefetched ref does not go back to the fork.
  const onto = quote(newest?.name.replace('refs/prefetch/', 'refs/') ?? branch);
  // Without a fork point, the rebase would bring all of the old history back.
  const rebase = `git merge-base --fork-point ${onto} && git rebase --fork-point ${onto}`;
  return {
    message,
    fix: `If it is never to be merged, accept this gap, or list it under "skip" in ${POLICY_FILE}. After a rewrite, fetch, commit, and move only your own commits over. If this clone has seen the old history, run: ${inDirectory(root, rebase)}`,
  };
}

/** For a branch that has no merge base with the integration branch. */
export function whyNoBase(
  root: string,
  { clone, targets }: Pick<Branches, 'clone' | 'targets'>,
): Problem[] {
  const [integration] = targets.all;
  if (clone.isShallow || (!integration && clone.config.narrowRemote !== undefined)) {
    const message =
      'This clone lacks the history of the integration branch, so committed changes are not compared.';
    return [{ message, fix: inDirectory(root, fetchOfAll(clone)) }];
  }
  if (integration) return [unrelatedTo(root, integration)];
  const message =
    'Runi cannot tell which branch work is merged into, so committed changes are not compared.';
  return [{ message, fix: inDirectory(root, 'runi track --base BRANCH') }];
}

/** Whether the clone has the remote, and not this branch of it. */
function lacksBranch({ refs, config }: CloneState, remote: string, branch: string): boolean {
  const fetchesAll = config.remotes.includes(remote) && config.narrowRemote !== remote;
  return fetchesAll && !refs.has(`refs/remotes/${remote}/${branch}`);
}

function whichCounts(compared: string, other: string, target: string): Problem {
  const message = `Work is compared with ${quoted(compared)}, and ${quoted(other)} has commits which that lacks.`;
  const choices = [compared, other].filter((id) => id !== target);
  const commands = choices.map((id) => `runi track --base ${quote(id)}`).join(', or ');
  return { message, fix: `Name the one that work lands in: ${commands}` };
}

/** The target on the tracked repository's own remote, where that has an unusual name and is ahead, as of a fork. */
function uncountedCopy(
  { repository, clone: { remotes } }: Tree,
  { clone, graph }: Branches,
  target: string,
): string | undefined {
  // This runs for each branch at every look, and most clones have one remote.
  if (remotes.length < 2) return undefined;
  const { alias } =
    remotes.find(({ address }) => repository.remotes.includes(shortHash(address))) ?? {};
  const copy = clone.refs.get(`refs/remotes/${alias}/${target}`);
  return copy && !graph.has(copy.commit) && !onEachRemote(clone.refs, target).includes(copy)
    ? `${alias}/${target}`
    : undefined;
}

/** Why the commit that is taken for the target may not be what work lands in. */
export function doubtsAbout(tree: Tree, branches: Branches, target: string): Problem[] {
  const { root, repository } = tree;
  const { clone, tips, targets } = branches;
  const { tip, remoteTip, rival } = tips.get(target) ?? {};
  if (remoteTip && rival) return [whichCounts(remoteTip.id, rival.id, target)];
  const { unmappedRemote } = clone.config;
  if (!remoteTip && unmappedRemote !== undefined) {
    const message = `A fetch of ${quoted(unmappedRemote)} updates no branch in this clone, so what has landed there is unknown.`;
    const remote = quote(unmappedRemote);
    const fix = `git remote set-branches --add ${remote} '*' && git fetch ${remote}`;
    return [{ message, fix: inDirectory(root, fix) }];
  }
  const chooseBase = inDirectory(root, 'runi track --base BRANCH');
  const isDefault = target === targets.all[0]?.branch;
  const { base } = repository;
  if (isDefault && base !== undefined && !findIntegration(clone.refs, base)) {
    const message = `Work lands in ${quoted(base)}, which this clone lacks, so it is compared with ${quoted(target)}.`;
    return [
      {
        message,
        fix: `Name another with runi track --base, or fetch it: ${inDirectory(root, fetchOfAll(clone))}`,
      },
    ];
  }
  const isByDefault = isDefault && base === undefined;
  const ofTeam = isByDefault ? uncountedCopy(tree, branches, target) : undefined;
  if (ofTeam && remoteTip) return [whichCounts(remoteTip.id, ofTeam, target)];
  if (isByDefault && lacksBranch(clone, 'upstream', target)) {
    const message = `This clone has no ${quoted(`upstream/${target}`)}, so work may land in another branch.`;
    return [
      { message, fix: `Fetch all of that remote. If it has none, name the branch: ${chooseBase}` },
    ];
  }
  const followed = clone.refs.get(`refs/heads/${tip?.name}`)?.upstream;
  const isDeleted = followed && !clone.refs.has(followed) && clone.remote.tips.length > 0;
  if (remoteTip || !isDeleted) return [];
  const message = `The remote no longer has ${quoted(target)}, so work may land in another branch.`;
  return [{ message, fix: chooseBase }];
}

const GUESSED_TARGET: Problem = {
  message:
    'This work forked where several integration branches were the same, so its target is a guess.',
  fix: 'To name the target, run git branch --set-upstream-to origin/TARGET, and push with git push origin HEAD.',
};

export function guessedTarget({ worktree }: Tree): Problem[] {
  return worktree.scanner.historyWatch.history?.isTargetGuessed ? [GUESSED_TARGET] : [];
}
