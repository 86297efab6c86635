/** What a worktree will conflict with: all other unlanded work, and the integration branch. */

import { type Finding, failsCheck, isUncompared } from '../../shared/finding.js';
import { completeWithout, type Gap, hidesFrom } from '../../shared/gaps.js';
import type { CheckFinding, Params, Results } from '../../shared/local-api.js';
import { MANUAL } from '../../shared/overlaps.js';
import type { ShownPath } from '../../shared/paths.js';
import { isLive, type RosterEntry } from '../../shared/roster.js';
import { inert } from '../../shared/text.js';
import type { Engine } from '../engine/engine.js';
import { problemsOf } from '../engine/problems.js';
import type { Here } from '../engine/scopes.js';
import { stagedPaths } from '../git/index-files.js';
import { asJudged, idOfGap, isAccepted, isIdOfGap } from '../model/findings/accepted.js';
import { countFiles, hiddenFindings, problemOfHidden } from '../model/findings/hidden.js';
import { sideOfWorktree } from '../model/findings/piece.js';
import {
  isReaderFirst,
  liveHoldings,
  pathsOf,
  present,
  type Reader,
  readerIn,
  worstFirst,
} from '../model/findings/present.js';
import { placeAt, type Session } from '../model/sessions/session.js';
import type { Tree } from '../model/tree.js';
import { shortHash } from '../platform/ids.js';
import { openDoor } from '../privacy/reader-door.js';

type Parts = Pick<Engine, 'scopes' | 'upkeep' | 'forecaster' | 'acceptances' | 'view' | 'history'>;

const UNCOMPARED = {
  message: 'Some files that others change too cannot be compared, so they may conflict.',
  fix: 'Try the merge with git. To go ahead knowingly: runi accept PATH',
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
function checked(reader: Reader, finding: Finding): CheckFinding[] {
  const [own, other] = finding.sides;
  if (finding.kind === 'same-checkout') return [];
  const { source, member, branch } = other;
  const upstream = other.work === own.upstream || undefined;
  const holdings = source === 'session' ? liveHoldings(other) : [undefined];
  return holdings.flatMap((theirs) => {
    const shown = present(finding, reader, { theirs });
    if (!shown) return [];
    const found = {
      ...shown,
      against: source,
      member,
      branch,
      upstream,
      blocking: failsCheck(finding),
    };
    if (!theirs) return found;
    return {
      ...found,
      ...against(reader.tree, theirs.entry),
      first: isReaderFirst(finding, { theirs }) || undefined,
    };
  });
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

export interface Examination {
  here: Here;
  findings: CheckFinding[];
  /** Those on hidden files that fail a check unless they are accepted. */
  hidden: Finding[];
  /** All that are worth stating, and of those the ones that could hide a finding of this worktree. */
  stated: Gap[];
  gaps: Gap[];
}

export async function examine(engine: Parts, params: Params<'check'>): Promise<Examination> {
  const here = await engine.scopes.here(params.cwd);
  const { tree } = here;
  const caller = await engine.scopes.caller(params.caller, tree);
  await engine.upkeep.refresh(here);
  const staged =
    params.staged || params.commit
      ? await stagedPaths(tree.worktree.checkout, params.indexFile)
      : [];
  const forecast = await engine.forecaster.settledFindings(tree);
  engine.history.record(tree, forecast);
  const door = await openDoor(tree.worktree.privacy, [
    ...staged,
    ...forecast.findings.flatMap(pathsOf),
  ]);
  const reader = readerIn(engine.view(), tree, door);
  const found = [
    ...takenFromSiblings(
      tree,
      caller,
      staged.flatMap((path) => door.show(path) ?? []),
    ),
    ...forecast.findings.flatMap((finding) => checked(reader, finding)),
  ];
  const stagedSet = new Set(staged);
  const stopsCommit = (
    finding: Pick<CheckFinding, 'kind' | 'reason' | 'generated' | 'muted'>,
    path: string,
  ): boolean =>
    stagedSet.has(path) &&
    !isUncompared(finding) &&
    (finding.reason === 'unresolved' || !(finding.generated || finding.muted));
  const findings = found.sort(worstFirst).map((finding): CheckFinding => {
    if (!finding.blocking) return finding;
    if (isAccepted(reader.accepted, finding))
      return { ...finding, accepted: true, blocking: false };
    return { ...finding, blocking: !params.commit || stopsCommit(finding, finding.path) };
  });
  const hidden = hiddenFindings(forecast.findings, tree, {}, door).filter(
    (finding) => !params.commit || stopsCommit(finding, finding.sides[0].path),
  );
  const side = sideOfWorktree(tree);
  const around = engine.scopes.gaps(here);
  const stated = [
    ...around,
    ...forecast.gaps.filter((gap) => hidesFrom(gap, { ...side, hasChanges: true })),
  ];
  return { here, findings, hidden, stated, gaps: stated.filter((gap) => hidesFrom(gap, side)) };
}

export async function check(engine: Parts, params: Params<'check'>): Promise<Results['check']> {
  const { here, findings, stated, gaps, ...examined } = await examine(engine, params);
  const { tree } = here;
  const standing = new Set(gaps.map(idOfGap));
  // A gap that has closed is not accepted if it opens again.
  if (!gaps.some(({ isPassing }) => isPassing)) {
    engine.acceptances.remove(
      (root, id) => root === tree.root && isIdOfGap(id) && !standing.has(id),
    );
  }
  const accepted = engine.acceptances.at(tree.root);
  const hidden = examined.hidden.filter((finding) => !isAccepted(accepted, asJudged(finding)));
  const proof = completeWithout(params.commit ? [] : gaps.filter((gap) => !accepted[idOfGap(gap)]));
  const uncompared = findings
    .filter(isUncompared)
    .map(({ path }): Gap => ({ ...UNCOMPARED, paths: [path] }));
  return {
    ok: proof !== undefined && hidden.length === 0 && !findings.some(({ blocking }) => blocking),
    relay: tree.workspace.relayState,
    findings,
    hidden: countFiles(hidden) || undefined,
    problems: [...(await problemsOf(tree, [...stated, ...uncompared])), ...problemOfHidden(hidden)],
  };
}
