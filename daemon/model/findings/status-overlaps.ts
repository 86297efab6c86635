/** Every overlap between live sessions of a repository, from the reader's side where it has one. */

import { compareKinds } from '../../../shared/overlap-kinds.js';
import {
  gradePair,
  holdingsOf,
  numberClashes,
  type Overlap,
  startedFirst,
} from '../../../shared/overlaps.js';
import type { ShownPath } from '../../../shared/paths.js';
import { type Holding, isLive } from '../../../shared/roster.js';
import type { OverlapStatus } from '../../../shared/status.js';
import type { Door } from '../../privacy/reader-door.js';
import type { View } from '../model.js';
import type { Scope } from '../tree.js';
import { isMuted } from './own.js';

/** Pairs grow with the square of a file's holders, so past this only the reader's are graded. */
const CROWD = 8;

export interface Viewpoint extends Scope, Pick<View, 'lines' | 'mutesAt'> {
  door: Door;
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

function describe(view: Viewpoint, path: ShownPath, overlap: Overlap): OverlapStatus[] {
  const { tree, door, mutesAt } = view;
  const { mine, theirs, grade } = overlap;
  const theirPath = door.show(theirs.file.path);
  if (!theirPath) return [];
  const status: OverlapStatus = {
    path,
    kind: grade.kind,
    sessions: [mine.entry.info.id, theirs.entry.info.id],
    otherPath: theirPath === path ? undefined : theirPath,
    reason: grade.reason,
    first: (startedFirst(overlap) ? mine : theirs).entry.info.id,
    lines: grade.lines?.[0],
    ranges: grade.ranges,
    lineCount: grade.ranges && mine.file.change?.lineCount,
    generated: tree?.worktree.work?.files.get(path)?.generated || undefined,
    muted: (tree && isMuted(mutesAt(tree.root), overlap)) || undefined,
  };
  return [status];
}

function overlapsOnPath(view: Viewpoint, path: ShownPath): OverlapStatus[] {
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
      const grade = gradePair(mine, theirs, view.lines);
      return grade ? [{ mine, theirs, grade }] : [];
    }),
  );
  const clashes = readers
    .flatMap((mine) => numberClashes(roster, mine))
    .filter(({ mine, theirs }) => isLive(theirs.entry) && nearestFirst(view, mine, theirs) < 0);
  const described = [...pairs, ...clashes].flatMap((overlap) => describe(view, path, overlap));
  if (!isCrowded) return described;
  const sessions = holdings.map(({ entry }) => entry.info.id);
  return [...described, { path, kind: 'same-file', sessions }];
}

export function overlapsIn(view: Viewpoint, paths: ShownPath[]): OverlapStatus[] {
  return paths
    .flatMap((path) => overlapsOnPath(view, path))
    .sort(
      (a, b) => compareKinds(a.kind, b.kind) || (a.path < b.path ? -1 : Number(a.path > b.path)),
    );
}
