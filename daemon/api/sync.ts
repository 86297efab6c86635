/** What a sync needs of the daemon. The sync itself runs in its caller's process. */

import { quote } from 'shlex';
import type { Lender, SyncSides } from '../../shared/actions-api.js';
import { RuniError } from '../../shared/errors.js';
import type { Params, ResultOf } from '../../shared/local-api.js';
import { MANUAL } from '../../shared/overlaps.js';
import { ruleForBranch } from '../../shared/policy.js';
import { isLive } from '../../shared/roster.js';
import type { Problem } from '../../shared/status.js';
import { firstFew, inert, quoted, shortId } from '../../shared/text.js';
import { doorOf } from '../engine/doors.js';
import type { Engine } from '../engine/engine.js';
import { LENDER_UNSEEN, loanOf } from '../engine/forecast/borrowed.js';
import { isOwn } from '../engine/forecast/own-piece.js';
import { guessedTarget } from '../engine/forecast/target-doubts.js';
import { dropTheDead, refresh } from '../engine/upkeep.js';
import type { Forecast } from '../model/findings/find.js';
import { checkedOutIn, nameOfPiece, type Piece, versionOf } from '../model/findings/piece.js';
import type { Session } from '../model/sessions/session.js';
import type { Tree } from '../model/tree.js';
import { withLoan } from '../store/loans.js';
import type { Branch, Branches } from '../work/branches.js';
import { commitTravelling } from '../work/export.js';
import { readHistory } from '../work/history.js';
import { readWork } from '../work/read-work.js';
import { snapshotOf } from '../work/snapshot.js';
import { agentsIn } from './check.js';
import { BRANCH_PREFIX, callerOf, type Here, hereAt } from './scopes.js';
import {
  branchesIn,
  commitOfPiece,
  inReach,
  onlyPushed,
  pieceNamed,
  placeOf,
} from './work-commits.js';

/** A person may sync under the checkout's one agent between its turns, as they may commit its work. */
function siblingAtWork(tree: Tree, caller: Session | undefined): Problem | undefined {
  const uncommitted = tree.worktree.scanner.uncommitted();
  const agents = agentsIn(tree);
  const editing = agents.filter(
    ({ info, files }) => info.session !== caller?.id && uncommitted.some((path) => files.has(path)),
  );
  const [first, ...others] = agents.filter(({ files }) => files.size > 0);
  const isOnlyOne = !caller && others.length === 0 && first?.info.state === 'idle';
  if (editing.length === 0 || isOnlyOne) return undefined;
  const message = `Another live session (${firstFew(editing, ({ info }) => info.id)}) has uncommitted edits in this checkout.`;
  return {
    message,
    fix: 'Sync once it has committed them or ended, or give each session a worktree.',
  };
}

/** Once a sync had brought the wrong branch in, that would look like the target. */
function whyTargetIsUnsure(tree: Tree, { tips, targets }: Branches): string | undefined {
  const branch = tree.worktree.work?.branch ?? '';
  if (!tips.has(branch) && ruleForBranch(targets.policy.integration, branch))
    return `${quoted(branch)} will be an integration branch once it is pushed, so it may have no target.`;
  return guessedTarget(tree)[0]?.message;
}

function whyNotTheTarget(
  { name }: SyncSides['target'],
  { tips }: Branches,
  onto: string | undefined,
  unsure: string | undefined,
): Problem | undefined {
  if (unsure && onto === undefined)
    return { message: unsure, fix: `Name it, as in: runi sync --onto ${quote(name)}` };
  const named = tips.get(onto ?? '')?.tip?.name ?? name;
  if (named === name) return undefined;
  return {
    message: `This work is aimed at ${quoted(name)}, and ${quoted(named)} is another integration branch.`,
    fix: 'To bring that in all the same, commit, and merge it with git.',
  };
}

/** A branch that was started anew under a merged one's name has no use for that one's commits. */
async function isOfEarlierWork(
  { worktree: { readers, work } }: Tree,
  { clone, targets }: Branches,
  { name, commit }: Branch,
): Promise<boolean> {
  const own = work?.lineage?.commits ?? [];
  if (own.includes(shortId(commit))) return false;
  const position = { head: commit, branch: null, pushedAs: name, clone, targets };
  const { files, landed, lineage } = await readWork(readers, await readHistory(readers, position));
  return files.size === 0 && landed.size > 0 && !lineage?.commits.some((one) => own.includes(one));
}

