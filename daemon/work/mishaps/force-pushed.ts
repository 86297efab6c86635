/** A force-push that takes somebody else's commit off a shared branch, as its remote-tracking reflog shows. */

import { uniqueBy } from '../../../shared/collections.js';
import type { SharedDetails } from '../../../shared/presence.js';
import { shortId } from '../../../shared/text.js';
import { TIMING } from '../../../shared/timing.js';
import { mergeBases } from '../../git/base.js';
import { readCommits, readSigned, type Signed } from '../../git/commits.js';
import { isPush, type ReflogEntry, wasMadeOn } from '../../git/reflog.js';
import type { ObjectStore } from '../../git/store.js';
import { IntegrationChanges } from '../integration-changes.js';
import type { Readers } from '../readers.js';
import { readAllChanges } from '../tree-diff.js';
import { commandIn, type Mishap, MOST_EVENTS } from './mishap.js';

export interface Forced {
  /** The oldest commit that the branch has lost, by the first file that it changes. */
  lost?: Mishap;
  /** For the pusher, who may never have fetched it: a commit of this clone's, and what replaced it. */
  dropped?: SharedDetails['dropped'];
  /** What this clone has pushed lately, without the pushes of which it knows what they dropped. */
  pushed: string[];
}

interface Shared {
  /** The branch's own reflog, and that of the remote's copy. */
  own: ReflogEntry[];
  remote: ReflogEntry[];
  branch: string | null;
  head: string;
  /** Of the integration branch. */
  tip: string;
}

const MOST_ARRIVALS = 50;

/** Where others have brought the remote's branch. What only one's own pushes put there is of a branch below it. */
function arrivalsOn({ own, remote, branch }: Shared): string[] {
  const created = own.at(-1);
  const isCopy = created?.action === 'clone' || created?.detail.endsWith(`/${branch}`);
  const fetched = remote.filter((entry) => !isPush(entry)).slice(0, MOST_ARRIVALS);
  return [...fetched, ...(created && isCopy ? [created] : [])].map(({ commit }) => commit);
}

/** What one update dropped that is news: by a push, the commits of others, and by a fetch, one's own. */
async function droppedBy(
  store: ObjectStore,
  update: ReflogEntry,
  old: string,
  shared: Shared,
): Promise<Signed[]> {
  const gone = await readSigned(store, [old, `^${update.commit}`]);
  const isMine = ({ id, author }: Signed): boolean =>
    author === update.by || wasMadeOn(shared.own, id);
  if (isPush(update)) {
    const others = gone.filter((commit) => !isMine(commit));
    const selection = [...arrivalsOn(shared), `^${update.commit}`];
    const arrived = others.length > 0 ? await readSigned(store, selection) : [];
    const marks = new Set(arrived.map(({ mark }) => mark));
    return others.filter(({ mark }) => marks.has(mark));
  }
  const [newest] = gone.some(isMine) ? await readSigned(store, [update.commit, `^${old}`]) : [];
  const isOwnRewrite = newest?.author === update.by && newest.committer === update.by;
  return isOwnRewrite ? [] : gone.filter(isMine);
}

/**
 * Brings the branch onto what the remote has now. A merge would also put back what the force-push was
 * meant to remove or amend. Undefined where that is mixed with commits that have to stay.
 */
async function catchUp(
  store: ObjectStore,
  { head, current, earlier }: { head: string; current: string; earlier: string[] },
  lost: Signed[],
): Promise<string | undefined> {
  const [commits, replaced, added] = await Promise.all([
    readCommits(store, ['--topo-order', head, `^${current}`]),
    readSigned(store, [...earlier, `^${current}`]),
    readSigned(store, [current, `^${head}`]),
  ]);
  const pushers = [added[0]?.author, added[0]?.committer];
  // A third person's commit that has no successor there is lost too, and stays.
  const wasMeantToGo = ({ mark, author }: Signed): boolean =>
    !lost.some((one) => one.mark === mark) &&
    (pushers.includes(author) || added.some((one) => one.mark === mark));
  const stale = new Set(replaced.filter(wasMeantToGo).map(({ id }) => id));
  const place = commits.findIndex(({ id }) => stale.has(id));
  const newest = commits[place];
  if (!newest) return `git merge --no-edit ${shortId(current)}`;
  const isAtBottom = commits.slice(place).every(({ id }) => stale.has(id));
  if (!isAtBottom || commits.some(({ parents }) => parents.length > 1)) return undefined;
  return `git rebase --no-autostash --onto ${shortId(current)} ${shortId(newest.id)}`;
}

