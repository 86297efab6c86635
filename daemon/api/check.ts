/** What a worktree will conflict with: all other unlanded work, and the integration branch. */

import { type Finding, isTheirsToFix, spoilsMerge } from '../../shared/finding.js';
import type { CheckFinding, Params, Results } from '../../shared/local-api.js';
import { MANUAL, startedFirst } from '../../shared/overlaps.js';
import type { ShownPath } from '../../shared/paths.js';
import { isLive, type RosterEntry } from '../../shared/roster.js';
import type { Problem } from '../../shared/status.js';
import { inert, quoted } from '../../shared/text.js';
import type { Engine } from '../engine/engine.js';
import { isStopped } from '../git/operation.js';
import { readStatus } from '../git/status.js';
import { isAccepted } from '../model/findings/accepted.js';
import type { Forecast } from '../model/findings/find.js';
import {
  isMuted,
  liveHoldings,
  pathsOf,
  showFinding,
  worstFirst,
} from '../model/findings/shown.js';
import { placeAt, type Session } from '../model/sessions/session.js';
import type { Tree } from '../model/tree.js';
import { shortHash } from '../platform/ids.js';
import { type Door, openDoor } from '../privacy/reader-door.js';

type Parts = Pick<
  Engine,
  'scopes' | 'upkeep' | 'forecaster' | 'acceptances' | 'preferences' | 'history'
>;

const MID_OPERATION: Problem = {
  message: 'git is in the middle of a merge or a rebase, and this forecast leaves that out.',
  fix: 'Finish or abort it, and check again.',
};

function against(
  { workspace }: Tree,
  entry: RosterEntry,
): Omit<CheckFinding, 'id' | 'path' | 'kind' | 'blocking'> {
  const { id, agent, branch } = entry.info;
  const { member } = workspace.whereabouts(entry.machine);
  const who = { member, branch: branch === null ? null : inert(branch) };
  return isLive(entry)
    ? { against: 'session', ...who, agent, session: id }
    : { against: 'unmerged', ...who };
}

/** One for each live session on the other side. */
function checked(tree: Tree, door: Door, finding: Finding): CheckFinding[] {
  const shown = showFinding(finding, door, tree);
  const [mine, theirs] = finding.sides;
  if (!shown || finding.kind === 'same-checkout') return [];
  const { source, member, branch } = theirs;
  const blocking = spoilsMerge(finding) && !isTheirsToFix(finding);
  const upstream = theirs.work === mine.upstream || undefined;
  const found: CheckFinding = { ...shown, against: source, member, branch, upstream, blocking };
  if (source !== 'session') return [found];
  return liveHoldings(theirs).map((holding) => ({
    ...found,
    ...against(tree, holding.entry),
    first: liveHoldings(mine).some((own) => startedFirst(own, holding)) || undefined,
  }));
}

/** Everyone's work in the worktree as it is checked out, whoever holds it. */
function entriesIn(tree: Tree): RosterEntry[] {
  const branch = tree.worktree.work?.branch ?? null;
  return tree.workspace.roster
    .ofMachine(tree.workspace.identity.machine)
    .filter(({ info }) => info.checkout === tree.id && info.branch === (branch && inert(branch)));
}

/** Staged files that another agent's session in this checkout holds. */
function takenFromSiblings(
  tree: Tree,
  caller: Session | undefined,
  staged: ShownPath[],
): CheckFinding[] {
  const hasUncommittedEdit = ({ files }: RosterEntry, path: string): boolean =>
    (files.get(path)?.editedAt ?? -1) >= (tree.worktree.lastCommittedAt(path) ?? 0);
  const own = caller && placeAt(caller, tree.root)?.id;
  const agents = entriesIn(tree).filter((entry) => isLive(entry) && entry.info.agent !== MANUAL);
  // A person who commits the work of the checkout's one agent takes nothing from anyone.
  const blocking = caller !== undefined || agents.length > 1;
  return agents
    .filter((entry) => entry.info.id !== own)
    .flatMap((entry) =>
      staged
        .filter((path) => hasUncommittedEdit(entry, path))
        .map((path) => ({
          id: shortHash(`${entry.key} ${path}`),
          path,
          kind: 'same-checkout',
          ...against(tree, entry),
          blocking,
        })),
    );
}

/** Runi compares the disk, and says so where git has a contested change that the disk lacks. */
async function changesOffTheDisk(tree: Tree, { pieces }: Forecast): Promise<Problem[]> {
  const { checkout, privacy, work } = tree.worktree;
  const { dirty } = await readStatus(checkout);
  const isContested = (path: string): boolean =>
    pieces.some(
      (piece) => piece.checkout !== tree.id && !piece.isCopy && piece.work.files.has(path),
    );
  const isUndone = (path: string): boolean => !work?.files.has(path) && !work?.landed?.has(path);
  const paths = [...dirty.keys()].filter((path) => isUndone(path) && isContested(path));
  const { show } = await openDoor(privacy, paths);
  return paths
    .flatMap((path) => show(path) ?? [])
    .slice(0, 1)
    .map((path) => ({
      message: `A staged or committed change to ${quoted(path)} is undone on the disk, so it is not compared, and others change that file too.`,
      fix: 'Commit the file as it is on the disk, or restore it, and check again.',
    }));
}

export async function check(engine: Parts, params: Params<'check'>): Promise<Results['check']> {
  const here = await engine.scopes.here(params.cwd);
  const { tree } = here;
  const caller = await engine.scopes.caller(params.caller, tree);
  await engine.upkeep.refresh(here);
  const staged = params.staged || params.commit ? await tree.worktree.staged(params.indexFile) : [];
  const forecast = await engine.forecaster.settledFindings(tree);
  engine.history.record(tree, forecast, { all: false });
  const door = await openDoor(tree.worktree.privacy, [
    ...staged,
    ...forecast.findings.flatMap(pathsOf),
  ]);
  const found = [
    ...takenFromSiblings(
      tree,
      caller,
      staged.flatMap((path) => door.show(path) ?? []),
    ),
    ...forecast.findings.flatMap((finding) => checked(tree, door, finding)),
  ];
  const stagedPaths = new Set(staged);
  const mutes = engine.preferences.mutes(tree.root);
  const stopsCommit = ({ path, generated, session }: CheckFinding): boolean => {
    const other = tree.workspace.roster
      .inRepository(tree.repository.id)
      .find(({ info }) => info.id === session);
    return stagedPaths.has(path) && !generated && !isMuted(mutes, path, other && { entry: other });
  };
  const findings = found.sort(worstFirst).map((finding): CheckFinding => {
    if (!finding.blocking) return finding;
    if (isAccepted(engine.acceptances.at(tree.root), finding))
      return { ...finding, accepted: true, blocking: false };
    return { ...finding, blocking: !params.commit || stopsCommit(finding) };
  });
  return {
    ok: !findings.some(({ blocking }) => blocking),
    relay: tree.workspace.relayState,
    findings,
    problems: [
      ...engine.scopes.problems(here),
      ...forecast.problems,
      ...(await changesOffTheDisk(tree, forecast)),
      ...((await isStopped(tree.worktree.checkout)) ? [MID_OPERATION] : []),
    ],
  };
}