async function upstreamOf(tree: Tree, branches: Branches): Promise<SyncSides['upstream']> {
  const { upstreams, pushed, clone } = branches;
  const branch = tree.worktree.work?.branch ?? '';
  const found = pushed.find(({ id }) => id === upstreams.get(branch));
  if (!found || (await isOfEarlierWork(tree, branches, found))) return undefined;
  const isFollowed =
    clone.refs.get(`refs/heads/${branch}`)?.upstream === `refs/remotes/${found.id}`;
  return { name: inert(found.id), commit: found.commit, isFollowed };
}

function remoteCopyOf(
  { tips }: Branches,
  { name }: SyncSides['target'],
): SyncSides['remoteTarget'] {
  const remote = [...tips.values()].find(({ tip }) => tip?.name === name)?.remoteTip;
  return remote && { name: inert(remote.id), commit: remote.commit };
}

async function lenderOf(
  engine: Engine,
  tree: Tree,
  forecast: Forecast,
  piece: Piece,
): Promise<Lender & { problems: Problem[] }> {
  const { member, branch, entries, lineage } = piece;
  const live = entries.find((entry) => isLive(entry) && entry.info.agent !== MANUAL)?.info;
  const isHeld = entries.length > 0 && branch !== null;
  // A message for a session that has ended may go to any other, the borrower's included.
  const address = isHeld && branch !== piece.target ? BRANCH_PREFIX + branch : live?.id;
  const about = {
    member,
    address,
    task: live?.prompt && inert(live.prompt),
    replaced: lineage?.replaced ?? [],
    problems: [],
  };
  if (piece.teammate && !piece.snapshots && entries[0]?.info.sharing.diffs) {
    const { from, patch, leftOut } = await engine.patches.ask(tree, piece);
    const start = await commitOfPiece(tree, { ...piece, snapshots: [snapshotOf(from)] });
    return { ...start, ...about, version: versionOf(piece), pushed: undefined, patch, leftOut };
  }
  const reached = inReach(forecast, piece);
  if (!reached)
    throw new RuniError(
      `${member}'s work is not pushed, and they share no diffs.`,
      'Ask them to push it, or to run: runi share --diffs on',
    );
  let leftOut = 0;
  // A commit with a secret would leave with the borrower's next push, so such work comes without its commits.
  const hasSecret =
    isOwn(reached) &&
    [...reached.work.files.values()].some(({ hidden, change }) => hidden && change?.firstCommit);
  const start = hasSecret && reached.origin !== 'pushed' ? reached.work.base : undefined;
  const commit = await commitOfPiece(tree, reached, async ({ worktree }, snapshot) => {
    if (snapshot.id === snapshot.head && !reached.checkout && !start) return snapshot.id;
    const hidden = (paths: string[]): Promise<Set<string>> => worktree.privacy.hidden(paths);
    const travelling = await commitTravelling(worktree.readers, snapshot, {
      from: start ?? snapshot.head ?? '',
      hidden,
    });
    leftOut = travelling.leftOut;
    return travelling.commit;
  });
  return {
    ...commit,
    ...about,
    head: start ?? commit.head,
    leftOut,
    problems: reached === piece ? [] : [onlyPushed(piece)],
  };
}

function whyNotOnto(own: Piece, lender: Piece, forecast: Forecast): Problem | undefined {
  const name = quoted(nameOfPiece(lender));
  const plain = 'To bring in the target: runi sync';
  if (lender === own) return { message: `${name} is this worktree's own work.`, fix: plain };
  if (!lender.isCopy && !forecast.isUnlanded(lender))
    return { message: `${name} has no unlanded work.`, fix: plain };
  if (own.branch === own.target)
    return {
      message: `That would commit the work of ${name} to ${quoted(own.branch ?? '')}, where it counts as landed.`,
      fix: 'Start a branch first: git switch -c NAME',
    };
  if (lender.target !== own.target)
    return {
      message: `${name} is aimed at another integration branch.`,
      fix: 'Cherry-pick what you need.',
    };
  if (lender.borrowed?.below?.includes(own.key))
    return {
      message: `${name} builds on this worktree's work.`,
      fix: 'It is for that one to sync.',
    };
  const { borrowed } = own;
  const isSame =
    lender.branch === null ? borrowed?.key === lender.key : borrowed?.branch === lender.branch;
  if (!borrowed || borrowed.state === 'gone' || isSame) return undefined;
  return {
    message: `This branch builds on ${quoted(borrowed.branch ?? '(detached)')} already.`,
    fix: 'Sync onto other work once that has landed.',
  };
}

