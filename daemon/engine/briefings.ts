/** The part of an answer that may have to wait for git. Nothing here waits for the network. */

import { groupBy } from '../../shared/collections.js';
import type { Hook } from '../model/effects.js';
import { treesOf, type View } from '../model/model.js';
import { blindSpotsOf } from '../model/notices/blind-spots.js';
import { compose, type Material, type Reply } from '../model/notices/compose.js';
import { isDue, isFollowedByNews } from '../model/notices/due.js';
import { deliveriesFor } from '../model/notices/inbox.js';
import { findNews } from '../model/notices/news.js';
import { render } from '../model/notices/render.js';
import { type Doors, type Fresh, pathsIn, showNews, showPending } from '../model/notices/show.js';
import type { Session } from '../model/sessions/session.js';
import { noteKey, type Told, toldTo } from '../model/told/told.js';
import type { Target } from '../model/tree.js';
import type { Clock } from '../platform/clock.js';
import { within } from '../platform/waiting.js';
import { CLOSED_DOOR, type Door, openDoor } from '../privacy/reader-door.js';
import type { Registry } from '../store/registry.js';
import type { Workspaces } from '../team/workspaces.js';
import type { Forecaster } from './forecast/forecaster.js';
import type { Publisher } from './publisher.js';
import type { Trees } from './trees.js';

/** In milliseconds. Together they stay inside the hook's deadline. */
const SCAN_WAIT = 130;
const GRADE_WAIT = 40;

interface Parts {
  clock: Clock;
  view(): View;
  trees: Trees;
  registry: Registry;
  workspaces: Workspaces;
  publisher: Publisher;
  forecaster: Forecaster;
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

  /** Undefined where no news is due at this event. */
  async prepare(hook: Hook): Promise<Composer | undefined> {
    const { event } = hook;
    const view = this.parts.view();
    const session = view.sessions.get(hook.session);
    if (!session || !this.parts.publisher.ready) return undefined;
    const isPrompt = event.type === 'prompt';
    if (event.subagent !== undefined) {
      const hears = isPrompt || event.type === 'subagent-start' || isFollowedByNews(view, event);
      return hears ? this.forSubagent(session, event.subagent) : undefined;
    }
    return isPrompt || isDue(view, hook, 'news') ? this.forSession(session, isPrompt) : undefined;
  }

  /** The session's findings, less those that are `known` and no worse. It uses up nothing. */
  async unknownTo(
    view: View,
    session: Session,
    known: Told['overlaps'] = new Map(),
  ): Promise<Fresh[]> {
    const found = findNews(view, session, known);
    return showNews(found, await openDoors(view, pathsIn(found, [])), view).fresh;
  }

  /**
   * Lets an edit that was made a moment ago, here or in a sibling worktree, count. Resolves to
   * false if git took too long for that.
   */
  async catchUp(id: string): Promise<boolean> {
    const { clock, view, trees, publisher, forecaster } = this.parts;
    const session = view().sessions.get(id);
    const own = session ? treesOf(view(), session) : [];
    const repositories = new Set(own.map(({ repository }) => repository.id));
    const scans = trees.all
      .filter(({ repository }) => repositories.has(repository.id))
      .flatMap(({ worktree }) => worktree.settling() ?? []);
    const deadline = clock.now() + SCAN_WAIT + GRADE_WAIT;
    // A fetch of a moment ago is read while the scans run.
    forecaster.followRefs(own);
    const isScanned = scans.length === 0 || (await within(SCAN_WAIT, Promise.all(scans), clock));
    publisher.flush();
    const grading = forecaster.settling(own);
    const wait = Math.max(GRADE_WAIT, deadline - clock.now());
    const isGraded =
      !grading ||
      (await within(
        wait,
        grading.then(() => true),
        clock,
      ));
    // No hook waits for the parser.
    return (
      Boolean(isScanned && isGraded) && !own.some((tree) => forecaster.openQuestions(tree) > 0)
    );
  }

  private async forSession(session: Session, isPrompt: boolean): Promise<Composer> {
    const { registry, workspaces } = this.parts;
    const isComplete = await this.catchUp(session.id);
    const told = toldTo(this.parts.view().told, session.id);
    const gathered = await this.gather(session, told, isPrompt);
    return () => {
      const view = this.parts.view();
      const trees = treesOf(view, session);
      const nameOf = (id: string): string | undefined => registry.byId(id)?.repository.name;
      const takesMessages = isPrompt || view.settings.mode === 'autonomous';
      const reply = compose({
        ...gathered,
        session: session.id,
        blindSpots: {
          known: told.blindSpots,
          present: blindSpotsOf(view, trees, workspaces.problems),
        },
        waiting: takesMessages ? deliveriesFor(view, session, workspaces.all, nameOf) : [],
        tracked: isPrompt ? registry.untold(trees) : [],
      });
      if (!isComplete || !told.due.includes('news')) return reply;
      return { answer: reply?.answer ?? {}, heard: { ...reply?.heard, done: ['news'] } };
    };
  }

  /** A subagent starts with none of its parent's context, and uses up none of its parent's news. */
  private async forSubagent(session: Session, subagent: string): Promise<Composer> {
    await this.catchUp(session.id);
    const view = this.parts.view();
    const { noted } = toldTo(view.told, session.id);
    const keyOf = ({ key, item }: Fresh): string => noteKey(subagent, key, item.kind);
    const fresh = (await this.unknownTo(view, session)).filter((one) => !noted.has(keyOf(one)));
    const overlaps = fresh.map(({ item }) => item);
    const rendered = render({ overlaps, cleared: [], notices: [], messages: [] });
    const told = new Set(rendered?.overlaps);
    const keys = fresh.filter(({ item }) => told.has(item)).map(keyOf);
    return () => rendered && { answer: { context: rendered.context }, heard: { noted: keys } };
  }

  private async gather(
    session: Session,
    known: Pick<Told, 'overlaps' | 'pending'>,
    isPrompt: boolean,
  ): Promise<Pick<Material, 'news' | 'pending'>> {
    const view = this.parts.view();
    const found = findNews(view, session, known.overlaps, isPrompt);
    const doors = await openDoors(view, pathsIn(found, known.pending));
    const news = showNews(found, doors, view);
    const pending: Material['pending'] = new Map();
    for (const notice of known.pending) {
      const shown = showPending(notice, doors);
      if (shown !== 'unknown') pending.set(notice, shown === 'hidden' ? undefined : shown);
    }
    return { news, pending };
  }
}
