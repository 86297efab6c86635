/** What a worktree will conflict with: live sessions, unmerged work and the integration branch. */

import type { CheckFinding, Params, Results } from '../../shared/local-api.js';
import { compareKinds, type OverlapKind } from '../../shared/overlap-kinds.js';
import { MANUAL, type Overlap, overlapsOf } from '../../shared/overlaps.js';
import { isLive, type RosterEntry } from '../../shared/roster.js';
import type { Problem } from '../../shared/status.js';
import { inert } from '../../shared/text.js';
import type { Engine } from '../engine/engine.js';
import { isStopped } from '../git/operation.js';
import { spoilsMerge } from '../model/findings/own.js';
import { placeAt, type Session } from '../model/sessions/session.js';
import type { Tree } from '../model/tree.js';
import { openDoor } from '../privacy/reader-door.js';

type Parts = Pick<Engine, 'view' | 'scopes' | 'upkeep' | 'grader'>;

const MID_OPERATION: Problem = {
  message: 'git is in the middle of a merge or a rebase, and this forecast leaves that out.',
  fix: 'Finish or abort it, and check again.',
};

function against(
  { workspace }: Tree,
  entry: RosterEntry,
): Omit<CheckFinding, 'path' | 'kind' | 'blocking'> {
  const { id, agent, branch } = entry.info;
  const { member } = workspace.whereabouts(entry.machine);
  const who = { member, branch: branch === null ? null : inert(branch) };
  return isLive(entry)
    ? { against: 'session', ...who, agent, session: id }
    : { against: 'unmerged', ...who };
}

function findingOf(tree: Tree, { mine, theirs, grade }: Overlap): CheckFinding<string> {
  const { path } = mine.file;
  return {
    path,
    kind: grade.kind,
    ...against(tree, theirs.entry),
    otherPath: theirs.file.path === path ? undefined : theirs.file.path,
    reason: grade.reason,
    lines: grade.lines?.[0],
    blocking: spoilsMerge(grade),
  };
}

/** Everyone's work in the worktree as it is checked out, whoever holds it. */
function entriesIn(tree: Tree): RosterEntry[] {
  const branch = tree.worktree.work?.branch ?? null;
  return tree.workspace.roster
    .ofMachine(tree.workspace.identity.machine)
    .filter(({ info }) => info.checkout === tree.id && info.branch === (branch && inert(branch)));
}

function forecast(engine: Parts, tree: Tree): CheckFinding<string>[] {
  const here = entriesIn(tree);
  const findings = new Map<string, CheckFinding<string>>();
  for (const entry of here) {
    for (const overlap of overlapsOf(tree.workspace.roster, entry, engine.view().lines)) {
      const { entry: other, file } = overlap.theirs;
      if (here.includes(other) && overlap.grade.kind !== 'same-number') continue;
      findings.set(`${other.key} ${file.path}`, findingOf(tree, overlap));
    }
  }
  return [...findings.values()];
}

/** Staged files that another agent's session in this checkout holds. */
function takenFromSiblings(
  tree: Tree,
  caller: Session | undefined,
  staged: string[],
): CheckFinding<string>[] {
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
        .map((path) => ({ path, kind: 'same-checkout', ...against(tree, entry), blocking })),
    );
}

export async function check(engine: Parts, params: Params<'check'>): Promise<Results['check']> {
  const here = await engine.scopes.here(params.cwd);
  const { tree } = here;
  const caller = await engine.scopes.caller(params.caller, tree);
  await engine.upkeep.refresh(here);
  const integration = await tree.worktree.integrationConflicts();
  const staged = params.staged ? await tree.worktree.staged(params.indexFile) : [];
  const withIntegration =
    (kind: OverlapKind) =>
    (path: string): CheckFinding<string> => ({
      path,
      kind,
      against: 'integration',
      branch: integration.branch,
      blocking: kind === 'conflict',
    });
  const all: CheckFinding<string>[] = [
    ...takenFromSiblings(tree, caller, staged),
    ...(await engine.grader.withGrades(() => forecast(engine, tree))),
    ...integration.paths.map(withIntegration('conflict')),
    ...integration.undecided.map(withIntegration('same-file')),
  ];
  const names = all.flatMap(({ path, otherPath }) => [path, otherPath]);
  const { show } = await openDoor(tree.worktree.privacy, names);
  const findings = all
    .flatMap((finding): CheckFinding[] => {
      const [path, otherPath] = [show(finding.path), show(finding.otherPath)];
      return path && otherPath === finding.otherPath ? [{ ...finding, path, otherPath }] : [];
    })
    .sort((a, b) => compareKinds(a.kind, b.kind));
  return {
    ok: !findings.some(({ blocking }) => blocking),
    relay: tree.workspace.relayState,
    findings,
    problems: [
      ...engine.scopes.problems(here),
      ...((await isStopped(tree.worktree.checkout)) ? [MID_OPERATION] : []),
    ],
  };
}