function whereItIsKept({ target = '' }: Piece, branch: string): Problem {
  return {
    message: `The work that this branch has borrowed is now on ${quoted(branch)}, and has not landed.`,
    fix: `To build on that: runi sync --onto ${quote(branch)}. To take it out: runi sync --onto ${quote(target)}`,
  };
}

async function handOff(
  engine: Engine,
  here: Here,
  onto: string | undefined,
  endsLoan: boolean,
): Promise<Partial<SyncSides>> {
  const { tree } = here;
  await refresh(engine, here);
  const forecast = await engine.forecaster.settledFindings(
    tree,
    { withLocal: true },
    { cached: true },
  );
  const own = pieceNamed(engine, forecast, checkedOutIn(tree));
  const { base: borrowedUpTo, state, key, branch, keptOn } = own.borrowed ?? {};
  if (endsLoan) return { borrowedUpTo, mayStillLand: state !== 'gone' };
  if (state === 'unknown') return { refusal: LENDER_UNSEEN };
  if (keptOn && onto === undefined) return { refusal: whereItIsKept(own, keptOn) };
  const wanted = onto ?? (state === 'gone' ? undefined : key);
  if (wanted === undefined) return { borrowedUpTo, goneLender: branch ?? undefined };
  const piece = pieceNamed(engine, forecast, wanted);
  const refusal = whyNotOnto(own, piece, forecast);
  if (refusal) return { refusal };
  const { problems, ...lender } = await lenderOf(engine, tree, forecast, piece);
  return { borrowedUpTo, lender, problems };
}

export async function syncSides(
  engine: Engine,
  params: Params<'syncSides'>,
): ResultOf<'syncSides'> {
  const here = await hereAt(engine, params.cwd);
  const { tree, repository } = here;
  const { worktree } = tree;
  const caller = await callerOf(engine, params.caller, tree);
  // The upstream that ends a guess is a setting, which no scan has been woken for.
  const needsScan = guessedTarget(tree).length > 0 || (await worktree.scanner.isBehind());
  await (needsScan ? worktree.refresh() : worktree.settling());
  await dropTheDead(engine);
  const branches = await branchesIn(engine, tree);
  const unsure = whyTargetIsUnsure(tree, branches);
  const isChosen = unsure !== undefined && branches.tips.has(params.onto ?? '');
  const place = placeOf(engine, tree, branches, isChosen ? params.onto : undefined);
  const upstream = await upstreamOf(tree, branches);
  const onto = [place.target.name, upstream?.name].includes(params.onto) ? undefined : params.onto;
  const { work } = worktree;
  const loan =
    work && !work.isMidOperation
      ? loanOf(engine.loans.of(repository.id) ?? [], tree, work)
      : undefined;
  const refusal =
    siblingAtWork(tree, caller) ?? whyNotTheTarget(place.target, branches, params.onto, unsure);
  const lent =
    !refusal && (onto !== undefined || loan?.lender)
      ? await handOff(engine, here, onto, params.onto === place.target.name)
      : {};
  return {
    ...place,
    upstream,
    remoteTarget: remoteCopyOf(branches, place.target),
    refusal,
    alsoOwn: loan?.alsoOwn,
    ...lent,
    problems: [...place.problems, ...(lent.problems ?? [])],
  };
}

export async function borrowed(
  engine: Engine,
  { cwd, ...lent }: Params<'borrowed'>,
): ResultOf<'borrowed'> {
  const { tree, repository } = await hereAt(engine, cwd);
  const loan = { checkout: tree.id, branch: tree.worktree.work?.branch ?? null, ...lent };
  engine.loans.set(repository.id, withLoan(engine.loans.of(repository.id), loan));
  return {};
}

export async function alsoOwn(
  engine: Engine,
  { cwd, base, commit }: Params<'alsoOwn'>,
): ResultOf<'alsoOwn'> {
  const { tree, repository } = await hereAt(engine, cwd);
  const loans = (engine.loans.of(repository.id) ?? []).map((loan) =>
    loan.base === base && loan.checkout === tree.id
      ? { ...loan, alsoOwn: [...(loan.alsoOwn ?? []), commit] }
      : loan,
  );
  engine.loans.set(repository.id, loans);
  return {};
}

export async function visible(
  engine: Engine,
  { cwd, paths }: Params<'visible'>,
): ResultOf<'visible'> {
  const { tree } = await hereAt(engine, cwd);
  return { paths: (await doorOf(tree, paths)).showAll(paths) };
}
