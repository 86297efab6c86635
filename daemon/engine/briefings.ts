/** The part of an answer that may have to wait for git. Nothing here waits for the network. */
import { groupBy } from '../../shared/collections.js';
import type { Hook } from '../model/effects.js';
import { treesOf, type View } from '../model/model.js';
import { blindSpotsOf } from '../model/notices/blind-spots.js';
import { compose, type Material, type Reply } from '../model/notices/compose.js';
import { deliveriesFor } from '../model/notices/inbox.js';
import type { ClearedReason } from '../model/notices/items.js';
import { findNews } from '../model/notices/news.js';
import { render } from '../model/notices/render.js';
import { type Cleared, type Doors, pathsIn, showNews, showPending } from '../model/notices/show.js';
import type { Session } from '../model/sessions/session.js';
import { type Told, toldTo } from '../model/told/told.js';
import type { Target } from '../model/tree.js';
import type { Clock } from '../platform/clock.js';
import { within } from '../platform/waiting.js';
import { CLOSED_DOOR, type Door, openDoor } from '../privacy/reader-door.js';
import type { Registry } from '../store/registry.js';
import type { Workspaces } from '../team/workspaces.js';
import type { Grader } from './grader.js';
import type { Publisher } from './publisher.js';
import type { Trees } from './trees.js';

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

interface Parts {
  clock: Clock;
  view(): View;
  trees: Trees;
  registry: Registry;
  workspaces: Workspaces;
  publisher: Publisher;
  grader: Grader;
}

/** Makes the answer from what was gathered, without waiting. */
type Composer = () => Reply | undefined;

export async function openDoors(view: View, names: Target[]): Promise<Doors> {
  const doors = new Map<string, Door>();
  for (const [root, inTree] of groupBy(names, (name) => name.root)) {
    const paths = inTree.map(({ path }) => path);
    doors.set(root, await openDoor(view.treeAt(root)?.worktree.privacy, paths));
  }
  return (root) => doors.get(root) ?? CLOSED_DOOR;
}

export class Briefings {
  constructor(private readonly parts: Parts) {}

  /** Undefined where this event is no occasion to tell anything. */
  async prepare({ session: id, event }: Hook): Promise<Composer | undefined> {
    const view = this.parts.view();
    const session = view.sessions.get(id);
    if (!session || !this.parts.publisher.ready) return undefined;
    if (event.subagent !== undefined) {
      const isStart = event.type === 'subagent-start' || event.type === 'prompt';
      const isNew = isStart && !toldTo(view.told, id).briefedSubagents.includes(event.subagent);
      return isNew ? this.forSubagent(session, event.subagent) : undefined;
    }
    if (event.type === 'prompt') return this.forSession(session, 'prompt');
    const wantsNotes = event.type === 'edit-end' && view.settings['edit-notes'] === 'on';
    return wantsNotes ? this.forSession(session, 'edit') : undefined;
  }

  /** At an edit, messages keep waiting. */
  private async forSession(session: Session, occasion: 'prompt' | 'edit'): Promise<Composer> {
    const { registry, workspaces } = this.parts;
    await this.catchUp(session);
    const told = toldTo(this.parts.view().told, session.id);
    const gathered = await this.gather(session, told);
    return () => {
      const view = this.parts.view();
      const trees = treesOf(view, session);
      const nameOf = (id: string): string | undefined => registry.byId(id)?.repository.name;
      return compose({
        ...gathered,
        session: session.id,
        blindSpots: { known: told.blindSpots, present: blindSpotsOf(trees) },
        waiting: occasion === 'prompt' ? deliveriesFor(view, session, workspaces.all, nameOf) : [],
        tracked: occasion === 'prompt' ? registry.untold(trees) : [],
      });
    };
  }

  /** A subagent starts with none of its parent's context, and uses up none of its parent's news. */
  private async forSubagent(session: Session, subagent: string): Promise<Composer> {
    await this.catchUp(session);
    const { news } = await this.gather(session, { overlaps: new Map(), pending: [] });
    const overlaps = news.fresh.map(({ item }) => item);
    const context = render({ overlaps, cleared: [], notices: [], messages: [] })?.context;
    return () => (context ? { answer: { context }, telling: { subagent } } : undefined);
  }

  /** Lets an edit that was made a moment ago, here or in a sibling worktree, count. */
  private async catchUp(session: Session): Promise<void> {
    const { clock, view, trees, publisher, grader } = this.parts;
    const repositories = new Set(treesOf(view(), session).map(({ repository }) => repository.id));
    const scans = trees.all
      .filter(({ repository }) => repositories.has(repository.id))
      .flatMap(({ worktree }) => worktree.settling() ?? []);
    if (scans.length > 0) await within(SCAN_WAIT, Promise.all(scans), clock);
    publisher.flush();
    const grading = grader.settling();
    if (grading) await within(GRADE_WAIT, grading, clock);
  }

  private async gather(
    session: Session,
    known: Pick<Told, 'overlaps' | 'pending'>,
  ): Promise<Pick<Material, 'news' | 'pending'>> {
    const view = this.parts.view();
    const found = findNews(view, session, known.overlaps);
    const doors = await openDoors(view, pathsIn(found, known.pending));
    const news = showNews(found, doors, view.now);
    await this.markConflictsWithMain(news.cleared);
    const pending: Material['pending'] = new Map();
    for (const notice of known.pending) {
      const shown = showPending(notice, doors);
      if (shown !== 'unknown') pending.set(notice, shown === 'hidden' ? undefined : shown);
    }
    return { news, pending };
  }

  /** Asks git whether the reader's change conflicts with what has landed, if it has fetched that. */
  private async markConflictsWithMain(cleared: Cleared[]): Promise<void> {
    const suspects = cleared.filter(({ item }) => MAY_HAVE_LANDED.includes(item.reason));
    for (const [tree, inTree] of groupBy(suspects, (entry) => entry.tree)) {
      const asking = tree.worktree.integrationConflicts(inTree.map(({ item }) => item.path));
      const conflicts = new Set((await within(GRADE_WAIT, asking, this.parts.clock))?.paths);
      for (const { item } of inTree.filter((entry) => conflicts.has(entry.item.path))) {
        item.reason = item.reason === 'landed' ? 'landed-in-conflict' : 'gone-in-conflict';
      }
    }
  }
}