/** Whether `current` has what each of `commits` changed, as after a squash of the branch. */
async function areSquashedInto(
  readers: Readers,
  current: string,
  commits: Signed[],
): Promise<boolean> {
  for (const { id } of commits) {
    const [parent] = (await readCommits(readers.store, [`${id}^!`]))[0]?.parents ?? [];
    if (parent === undefined) return false;
    const range = { commit: parent, tree: parent, tip: current };
    const since = new IntegrationChanges(readers, '', range);
    if (!(await since.haveAll(await readAllChanges(readers, parent, id), false))) return false;
  }
  return true;
}

export async function readForced(readers: Readers, shared: Shared, now: number): Promise<Forced> {
  const { store, cache, checkout } = readers;
  const { remote, head, tip } = shared;
  const recent = remote.filter(({ time }) => now - time < TIMING.pushedKept);
  const updates = recent
    .flatMap((update, index) => {
      const old = remote[index + 1]?.commit;
      // A push from here is logged alike whether or not it was forced.
      const mayBeForced = isPush(update) || update.detail === 'forced-update';
      return old && mayBeForced ? [{ update, old }] : [];
    })
    .slice(0, MOST_EVENTS);
  const read = updates.map(async ({ update, old }) => {
    const commits = await cache.load(`forced ${update.position}`, () =>
      droppedBy(store, update, old, shared),
    );
    return commits.map((commit) => ({ ...commit, update }));
  });
  const dropped = uniqueBy((await Promise.all(read)).flat(), ({ mark }) => mark);
  const blind = recent.filter(
    (one) => isPush(one) && !dropped.some(({ update }) => update === one),
  );
  const pushed = blind.map(({ commit }) => commit);
  const current = remote[0]?.commit;
  if (dropped.length === 0 || current === undefined) return { pushed };

  const marksIn = async (...commits: string[]): Promise<Set<string>> =>
    new Set((await readSigned(store, [...commits, `^${tip}`])).map(({ mark }) => mark));
  const [unlanded, onRemote, here, bases] = await Promise.all([
    marksIn(...dropped.map(({ id }) => id)),
    marksIn(current),
    marksIn(head),
    mergeBases(store, head, current),
  ]);
  // The next plain push then puts it back.
  const isAhead = bases.includes(current);
  const lost = dropped
    .filter(({ mark }) => unlanded.has(mark) && !onRemote.has(mark) && !(isAhead && here.has(mark)))
    .reverse();
  const [first] = lost;
  const [path] = first
    ? ((await readCommits(store, [`${first.id}^!`]))[0]?.changes.keys() ?? [])
    : [];
  if (!first || path === undefined || (await areSquashedInto(readers, current, lost)))
    return { pushed };

  const absent = lost.filter(({ mark }) => !here.has(mark)).map(({ id }) => shortId(id));
  const earlier = updates.map(({ old }) => old);
  const steps = [
    ...(isAhead ? [] : [await catchUp(store, { head, current, earlier }, lost)]),
    // One at a time: where git refuses several, it leaves them in progress.
    ...absent.map((commit) => `git cherry-pick ${commit}`),
  ];
  const command = steps.includes(undefined)
    ? undefined
    : commandIn(checkout.root, steps.join(' && '));
  return {
    pushed,
    lost: forcedOff(path, shortId(first.id), command),
    dropped: isPush(first.update)
      ? undefined
      : { commit: shortId(first.id), by: shortId(first.update.commit) },
  };
}

export function forcedOff(path: string, commit: string, command?: string): Mishap {
  return { path, grade: { kind: 'misplaced', reason: 'force-pushed', commit, command } };
}
