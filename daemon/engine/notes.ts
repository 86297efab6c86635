/** What is said beside the news: the briefing, the note on a read, a loss, and the end of a turn. */

import type { Settings } from '../../shared/settings.js';
import { locate } from '../git/locate.js';
import type { Action, Hook } from '../model/effects.js';
import type { Model } from '../model/model.js';
import type { Reply } from '../model/notices/compose.js';
import { BRIEFED, isDue, isFollowedByNews } from '../model/notices/due.js';
import { noteOnLosses } from '../model/notices/losses.js';
import { briefingOf, chooseForBriefing } from '../model/notices/opening.js';
import { endOfTurn, untoldRows } from '../model/notices/person-lines.js';
import { findReadHits, noteOnRead } from '../model/notices/read-note.js';
import type { Happened } from '../model/notices/rows.js';
import { stopCheck } from '../model/notices/stop-check.js';
import { isManual } from '../model/sessions/session.js';
import { toldTo } from '../model/told/told.js';
import { type Target, targetsIn } from '../model/tree.js';
import { catchUp, unknownTo } from './briefings.js';
import { doorOf, openDoors } from './doors.js';
import type { Engine } from './engine.js';

/** A read makes no worktree the session's own, and starts to watch none. */
function targetsOf(paths: string[]): Target[] {
  return paths.flatMap((path) => {
    const located = locate(path);
    return located?.path ? { root: located.checkout.root, path: located.path } : [];
  });
}

export async function briefing(engine: Engine, hook: Hook): Promise<Reply | undefined> {
  const { session, event } = hook;
  const view = engine.view();
  if (!isDue(view, hook, 'briefing') || !engine.publisher.ready) return undefined;
  const tree = view.treeAt(view.sessions.get(session)?.current ?? '');
  if (!tree || view.settings.mode !== 'autonomous') return undefined;
  const prompt = event.type === 'prompt' ? event.text : undefined;
  const chosen = chooseForBriefing({ view, session, tree }, prompt ?? '');
  const names = chosen.map(({ interest }) => interest.name);
  const context = briefingOf(chosen, await doorOf(tree, names));
  // The team may be only a moment away, as it is when this very session started the daemon.
  if (!context && tree.workspace.uplink?.connecting) return undefined;
  const answer = 'briefed on what others hold and claim';
  const rows: Happened[] = context ? [{ type: 'notice', root: tree.root, answer }] : [];
  const onReceipt: Action[] = [{ type: 'log', session, rows }];
  return { answer: { context }, heard: { noted: [BRIEFED], done: ['briefing'], onReceipt } };
}

export function onLosses(engine: Engine, { session, event }: Hook): Reply | undefined {
  if (event.type !== 'prompt' || event.subagent !== undefined) return undefined;
  const losses = engine.workspaces.losses.concerning(session, engine.clock.now());
  return noteOnLosses(session, losses, toldTo(engine.state.model.told, session));
}

export async function onRead(engine: Engine, hook: Hook): Promise<Reply | undefined> {
  const { preferences, publisher } = engine;
  const { event, session } = hook;
  if (!('reads' in event) || preferences.settings.mode !== 'autonomous') return undefined;
  const reads = targetsOf(event.reads ?? []);
  publisher.flush();
  if (!publisher.ready || findReadHits(engine.view(), hook, reads).length === 0) return undefined;
  // The note comes once, so it waits for the lines of an edit that was made a moment ago.
  const hasWaited = isFollowedByNews(engine.view(), event) || isDue(engine.view(), hook, 'news');
  if (!hasWaited) await catchUp(engine, session);
  const view = engine.view();
  const hits = findReadHits(view, hook, reads);
  const names = hits.flatMap(({ path, interest }) => targetsIn(interest.tree, path, interest.name));
  return noteOnRead(view, session, hits, await openDoors(view, names));
}

/** Only for the person, unless the owner lets Runi keep a turn going. */
export async function atEndOfTurn(engine: Engine, hook: Hook): Promise<Reply | undefined> {
  const { event } = hook;
  if (event.subagent !== undefined || !engine.publisher.ready) return undefined;
  // Whether the session is still at work decides what counts as half done.
  engine.publisher.flush();
  await catchUp(engine, hook.session);
  const view = engine.view();
  const [session, told] = [view.sessions.get(hook.session), toldTo(view.told, hook.session)];
  if (!session) return undefined;
  // Never twice in a row: Gemini CLI forgets that a hook made it go on, once a tool has run.
  const canGoOn = event.type === 'stop' && event.canGoOn && session.stopsSinceGoingOn !== 1;
  if (canGoOn && view.settings['stop-check'] === 'on') {
    // Of two runs side by side, the one that finishes last meets only unmerged work.
    const { unmerged = 'warn' } = engine.preferences.chosen;
    const wider = { ...view, settings: { ...view.settings, unmerged } };
    const reply = stopCheck(session.id, await unknownTo(wider, session, told), told);
    if (reply) return reply;
  }
  return endOfTurn(await unknownTo(view, session, told), told);
}

/** Logs the conflicts that `autonomous` would have told a session which has just ended. */
export async function logUntold(engine: Engine, before: Model, id: string): Promise<void> {
  const session = before.sessions.get(id);
  if (!session || isManual(session)) return;
  const settings: Settings = { ...engine.preferences.settings, unmerged: 'warn' };
  const told = toldTo(before.told, id);
  const untold = await unknownTo({ ...engine.view(), ...before, settings }, session, told);
  engine.commit({ type: 'log', session: id, rows: untoldRows(untold, told) });
}
