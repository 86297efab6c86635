/** The part of a briefing that may have to wait for git. Nothing here waits for the network. */
import { groupBy } from '../../shared/collections.js';
import type { Core } from '../core.js';
import type { Tree } from '../engine/trees.js';
import type { ClearedReason } from '../model/notices/items.js';
import { type Cleared, findNews, type News } from '../model/notices/news.js';
import type { Pending, Session, Told } from '../model/sessions/session.js';
import { within } from '../platform/waiting.js';

/** In milliseconds. Together they stay inside the hook's deadline. */
const SCAN_WAIT = 130;
const GRADE_WAIT = 40;

/** A change that was merged on a server lands without its author's daemon seeing it. */
const MAY_HAVE_LANDED: ClearedReason[] = [
  'landed',
  'set-aside',
  'left-unmerged',
  'ended-unmerged',
  'ended',
  'let-go',
];

export interface Gathered extends News {
  /** The keys of all that has cleared, including what may no longer be named. */
  clearedKeys: string[];
}

export function treesOf(core: Core, session: Session): Tree[] {
  return session.places.flatMap(({ root }) => core.trees.get(root) ?? []);
}

/** Lets an edit that was made a moment ago, here or in a sibling worktree, count. */
async function catchUp(core: Core, session: Session): Promise<void> {
  const repositories = new Set(treesOf(core, session).map(({ repository }) => repository.id));
  const scans = core.trees.all
    .filter(({ repository }) => repositories.has(repository.id))
    .flatMap(({ worktree }) => worktree.settling() ?? []);
  if (scans.length > 0) await within(SCAN_WAIT, Promise.all(scans));
  core.publisher.flush();
  const grading = core.grader.settling();
  if (grading) await within(GRADE_WAIT, grading);
}

/** Those of `items` whose path, where they have one, the worktree's rules do not hide. */
async function visible<Item extends { tree: Tree }>(
  items: Item[],
  pathOf: (item: Item) => string | undefined,
): Promise<Item[]> {
  const hidden = new Set<Item>();
  const naming = items.filter((item) => pathOf(item) !== undefined);
  for (const [tree, inTree] of groupBy(naming, (item) => item.tree)) {
    const paths = await tree.worktree.privacy.hidden(inTree.map((item) => pathOf(item) ?? ''));
    for (const item of inTree) if (paths.has(pathOf(item) ?? '')) hidden.add(item);
  }
  return items.filter((item) => !hidden.has(item));
}

/** Asks git whether the reader's change conflicts with what has landed, if it has fetched that. */
async function markConflictsWithMain(cleared: Cleared[]): Promise<void> {
  const suspects = cleared.filter(({ item }) => MAY_HAVE_LANDED.includes(item.reason));
  for (const [tree, inTree] of groupBy(suspects, (entry) => entry.tree)) {
    const asking = tree.worktree.integrationConflicts(inTree.map(({ item }) => item.path));
    const conflicts = new Set((await within(GRADE_WAIT, asking))?.paths);
    for (const { item } of inTree.filter((entry) => conflicts.has(entry.item.path))) {
      item.reason = item.reason === 'landed' ? 'landed-in-conflict' : 'gone-in-conflict';
    }
  }
}

/** A path that the session holds has passed its rules. Any other is put to them here. */
export async function gatherNews(
  core: Core,
  session: Session,
  known: ReadonlyMap<string, Told>,
): Promise<Gathered> {
  await catchUp(core, session);
  const news = findNews(core, session, known, Date.now());
  const fresh = await visible(news.fresh, ({ item }) => item.otherPath);
  const cleared = await visible(news.cleared, ({ item }) => item.path);
  await markConflictsWithMain(cleared);
  return { fresh, cleared, eased: news.eased, clearedKeys: news.cleared.map(({ key }) => key) };
}

/** The notice without its hidden paths, or undefined if nothing is left of it. */
export async function screenPending(core: Core, pending: Pending): Promise<Pending | undefined> {
  if (pending.type === 'switched') return pending;
  const privacy = core.trees.get(pending.root)?.worktree.privacy;
  if (!privacy) return undefined;
  if (pending.type === 'claim-lost') {
    const hidden = await privacy.hidden(pending.witness ? [pending.witness] : []);
    return hidden.size > 0 ? { ...pending, witness: undefined } : pending;
  }
  const hidden = await privacy.hidden(pending.paths);
  const paths = pending.paths.filter((path) => !hidden.has(path));
  return paths.length > 0 ? { ...pending, paths } : undefined;
}
