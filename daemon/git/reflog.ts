/** Tells the commits that were made in a worktree from those that arrived in it. */

import { hash } from 'node:crypto';
import { join } from 'node:path';
import { shortId } from '../../shared/text.js';
import { SECOND } from '../../shared/timing.js';
import { look, stampFiles } from '../platform/stamp.js';
import type { Checkout } from './locate.js';
import { gitFields, gitLines } from './run.js';
import type { ObjectStore } from './store.js';

export interface ReflogEntry {
  commit: string;
  time: number;
  /** Such as `commit (amend)` or `pull --rebase (pick)`. */
  action: string;
  /** For a checkout, the branch or commit that was left. */
  left: string | undefined;
  /** What follows the action, such as `Created from origin/main` or `forced-update`. */
  detail: string;
  /** The name and address of whoever ran the command. */
  by: string;
  /** Finds this entry again after others were added, or old ones expired. */
  position: string;
}

/** `git log` obeys settings that are meant for a reader, and one of them runs gpg. */
const PLAIN = ['--no-patch', '--no-show-signature', '--no-notes', '--no-color', '--no-decorate'];
const REFLOG = ['log', '--walk-reflogs', ...PLAIN];

const MAIN_HEAD = 'main-worktree/HEAD';
const MAX_ENTRIES = 1_000;
const AUTHORING = /^(commit|revert)\b|\(continue\)$/;

export const COMBINING = /^(commit \(merge\)|merge|pull|rebase)/;
const MAX_TAKEN_IN = 5;

const MAKING = /^(commit|revert|cherry-pick)\b|\(finish\)$/;

/** Newest first. */
export function readReflog({ checkout, cache }: ObjectStore, ref = 'HEAD'): Promise<ReflogEntry[]> {
  const options = ['--date=unix', '--format=%H %gd %gs%x00%gn %ge'];
  const args = [...REFLOG, ...options, `--max-count=${MAX_ENTRIES}`, '--ignore-missing', ref, '--'];
  const read = async (): Promise<ReflogEntry[]> =>
    logFiles(checkout, ref).some((file) => look(file))
      ? parseReflog(await gitLines(checkout, args))
      : [];
  return cache.load(`reflog ${reflogId(checkout, ref)}`, read);
}

export function isPush({ action }: ReflogEntry): boolean {
  return action === 'update by push';
}

/** Whether `ref` has been at `commit`. Unlike `git log`, this also knows where it was before its first entry. */
export async function onceHad(checkout: Checkout, ref: string, commit: string): Promise<boolean> {
  const args = ['merge-base', '--fork-point', ref, commit];
  return (await gitLines(checkout, args, { answers: [1] })).includes(commit);
}

/** Whether somebody wrote `commit` here, on the branch whose reflog this is. */
export function wasMadeOn(reflog: ReflogEntry[], commit: string): boolean {
  return reflog.some((entry) => entry.commit === commit && MAKING.test(entry.action));
}

/**
 * The commits that were made on a branch, newest first, and that `head` does not have. A rebase that
 * has left none had found them all landed, so nothing replaces those.
 */
export async function replacedOn(
  store: ObjectStore,
  branch: string,
  head: string,
): Promise<string[]> {
  const reflog = await readReflog(store, `refs/heads/${branch}`);
  const emptied = reflog.findIndex(({ commit, detail }) => detail.endsWith(` onto ${commit}`));
  const made = reflog
    .slice(0, emptied < 0 ? undefined : emptied)
    .filter(({ action }) => MAKING.test(action))
    .map(({ commit }) => commit);
  if (made.every((commit) => commit === head)) return [];
  const input = [...made, `^${head}`, ''].join('\n');
  const args = ['rev-list', '--ignore-missing', '--stdin'];
  const gone = new Set(await gitLines(store.checkout, args, { input }));
  return made.filter((commit) => gone.has(commit));
}

/** Where a branch, or else HEAD, was before its last few merges, pulls and rebases. */
export async function beforeTakingIn(
  store: ObjectStore,
  branch?: string | null,
): Promise<string | undefined> {
  const reflog = await readReflog(store, branch ? `refs/heads/${branch}` : 'HEAD');
  const before = reflog.filter((_, place) => COMBINING.test(reflog[place - 1]?.action ?? ''));
  return before.slice(0, MAX_TAKEN_IN).at(-1)?.commit;
}

/** The local branch that was once called `name`. */
export async function renamedFrom(checkout: Checkout, name: string): Promise<string | undefined> {
  const search = ['--fixed-strings', `--grep-reflog=renamed refs/heads/${name} to `, '--branches'];
  const [entry] = await gitLines(checkout, [...REFLOG, '--format=%gD', ...search, '--']);
  return entry?.replace(/^refs\/heads\/|@\{\d+\}$/g, '');
}

/** What a branch was started from, as it was typed or checked out then. */
export async function startOf(store: ObjectStore, branch: string): Promise<string | undefined> {
  const reflog = await readReflog(store, `refs/heads/${branch}`);
  const created = reflog.at(-1);
  const oldNames = reflog.flatMap(
    ({ detail }) => /^renamed refs\/heads\/(\S+)/.exec(detail)?.[1] ?? [],
  );
  const start = /^Created from (\S+)$/.exec(created?.detail ?? '')?.[1];
  if (start !== 'HEAD') return start;
  const switched = (await readReflog(store)).findLast(({ detail }) =>
    detail.endsWith(` to ${oldNames.at(-1) ?? branch}`),
  );
  if (switched || !created) return switched?.left;
  // `git worktree add -b` starts from the worktree in which it is run, which is mostly the main one.
  const before = (await readReflog(store, MAIN_HEAD)).filter(({ time }) => time <= created.time);
  const place = before.findIndex(({ commit }) => commit === created.commit);
  const latest = place < 0 ? undefined : before.slice(place).find(({ left }) => left);
  return latest?.detail.split(' ').at(-1);
}

