/** What a worktree will conflict with: all other unlanded work, and the integration branch. */

import type { CheckEvidence } from '../../shared/actions-api.js';
import { type Finding, failsCheck, isUncompared } from '../../shared/finding.js';
import { completeWithout, type Gap, hidesFrom, hidesFromTarget } from '../../shared/gaps.js';
import type { CheckFinding, Params, ResultOf } from '../../shared/local-api.js';
import { shortHash } from '../../shared/node/ids.js';
import { MANUAL } from '../../shared/overlaps.js';
import type { ShownPath } from '../../shared/paths.js';
import { isLive, type RosterEntry } from '../../shared/roster.js';
import { UNCOMPARED } from '../../shared/status-rows.js';
import { inert } from '../../shared/text.js';
import { doorOf, problemsOf } from '../engine/doors.js';
import type { Engine } from '../engine/engine.js';
import { suppose } from '../engine/forecast/supposed.js';
import { guessedTarget } from '../engine/forecast/target-doubts.js';
import { refresh } from '../engine/upkeep.js';
import { type Staged, stagedChanges } from '../git/index-files.js';
import { idOfGap, isAccepted, isIdOfGap } from '../model/findings/accepted.js';
import type { Forecast } from '../model/findings/find.js';
import {
  countFiles,
  hiddenFindings,
  problemsOfHidden,
  unaccepted,
} from '../model/findings/hidden.js';
import { nameOfPiece, sideOfWorktree } from '../model/findings/piece.js';
import {
  isReaderFirst,
  liveHoldings,
  pathsOf,
  present,
  type Reader,
  readerIn,
  worstFirst,
} from '../model/findings/present.js';
import { failureAlone, passesIn } from '../model/findings/tried.js';
import { asNote } from '../model/notices/blind-spots.js';
import { placeAt, type Session } from '../model/sessions/session.js';
import type { Tree } from '../model/tree.js';
import { commitGuard } from './commit-guard.js';
import { callerOf, gapsIn, type Here, hereAt } from './scopes.js';

type Against = Omit<CheckFinding, 'id' | 'path' | 'kind' | 'blocking'>;

/** Who a live session is. */
function against({ workspace }: Tree, { machine, info }: RosterEntry): Against {
  const { member } = workspace.whereabouts(machine);
  const branch = info.branch && inert(info.branch);
  return { against: 'session', member, branch, agent: info.agent, session: info.id };
}

function otherSideOf({ sides: [own, other] }: Finding): Against {
  const { source, member, branch, work } = other;
  return { against: source, member, branch, upstream: work === own.upstream || undefined };
}

/** One for each live session on the other side. */
function checked(reader: Reader, finding: Finding): CheckFinding[] {
  const [, other] = finding.sides;
  if (finding.kind === 'same-checkout') return [];
  const blocking = failsCheck(finding);
  const holdings = other.source === 'session' ? liveHoldings(other) : [undefined];
  return holdings.flatMap((theirs) => {
    const shown = present(finding, reader, { theirs });
    if (!shown) return [];
    const found = { ...shown, ...otherSideOf(finding), blocking };
    if (!theirs) return found;
    const first = isReaderFirst(finding, { theirs }) || undefined;
    return { ...found, ...against(reader.tree, theirs.entry), first };
  });
}

/** The live agents in the worktree as it is checked out. */
export function agentsIn(tree: Tree): RosterEntry[] {
  const branch = tree.worktree.work?.branch ?? null;
  return tree.workspace.roster
    .ofMachine(tree.workspace.identity.machine)
    .filter(({ info }) => info.checkout === tree.id && info.branch === (branch && inert(branch)))
    .filter((entry) => isLive(entry) && entry.info.agent !== MANUAL);
}

/** Staged files that another agent's session in this checkout holds. */
function takenFromSiblings(tree: Tree, staged: ShownPath[], caller?: Session): CheckFinding[] {
  const hasUncommittedEdit = ({ files }: RosterEntry, path: string): boolean =>
    (files.get(path)?.editedAt ?? -1) >= (tree.worktree.scanner.lastCommittedAt(path) ?? 0);
  const own = caller && placeAt(caller, tree.root)?.id;
  const agents = agentsIn(tree);
  // A person who commits the work of the checkout's one agent takes nothing from anyone.
  const blocking = caller !== undefined || agents.length > 1;
  const others = agents.filter((entry) => entry.info.id !== own);
  return others.flatMap((entry) => {
    const about = { kind: 'same-checkout' as const, ...against(tree, entry), blocking };
    const paths = staged.filter((path) => hasUncommittedEdit(entry, path));
    return paths.map((path) => ({ id: shortHash(`${entry.key} ${path}`), path, ...about }));
  });
}

function evidenceFor(tree: Tree, forecast: Forecast, params: Params<'check'>): CheckEvidence {
  const { pieces, tried } = forecast;
  const own = pieces.find(({ checkout }) => checkout === tree.id);
  // A trial builds what is on the disk, which says nothing of the index.
  const passes = (params.staged || params.commit ? [] : passesIn(tried)).filter(
    (pass) => pass.pieces.includes(own) && (!params.against || pass.pieces.length === 1),
  );
  const together = passes.flatMap((pass) => pass.pieces);
  const others = new Set(
    together.flatMap((piece) => (piece && piece !== own ? nameOfPiece(piece) : [])),
  );
  const { member, branch = null, state } = own?.borrowed ?? {};
  return {
    failsAlone: failureAlone(tried, own) ? true : undefined,
    built: together.length > 0 ? [inert(own?.target ?? ''), ...others] : undefined,
    builtByTyped: passes.some((pass) => pass.own?.isTyped) || undefined,
    borrowed: member !== undefined && state !== 'gone' ? { member, branch } : undefined,
  };
}

