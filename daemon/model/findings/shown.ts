/** What any reader is told of a finding, through the door of the reader's worktree. */

import type { Finding, Side } from '../../../shared/finding.js';
import type { Mutes } from '../../../shared/local-api.js';
import { compareKinds } from '../../../shared/overlap-kinds.js';
import { covers } from '../../../shared/patterns/covers.js';
import { type Holding, isLive } from '../../../shared/roster.js';
import type { FindingStatus } from '../../../shared/status.js';
import { isLockfile } from '../../changes/paths.js';
import type { Door } from '../../privacy/reader-door.js';
import type { Tree } from '../tree.js';
import { enclosingFunction, symbolOf } from './names.js';
import { situationOf } from './situation.js';

/** For a moved directory, the moved file: a rule for a directory is matched by what is in it. */
function newPathIn({ sides, actor }: Finding): string | undefined {
  return actor === undefined ? undefined : sides[actor].file.change?.renamedTo?.path;
}

/** All that a door has to be opened for. */
export function pathsOf(finding: Finding): (string | undefined)[] {
  return [
    finding.sides[0].path,
    finding.sides[1].path,
    finding.renamedTo || undefined,
    newPathIn(finding),
  ];
}

/** Undefined where either file may not be named. */
export function showFinding(finding: Finding, door: Door, tree: Tree): FindingStatus | undefined {
  const { id, kind, reason, actor, ranges, sides } = finding;
  const [path, theirPath] = sides.map((side) => door.show(side.path));
  if (!path || !theirPath) return undefined;
  const [broken, ...more] = finding.broken ?? [];
  return {
    id,
    path,
    otherPath: theirPath === path && !broken ? undefined : theirPath,
    kind,
    reason,
    situation: situationOf(finding),
    actor,
    renamedTo: door.show(newPathIn(finding)) && door.show(finding.renamedTo),
    symbol: broken && symbolOf(finding, broken),
    verb: broken?.verb,
    more: more.length || undefined,
    function: kind === 'conflict' ? enclosingFunction(sides[0]) : undefined,
    lines: sides[0].lines,
    otherLines: sides[1].lines,
    ranges,
    lineCount: ranges && sides[0].file.change?.lineCount,
    generated: tree.worktree.work?.files.get(path)?.generated || isLockfile(path) || undefined,
  };
}

export function isMuted(
  mutes: Mutes,
  path: string,
  theirs: Pick<Holding, 'entry'> | undefined,
): boolean {
  const session = theirs?.entry.info.session;
  return (
    mutes.sessions.some((muted) => muted === session) ||
    mutes.patterns.some((pattern) => covers(pattern, path))
  );
}

export function liveHoldings({ holdings }: Side): Holding[] {
  return holdings.filter(({ entry }) => isLive(entry));
}

export function worstFirst(
  a: Pick<FindingStatus, 'kind' | 'path'>,
  b: Pick<FindingStatus, 'kind' | 'path'>,
): number {
  return compareKinds(a.kind, b.kind) || (a.path < b.path ? -1 : Number(a.path > b.path));
}