/** A branch's `reflog` and, if it began at one of `commits`, that of the branch which had led there. */
export async function withEarlierBranch(
  store: ObjectStore,
  branch: string,
  reflog: ReflogEntry[],
  commits: string[],
): Promise<ReflogEntry[]> {
  const first = reflog.at(-1)?.commit ?? '';
  const start = commits.includes(shortId(first)) && (await startOf(store, branch));
  const earlier = start ? await readReflog(store, `refs/heads/${start}`) : [];
  const place = earlier.findIndex(({ commit }) => commit === first);
  return place < 0 ? reflog : [...reflog.slice(0, -1), ...earlier.slice(place)];
}

export function parseReflog(lines: string[]): ReflogEntry[] {
  const records = lines.map((line) => line.split('\0'));
  return records.flatMap(([line = '', by = ''], index) => {
    const [, commit, time, action = '', detail = ''] =
      /^(\w+) \S+@\{(\d+)\} ?([^:]*)(?:: (.*))?/.exec(line) ?? [];
    if (!commit) return [];
    // One line can repeat within a second, so the one before it is part of its position.
    const position = hash('sha1', `${line}\n${records[index + 1]?.[0]}`, 'base64');
    const left = /\} checkout: moving from (\S+) to /.exec(line)?.[1];
    return [{ commit, time: Number(time) * SECOND, action, detail, by, left, position }];
  });
}

/** Each line of `input` is a commit, with the one to compare it with if that is not its parent. */
async function pathsChanged(
  store: ObjectStore,
  input: string,
  ...flags: string[]
): Promise<Set<string>> {
  const names = ['-r', '-z', '--root', '--name-only', '--no-renames', '--no-commit-id', ...flags];
  return new Set(await gitFields(store, ['diff-tree', '--stdin', ...names], { input }));
}

/** The paths that the first `count` entries changed by making a commit. */
export async function authoredPaths(
  store: ObjectStore,
  reflog: ReflogEntry[],
  count: number,
): Promise<Set<string>> {
  const comparisons = reflog.slice(0, count).flatMap(({ commit, action }, index) => {
    if (!AUTHORING.test(action)) return [];
    const replaced = action === 'commit (amend)' ? reflog[index + 1]?.commit : undefined;
    return [replaced ? `${commit} ${replaced}\n` : `${commit}\n`];
  });
  if (comparisons.length === 0) return new Set();
  // For a merge, `-c` leaves the files that differ from every parent.
  return pathsChanged(store, comparisons.join(''), '-c');
}

/** The branches that got a commit and were then left, within the first `count` entries. */
export function branchesWorkedOn(reflog: ReflogEntry[], count: number): string[] {
  const branches = new Set<string>();
  let leftNext: string | undefined;
  for (const { action, left } of reflog.slice(0, count)) {
    leftNext = left ?? leftNext;
    if (leftNext && AUTHORING.test(action)) branches.add(leftNext);
  }
  return [...branches];
}

/** Whether a branch has only ever followed a remote's of its name, as one does that was checked out to be read. */
export function wasOnlyFetched(reflog: ReflogEntry[], branch: string): boolean {
  const isFollowing = ({ action, detail }: ReflogEntry): boolean =>
    /^(clone|fetch)/.test(action) ||
    (action.startsWith('pull') && detail === 'Fast-forward') ||
    (['branch', 'reset'].includes(action) && detail.endsWith(`/${branch}`));
  return reflog.length > 0 && reflog.every(isFollowing);
}

/** Where the reflog of `ref` is, in each of git's formats. */
function logFiles({ commonDir, gitDir }: Checkout, ref: string): string[] {
  const folder = ref === 'HEAD' ? gitDir : commonDir;
  return [
    join(folder, 'logs', ref === MAIN_HEAD ? 'HEAD' : ref),
    join(folder, 'reftable/tables.list'),
  ];
}

/** Another one whenever the reflog of `ref` has a new entry. */
export function reflogId(checkout: Checkout, ref: string): string {
  const files = logFiles(checkout, ref);
  return `${files[0]} ${stampFiles(files)}`;
}

export interface Stash {
  commit: string;
  /** The end of the second in which it was made. */
  madeBy: number;
  paths: ReadonlySet<string>;
}

export const STASH = 'refs/stash';
const MAX_STASHES = 10;

interface StashEntry extends Omit<Stash, 'paths'> {
  head: string | undefined;
  /** The commit that has its untracked files. */
  untracked: string | undefined;
}

/** The newest, from any worktree of the clone. */
export async function listStashes(checkout: Checkout): Promise<StashEntry[]> {
  if (!logFiles(checkout, STASH).some((file) => look(file))) return [];
  const options = ['--format=%ct %H %P', `--max-count=${MAX_STASHES}`];
  const lines = await gitLines(checkout, [...REFLOG, ...options, '--ignore-missing', STASH, '--']);
  return lines.map((line) => {
    const [seconds, commit = '', head, , untracked] = line.split(' ');
    return { commit, head, untracked, madeBy: (Number(seconds) + 1) * SECOND };
  });
}

/** Those that were made from `since` on. */
export async function readStashes(store: ObjectStore, since: number): Promise<Stash[]> {
  const stashes: Stash[] = [];
  for (const { commit, head, untracked, madeBy } of await listStashes(store.checkout)) {
    if (madeBy < since) continue;
    const input = `${commit} ${head}\n${untracked ? `${untracked}\n` : ''}`;
    stashes.push({ commit, madeBy, paths: await pathsChanged(store, input) });
  }
  return stashes;
}
