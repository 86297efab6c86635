/** The part of an answer that may have to wait for git. Nothing here waits for the network. */

import type { Hook } from '../model/effects.js';
import { treesOf, type View } from '../model/model.js';
import { blindSpotsOf } from '../model/notices/blind-spots.js';
import { compose, type Material, type Reply } from '../model/notices/compose.js';
import { isDue, isFollowedByNews } from '../model/notices/due.js';
import { deliveriesFor } from '../model/notices/inbox.js';
import { findNews } from '../model/notices/news.js';
import { render } from '../model/notices/render.js';
import { type Fresh, pathsIn, showNews, showPending } from '../model/notices/show.js';
import type { Session } from '../model/sessions/session.js';
import { noteKey, type Pending, type Told, toldTo } from '../model/told/told.js';
import type { Tree } from '../model/tree.js';
import { within } from '../platform/waiting.js';
import { openDoors } from './doors.js';
import type { Engine } from './engine.js';

/** In milliseconds. Together they stay inside the hook's deadline. */
const SCAN_WAIT = 130;
const GRADE_WAIT = 40;

/** Makes the answer from what was gathered, without waiting. */
type Composer = () => Reply | undefined;

/** Undefined where no news is due at this event. */
export async function prepareNews(engine: Engine, hook: Hook): Promise<Composer | undefined> {
  const { type, subagent } = hook.event;
  const view = engine.view();
  const session = view.sessions.get(hook.session);
  if (!session || !engine.publisher.ready) return undefined;
  const isPrompt = type === 'prompt';
  if (subagent !== undefined) {
    const hears = isPrompt || type === 'subagent-start' || isFollowedByNews(view, hook.event);
    return hears ? forSubagent(engine, session, subagent) : undefined;
  }
  return isPrompt || isDue(view, hook, 'news') ? forSession(engine, session, isPrompt) : undefined;
}

/** The session's findings, less those that are `known` and no worse. It uses up nothing. */
export async function unknownTo(view: View, session: Session, known?: Told): Promise<Fresh[]> {
  const found = findNews(view, session, known?.overlaps ?? new Map());
  return showNews(found, await openDoors(view, pathsIn(found, [])), view).fresh;
}

/** Lets an edit of a moment ago count, also in a sibling worktree. False if git took too long. */
export async function catchUp(engine: Engine, id: string): Promise<boolean> {
  const { clock, trees, publisher, forecaster, questions } = engine;
  const own = engine.sessions.get(id)?.places.flatMap(({ root }) => trees.get(root) ?? []) ?? [];
  const scans = [...new Set(own.map(({ repository }) => repository.id))]
    .flatMap((repository) => trees.ofRepository(repository))
    .flatMap(({ worktree }) => worktree.settling() ?? []);
  const deadline = clock.now() + SCAN_WAIT + GRADE_WAIT;
  // A fetch of a moment ago is read while the scans run.
  forecaster.followRefs(own);
  const isScanned = scans.length === 0 || (await within(SCAN_WAIT, Promise.all(scans), clock));
  publisher.flushWork();
  await forecaster.settling(own, Math.max(GRADE_WAIT, deadline - clock.now()));
  // No hook waits for the parser.
  const isOpen = ({ repository }: Tree): boolean => questions.openIn(repository.id).length > 0;
  return Boolean(isScanned) && !own.some(isOpen);
}

/** Nobody need be asked to release what they no longer have. */
function isOutdated(view: View, { id }: Session, notice: Pending): boolean {
  if (notice.type !== 'claim-wanted') return false;
  return !view.treeAt(notice.root)?.workspace.claims.granted.some(({ session }) => session === id);
}

async function forSession(engine: Engine, session: Session, isPrompt: boolean): Promise<Composer> {
  const { registry, workspaces } = engine;
  const isComplete = await catchUp(engine, session.id);
  const before = engine.view();
  const told = toldTo(before.told, session.id);
  const found = findNews(before, session, told.overlaps, isPrompt);
  const doors = await openDoors(before, pathsIn(found, told.pending));
  const news = showNews(found, doors, before);
  const pending: Material['pending'] = new Map();
  for (const notice of told.pending) {
    const shown = isOutdated(before, session, notice) ? 'hidden' : showPending(notice, doors);
    if (shown !== 'unknown') pending.set(notice, shown === 'hidden' ? undefined : shown);
  }
  return () => {
    const view = engine.view();
    const trees = treesOf(view, session);
    const nameOf = (id: string): string | undefined => registry.byId(id)?.repository.name;
    const takesMessages = isPrompt || view.settings.mode === 'autonomous';
    const present = blindSpotsOf(view, trees, workspaces.problems);
    const reply = compose({
      news,
      pending,
      session: session.id,
      blindSpots: { known: told.blindSpots, present },
      waiting: takesMessages ? deliveriesFor(view, session, workspaces.all, nameOf) : [],
      tracked: isPrompt ? registry.untold(trees) : [],
    });
    if (!isComplete || !told.due.includes('news')) return reply;
    return { answer: reply?.answer ?? {}, heard: { ...reply?.heard, done: ['news'] } };
  };
}

/** A subagent starts with none of its parent's context, and uses up none of its parent's news. */
async function forSubagent(engine: Engine, session: Session, subagent: string): Promise<Composer> {
  await catchUp(engine, session.id);
  const view = engine.view();
  const { noted } = toldTo(view.told, session.id);
  const keyOf = ({ key, item }: Fresh): string => noteKey(subagent, key, item.kind);
  const fresh = (await unknownTo(view, session)).filter((one) => !noted.has(keyOf(one)));
  const overlaps = fresh.map(({ item }) => item);
  const rendered = render({ overlaps, cleared: [], notices: [], messages: [] });
  const told = new Set(rendered?.overlaps);
  const keys = fresh.filter(({ item }) => told.has(item)).map(keyOf);
  return () => rendered && { answer: { context: rendered.context }, heard: { noted: keys } };
}
