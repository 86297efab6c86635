/** Whether the lines that a step dropped are still gone, by the branch's later commits and by its work as it is now. */

import { quote } from 'shlex';
import { type Edit, editsOf, touching, without } from '../../../shared/lines/hunks.js';
import { shortHash } from '../../../shared/node/ids.js';
import type { Change } from '../../../shared/presence.js';
import { shortId } from '../../../shared/text.js';
import { mergeBases } from '../../git/base.js';
import type { BlobPair } from '../../git/blob-diff.js';
import { diffTrees, readCommits } from '../../git/commits.js';
import type { ReflogEntry } from '../../git/reflog.js';
import type { Readers } from '../readers.js';
import type { BranchWork } from '../work.js';
import { type Drop, editsBetween } from './drops.js';
import { commandIn, type Mishap } from './mishap.js';

const MOST_LATER_COMMITS = 100;

function isAlike(a: Edit, b: Edit): boolean {
  return a.hash === b.hash && a.end - a.start === b.end - b.start;
}

/** Whether `edit` has `part` in it, as when the next line is changed too. Both are against one file. */
function includes(edit: Edit, part: Edit): boolean {
  if (part.start < part.end) return edit.start < part.end && part.start < edit.end;
  const growth = edit.added - (edit.end - edit.start);
  return edit.start <= part.start && part.start <= edit.end && growth >= part.added;
}

/** Those of the drop's edits that a version of its file makes, given as `edits` against the drop's own. */
function madeBy(edits: Edit[], drop: Drop): Edit[] {
  if (!drop.suspectedOf)
    return drop.edits.filter((one) => edits.some((edit) => includes(edit, one)));
  const others = without(drop.edits, edits);
  // A stash's file, taken whole, has none of the change, and lines of its own where it was in conflict.
  const wasConflict = others.length > 0 && touching(others, edits).length === others.length;
  return drop.suspectedOf === 'reset' || wasConflict ? without(drop.edits, others) : [];
}

/** What is left of `drop` after the file's next version. Whoever takes out a line that was back means to. */
function afterVersion(drop: Drop, edits: Edit[]): Drop {
  const made = madeBy(edits, drop);
  return { ...drop, suspectedOf: undefined, edits: drop.own ? without(drop.edits, made) : made };
}

/** `drops` as they stand after the commits in `later`, which is the branch's reflog since their step. */
export async function afterCommits(
  { store, cache, blobs }: Readers,
  drops: Drop[],
  later: ReflogEntry[],
): Promise<Drop[]> {
  const made = later.filter(({ action }) => action.startsWith('commit'));
  const ids = made.slice(-MOST_LATER_COMMITS).map(({ commit }) => commit);
  if (drops.length === 0 || ids.length === 0) return drops;
  const commits = await cache.load(`later ${shortHash(ids.join(), 32)}`, () =>
    readCommits(store, ['--no-walk=unsorted', '--first-parent', '-m', ...ids.toReversed()]),
  );
  const read = drops.map(async (drop) => {
    const versions = commits.flatMap(({ changes }) => changes.get(drop.names.settled)?.after ?? []);
    const pairs = versions.map(({ blob }): BlobPair => [drop.blob, blob]);
    return (await editsBetween(blobs, pairs)).reduce(afterVersion, drop);
  });
  return (await Promise.all(read)).filter(({ edits }) => edits.length > 0);
}

/** The branch's own lines may since have been put back, and have landed. */
export async function withoutLanded(
  { store, blobs }: Readers,
  drop: Drop,
  tip: string,
): Promise<Drop> {
  if (!drop.own) return drop;
  // The fork may be on a branch, and then differs from the integration branch with nothing landed.
  const [base = drop.fork] = await mergeBases(store, drop.fork, tip);
  const { before, after } = (await diffTrees(store, base, tip)).get(drop.names.settled) ?? {};
  if (!after) return drop;
  const pairs = [after, before].map((entry): BlobPair => [drop.blob, entry?.blob ?? drop.blob]);
  const [made = [], earlier = []] = await editsBetween(blobs, pairs);
  return afterVersion(drop, without(made, earlier));
}

/** A push would take a teammate's lines off a shared branch until they are back in a commit. */
export async function withLackedByHead(
  { store, blobs }: Readers,
  drop: Drop,
  head: string,
): Promise<Drop> {
  const change = (await diffTrees(store, drop.fork, head)).get(drop.names.settled);
  if (change && !change.after) return drop;
  const [made = []] = await editsBetween(blobs, [[drop.blob, change?.after?.blob ?? drop.blob]]);
  return { ...drop, lackedByHead: afterVersion(drop, made).edits };
}

/** It merges into the file as it is on the disk, and leaves what was in conflict as it was settled. */
function mergeAgain({ names, fork, taken, own }: Drop): string {
  const copy = (commit: string, path: string, to: string): string =>
    `git cat-file --filters ${quote(`${shortId(commit)}:${path}`)} >"$t/${to}"`;
  return [
    't=$(mktemp -d)',
    copy(fork, names.old, 'base'),
    own ? copy(own, names.own, 'theirs') : copy(taken, names.landed, 'theirs'),
    `git merge-file --ours -- ${quote(names.settled)} "$t/base" "$t/theirs"`,
  ].join(' && ');
}

/** The edits of `drop` that one version of its file still shows, placed as in that version where it has them. */
function droppedIn(drop: Drop, change: Change | undefined): Edit[] {
  const { hunks = [], renamedTo, baseBlob } = change ?? {};
  const edits = editsOf(renamedTo?.hunks ?? hunks);
  const isOnSameFile = baseBlob === drop.blob;
  if (drop.own) return drop.edits.filter((own) => !edits.some((edit) => isAlike(own, edit)));
  if (!isOnSameFile && drop.suspectedOf === 'stash') return [];
  if (!isOnSameFile) return edits.filter((edit) => drop.edits.some((one) => isAlike(one, edit)));
  const made = madeBy(edits, drop);
  return edits.filter((edit) => made.some((one) => includes(edit, one)));
}

/** The drops that `work` still has. The index and HEAD count too, since a push would undo what has landed. */
export function stillDropped(root: string, { files }: BranchWork, drops: Drop[]): Mishap[] {
  return drops.flatMap((drop): Mishap[] => {
    const change = files.get(drop.names.landed)?.change;
    const versions = [change, ...(drop.own ? [] : (change?.earlier ?? []))];
    const dropped = versions.map((version) => droppedIn(drop, version));
    const missing = [...dropped, drop.lackedByHead ?? []].find((edits) => edits.length > 0);
    const lines = missing?.map((edit) => edit.lines);
    if (!lines) return [];
    const names = { ...drop.names, settled: change?.renamedTo?.path ?? drop.names.settled };
    // git's merge cannot put back a line that is beside another change.
    const [onDisk = []] = dropped;
    const isMendable =
      onDisk.length > 0 && onDisk.every((edit) => drop.edits.some((one) => isAlike(one, edit)));
    const way = {
      commit: shortId(drop.own ?? drop.taken),
      command: isMendable ? commandIn(root, mergeAgain({ ...drop, names })) : undefined,
    };
    return [
      {
        path: names.settled,
        grade: { kind: 'undoes', reason: 'dropped-in-merge', lines: [lines, []], ...way },
      },
    ];
  });
}
