/** The one presenter: what a reader is told of a finding. Surfaces only lay it out. */

import { adviceFor, type Situation } from '../../../shared/advice.js';
import { compareFindings, type Finding, isLoss, type Side } from '../../../shared/finding.js';
import { PUSHED } from '../../../shared/gaps.js';
import type { Mutes } from '../../../shared/local-api.js';
import { isLockfile } from '../../../shared/lockfiles.js';
import { startedFirst } from '../../../shared/overlaps.js';
import { covers } from '../../../shared/patterns/covers.js';
import { type Holding, isLive } from '../../../shared/roster.js';
import type { FindingStatus } from '../../../shared/status.js';
import { isoTime } from '../../../shared/timing.js';
import type { Door } from '../../privacy/reader-door.js';
import type { View } from '../model.js';
import type { Tree } from '../tree.js';
import { type Accepted, asJudged, isAccepted } from './accepted.js';
import { enclosingFunction, explainBreak } from './names.js';
import { failsIn, isUpToDate, mayBorrow } from './sides.js';
import { onlyAdds } from './weigh.js';

/** For a moved directory, the moved file: a rule for a directory is matched by what is in it. */
function newPathIn({ sides, actor }: Finding): string | undefined {
  return actor === undefined ? undefined : sides[actor].file.change?.renamedTo?.path;
}

/** All that a door has to be opened for. */
export function pathsOf(finding: Finding): (string | undefined)[] {
  const { sides, renamedTo } = finding;
  return [sides[0].path, sides[1].path, renamedTo || undefined, newPathIn(finding)];
}

export interface Reader {
  tree: Tree;
  door: Door;
  accepted: Accepted;
  mutes: Mutes;
}

type Choices = Pick<View, 'acceptedAt' | 'mutesAt'>;

export function readerIn(view: Choices, tree: Tree, door: Door): Reader {
  return { tree, door, accepted: view.acceptedAt(tree.root), mutes: view.mutesAt(tree.root) };
}

/** Which holders of each side are meant. Without one, any of that side's live sessions. */
export interface Between {
  mine?: Holding | undefined;
  theirs?: Holding | undefined;
  /** The other side's change is shown beside the advice. */
  hasSeenIt?: boolean;
  /** The advice is for a person, and not for an agent. */
  isPerson?: boolean;
}

export interface Presented extends FindingStatus {
  advice: string;
}

/** Finished work cannot give way, so only a live session can be second. */
export function isReaderFirst({ sides: [own, other] }: Finding, between: Between): boolean {
  const { mine, theirs = liveHoldings(other)[0] } = between;
  if (!theirs || !isLive(theirs.entry)) return false;
  return (mine ? [mine] : liveHoldings(own)).some((holding) => startedFirst(holding, theirs));
}

/** Whether the second side is the first's upstream, or has pushed its change there. */
export function isUpstream({ sides: [own, other] }: Finding): boolean {
  if (own.upstream === undefined) return false;
  return (
    other.work === own.upstream ||
    (other.isPushed === true && other.branch === own.branch && other.work !== own.work)
  );
}

/** The reader's side is the first. Undefined where either file may not be named. */
export function present(
  finding: Finding,
  reader: Reader,
  between?: Between,
): Presented | undefined {
  const facts = factsOf(finding, reader);
  if (!facts) return undefined;
  const [own, other] = finding.sides;
  const { theirs = other.holdings[0], hasSeenIt, isPerson } = between ?? {};
  const readerFirst = isReaderFirst(finding, between ?? {});
  const work = nameInReach(finding, reader.tree, theirs);
  const hasOther =
    failsIn(finding, own.work) || isUpToDate(reader.tree.worktree.work?.baseCommit, other);
  const standing = {
    against: other.source,
    upstream: isUpstream(finding),
    isUpToDate: own.checkout === reader.tree.id && hasOther,
    isMidOperation: own.checkout === reader.tree.id && reader.tree.worktree.work?.isMidOperation,
    hasSeenIt,
    isPerson,
    hasLog: finding.output !== undefined,
    isAgainstOwn: other.member === own.member,
    mayBorrow: mayBorrow(own),
    work,
  };
  return {
    ...facts,
    advice: adviceFor(facts.kind, { ...facts, ...standing, readerFirst }),
    muted:
      isMuted(reader.mutes, facts.path, { holding: theirs, branch: other.branch }) || undefined,
    accepted: isAccepted(reader.accepted, asJudged(finding)) || undefined,
  };
}

