/** Every overlap between live sessions of a repository, from the reader's side where it has one. */
import { compareKinds } from '../../../shared/overlap-kinds.js';
import {
  gradePair,
  holdingsOf,
  numberClashes,
  type Overlap,
  startedFirst,
} from '../../../shared/overlaps.js';
import { type Holding, isLive } from '../../../shared/roster.js';
import type { OverlapStatus } from '../../../shared/status.js';
import type { Core } from '../../core.js';
import type { Scope } from '../../engine/scopes.js';
import { isMuted } from './own.js';

/** Pairs grow with the square of a file's holders, so past this only the reader's are graded. */
const CROWD = 8;

export interface Viewpoint extends Scope {
  /** Runi's id of the calling session. */
  self: string | undefined;
}

/** Lower is nearer: the caller, its worktree, its machine, its user, anyone else. */
function distance({ workspace, tree, self }: Viewpoint, { entry }: Holding): number {
  if (!workspace.isHere(entry.machine)) {
    return workspace.whereabouts(entry.machine).member === workspace.identity.member ? 3 : 4;
  }
  if (entry.info.session === self) return 0;
  return entry.info.checkout === tree?.id ? 1 : 2;
}

function nearestFirst(view: Viewpoint, a: Holding, b: Holding): number {
  return distance(view, a) - distance(view, b) || (a.entry.key < b.entry.key ? -1 : 1);
}

function describe(core: Core, { tree }: Viewpoint, overlap: Overlap): OverlapStatus {
  const { mine, theirs, grade } = overlap;
  const { path } = mine.file;
  return {
    path,
    kind: grade.kind,
    sessions: [mine.entry.info.id, theirs.entry.info.id],
    otherPath: theirs.file.path === path ? undefined : theirs.file.path,
    reason: grade.reason,
    first: (startedFirst(overlap) ? mine : theirs).entry.info.id,
    lines: grade.lines?.[0],
    ranges: grade.ranges,
    lineCount: grade.ranges && mine.file.change?.lineCount,
    generated: tree?.worktree.work?.files.get(path)?.generated || undefined,
    muted: (tree && isMuted(core.preferences.mutes(tree.root), overlap)) || undefined,
  };
}

function overlapsOnPath(core: Core, view: Viewpoint, path: string): OverlapStatus[] {
  const { roster } = view.workspace;
  const holdings = holdingsOf(roster, view.repository.id, path)
    .filter(({ entry }) => isLive(entry))
    .sort((a, b) => nearestFirst(view, a, b));
  const isCrowded = holdings.length > CROWD;
  const readers = isCrowded
    ? holdings.slice(0, CROWD).filter((holding) => distance(view, holding) <= 2)
    : holdings;
  const pairs = readers.flatMap((mine, index) =>
    holdings.slice(index + 1).flatMap((theirs): Overlap[] => {
      const grade = gradePair(mine, theirs, core.grader.lines);
      return grade ? [{ mine, theirs, grade }] : [];
    }),
  );
  const clashes = readers
    .flatMap((mine) => numberClashes(roster, mine))
    .filter(({ mine, theirs }) => isLive(theirs.entry) && nearestFirst(view, mine, theirs) < 0);
  const described = [...pairs, ...clashes].map((overlap) => describe(core, view, overlap));
  if (!isCrowded) return described;
  const sessions = holdings.map(({ entry }) => entry.info.id);
  return [...described, { path, kind: 'same-file', sessions }];
}

export function overlapsIn(core: Core, view: Viewpoint, paths: string[]): OverlapStatus[] {
  return paths
    .flatMap((path) => overlapsOnPath(core, view, path))
    .sort(
      (a, b) => compareKinds(a.kind, b.kind) || (a.path < b.path ? -1 : Number(a.path > b.path)),
    );
}