/** A branch that follows another than its own copy is aimed at that too, whatever Runi takes for main. */
function followedBy(tree: Tree, { pieces }: Forecast): string | undefined {
  const { upstream, branch } = pieces.find(({ checkout }) => checkout === tree.id) ?? {};
  return upstream?.endsWith(`/${branch}`) ? undefined : upstream;
}

/** The base that CI names is the pull request's, wherever its branch has forked. A workspace's is only a default. */
function hasOwnBase({ workspaces }: Engine, { repository, workspace }: Tree): boolean {
  return repository.base !== undefined && workspace === workspaces.alone;
}

export interface Examination {
  evidence: CheckEvidence;
  here: Here;
  forecast: Forecast;
  findings: CheckFinding[];
  /** Those on hidden files that fail a check unless they are accepted. */
  hidden: Finding[];
  /** All that are worth stating, and of those the ones that could hide a finding of this worktree. */
  stated: Gap[];
  gaps: Gap[];
}

export async function examine(engine: Engine, params: Params<'check'>): Promise<Examination> {
  const here = await hereAt(engine, params.cwd);
  const { tree } = here;
  const caller = await callerOf(engine, params.caller, tree);
  await refresh(engine, here);
  const changes: Staged =
    params.staged || params.commit
      ? await stagedChanges(tree.worktree.checkout, params.indexFile)
      : new Map();
  const staged = [...changes.keys()];
  const settled = await engine.forecaster.settledFindings(tree);
  engine.history.record(tree, settled);
  const isForBase = params.against !== undefined && hasOwnBase(engine, tree);
  const committed = params.commit ? changes : undefined;
  const supposed = await suppose(tree, { committed, isAimedAtDefault: isForBase });
  const forecast = supposed ? await engine.forecaster.settledFindings(tree, { supposed }) : settled;
  const door = await doorOf(tree, [...staged, ...forecast.findings.flatMap(pathsOf)]);
  const reader = readerIn(engine.view(), tree, door);
  const found = [
    ...takenFromSiblings(tree, door.showAll(staged), caller),
    ...forecast.findings.flatMap((finding) => checked(reader, finding)),
  ];
  const stopsCommit = committed ? await commitGuard(tree, committed) : () => true;
  const followed = followedBy(tree, forecast);
  const counts = ({ against, upstream }: Against): boolean =>
    !params.against || against === 'integration' || Boolean(upstream && followed);
  const findings = found.sort(worstFirst).map((finding): CheckFinding => {
    if (!finding.blocking || !counts(finding)) return { ...finding, blocking: false };
    if (finding.accepted || isAccepted(reader.accepted, finding))
      return { ...finding, accepted: true, blocking: false };
    return { ...finding, blocking: stopsCommit(finding, finding.path) };
  });
  const hidden = hiddenFindings(forecast.findings, tree, door).filter(
    (finding) => counts(otherSideOf(finding)) && stopsCommit(finding, finding.sides[0].path),
  );
  const side = sideOfWorktree(tree);
  const own = forecast.gaps.filter(
    (gap) => gap.with?.size === 0 || hidesFrom(gap, { ...side, hasChanges: true }),
  );
  const guesses = (isForBase ? [] : guessedTarget(tree)).map((guess) =>
    params.against ? guess : asNote(guess),
  );
  const stated = [...gapsIn(engine, here), ...own, ...guesses];
  const isOfTarget = (gap: Gap): boolean =>
    hidesFromTarget(gap, side.key) || (followed !== undefined && gap.of === followed);
  const matters = (gap: Gap): boolean =>
    hidesFrom(gap, side) && (!params.against || isOfTarget(gap));
  return {
    here,
    forecast,
    evidence: evidenceFor(tree, forecast, params),
    findings,
    hidden,
    stated,
    gaps: stated.filter(matters),
  };
}

export async function check(engine: Engine, params: Params<'check'>): ResultOf<'check'> {
  const { here, findings, stated, gaps, ...examined } = await examine(engine, params);
  const { tree } = here;
  const standing = new Set(gaps.map(idOfGap));
  // A gap that has closed is not accepted if it opens again.
  const hasClosed = (root: string, id: string): boolean =>
    root === tree.root && isIdOfGap(id) && !standing.has(id);
  if (!params.against && !gaps.some(({ isPassing }) => isPassing))
    engine.acceptances.remove(hasClosed);
  const accepted = engine.view().acceptedAt(tree.root);
  const hidden = unaccepted(examined.hidden, accepted);
  const proof = completeWithout(params.commit ? [] : gaps.filter((gap) => !accepted[idOfGap(gap)]));
  const paths = findings.filter(isUncompared).map(({ path }) => path);
  const uncompared: Gap[] = paths.length > 0 ? [{ ...UNCOMPARED, paths }] : [];
  // A commit in mid-merge is how the merge ends, and is checked for markers alone.
  const isEndOfMerge = params.commit && tree.worktree.work?.isMidOperation;
  const problems = isEndOfMerge ? [] : await problemsOf(tree, [...stated, ...uncompared]);
  const isBlocked =
    hidden.length > 0 ||
    findings.some(({ blocking }) => blocking) ||
    (examined.evidence.failsAlone && !params.commit);
  return {
    ok: proof !== undefined && !isBlocked,
    relay: tree.workspace.relayState,
    findings,
    hidden: countFiles(hidden) || undefined,
    ...examined.evidence,
    problems: [
      ...problems,
      ...problemsOfHidden(params.commit ? hidden : examined.hidden, accepted),
    ],
  };
}