/** What a command calls the other side, if this machine can have its work and the name needs no quotes. */
export function nameInReach(
  finding: Finding,
  { workspace }: Tree,
  theirs: Holding | undefined,
): string | undefined {
  const {
    sides: [own, other],
    reason,
  } = finding;
  const { machine, info } = theirs?.entry ?? {};
  const isShared = info?.sharing.diffs && reason !== 'trial';
  if (machine && !workspace.isHere(machine) && !isShared && !other.isPushed) return undefined;
  const holder = theirs && isLive(theirs.entry) ? info?.id : other.branch;
  const name = isUpstream(finding) ? own.upstream?.slice(PUSHED.length) : holder;
  return name && /^\w[\w./-]*$/.test(name) ? name : undefined;
}

function factsOf(finding: Finding, { door, tree }: Reader): FindingStatus | undefined {
  const { id, kind, reason, actor, ranges, sides } = finding;
  const [path, theirPath] = sides.map(({ file, path }) => !file.hidden && door.show(path));
  if (!path || !theirPath) return undefined;
  const [broken, ...more] = finding.broken ?? [];
  const isGenerated = tree.worktree.work?.files.get(path)?.generated || isLockfile(path);
  return {
    id,
    path,
    otherPath: theirPath === path && !broken ? undefined : theirPath,
    kind,
    reason,
    situation: situationOf(finding, tree),
    actor,
    renamedTo: door.show(newPathIn(finding)) && door.show(finding.renamedTo),
    ...(broken && explainBreak(finding, broken)),
    ...(broken?.verb === 'imports module' && { successor: door.show(newPathIn(finding)) }),
    verb: broken?.verb,
    more: more.length || undefined,
    function: kind === 'conflict' ? enclosingFunction(sides[0]) : undefined,
    lines: sides[0].lines,
    otherLines: sides[1].lines,
    ranges,
    maybeSame: finding.maybeSame,
    routine: finding.routine,
    bot: finding.bot,
    besideBreak: finding.besideBreak,
    commit: finding.commit,
    command: finding.command,
    asOf: finding.asOf === undefined ? undefined : isoTime(finding.asOf),
    lineCount: ranges && sides[0].file.change?.lineCount,
    generated: (isGenerated && !isLoss(finding) && reason !== 'duplicate-key') || undefined,
  };
}

/** The other side of a finding, as far as it can be muted. */
type Other = { holding?: Holding | undefined; branch?: string | null };

export function isMuted(
  { sessions, patterns, branches }: Mutes,
  path: string,
  { holding, branch }: Other = {},
): boolean {
  if (holding && sessions.includes(holding.entry.info.session)) return true;
  if (branch && branches?.includes(branch)) return true;
  return patterns.some((pattern) => covers(pattern, path));
}

export function liveHoldings({ holdings }: Side): Holding[] {
  return holdings.filter(({ entry }) => isLive(entry));
}

type Ranked = Pick<FindingStatus, 'kind' | 'path' | 'routine' | 'bot'>;

export function worstFirst(a: Ranked, b: Ranked): number {
  return compareFindings(a, b) || (a.path < b.path ? -1 : Number(a.path > b.path));
}

/** Tells the conflicts that have a known way out from the rest. */
function situationOf(
  { kind, reason, sides, isIndirect }: Finding,
  { workspace }: Tree,
): Situation | undefined {
  const [own, theirs] = sides;
  if (isIndirect) return 'indirect';
  if (kind !== 'conflict' && kind !== 'same-file') return undefined;
  if (own.file.change?.reformat) return 'own-reformat';
  if (theirs.file.change?.reformat) return 'their-reformat';
  if (kind !== 'conflict' || reason !== undefined) return undefined;
  if (sides.every(({ file, lines = [] }) => lines.length > 0 && onlyAdds(file, lines)))
    return 'both-add';
  // Of two pushed branches neither is first.
  if (theirs.isPushed) return own.isPushed ? undefined : 'pushed';
  const isHere = theirs.holdings.some(({ entry }) => workspace.isHere(entry.machine));
  return isHere && !theirs.checkout && !theirs.isOnTarget ? 'left-branch' : undefined;
}
