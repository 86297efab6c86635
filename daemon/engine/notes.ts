/** What is said beside the news: the briefing, the note on a read, a loss, and the end of a turn. */

import { locate } from '../git/locate.js';
import type { Hook } from '../model/effects.js';
import type { Model, View } from '../model/model.js';
import type { Reply } from '../model/notices/compose.js';
import { BRIEFED, isDue, isFollowedByNews } from '../model/notices/due.js';
import { noteOnLosses } from '../model/notices/losses.js';
import { briefingOf, chooseForBriefing } from '../model/notices/opening.js';
import { endOfTurn, untoldRows } from '../model/notices/person-lines.js';
import { findReadHits, noteOnRead } from '../model/notices/read-note.js';
import { isManual } from '../model/sessions/session.js';
import { toldTo } from '../model/told/told.js';
import type { Target } from '../model/tree.js';
import { openDoor } from '../privacy/reader-door.js';
import type { Losses } from '../team/losses.js';
import { type Briefings, openDoors } from './briefings.js';
import type { Publisher } from './publisher.js';
import type { Commit } from './state.js';

interface Parts {
  view(): View;
  commit: Commit;
  briefings: Briefings;
  publisher: Publisher;
  losses: Losses;
}

/** A read makes no worktree the session's own, and starts to watch none. */
function targetsOf(paths: string[]): Target[] {
  return paths.flatMap((path) => {
    const located = locate(path);
    return located?.path ? { root: located.checkout.root, path: located.path } : [];
  });
}

export class Notes {
  constructor(private readonly parts: Parts) {}

  async briefing(hook: Hook): Promise<Reply | undefined> {
    const { session, event } = hook;
    const view = this.parts.view();
    if (!isDue(view, hook, 'briefing') || !this.parts.publisher.ready) return undefined;
    const tree = view.treeAt(view.sessions.get(session)?.current ?? '');
    if (!tree || view.settings.mode !== 'autonomous') return undefined;
    const prompt = event.type === 'prompt' ? event.text : undefined;
    const chosen = chooseForBriefing({ view, session, tree }, prompt ?? '');
    const names = chosen.map(({ interest }) => interest.name);
    const context = briefingOf(chosen, await openDoor(tree.worktree.privacy, names));
    // The team may be only a moment away, as it is when this very session started the daemon.
    if (!context && tree.workspace.uplink?.connecting) return undefined;
    const rows = context
      ? [
          {
            type: 'notice' as const,
            root: tree.root,
            answer: 'briefed on what others hold and claim',
          },
        ]
      : [];
    return {
      answer: { context },
      heard: {
        noted: [BRIEFED],
        done: ['briefing'],
        onReceipt: [{ type: 'log', session, rows }],
      },
    };
  }

  onLosses({ session, event }: Hook): Reply | undefined {
    if (event.type !== 'prompt' || event.subagent !== undefined) return undefined;
    const { now, told } = this.parts.view();
    return noteOnLosses(session, this.parts.losses.concerning(session, now), toldTo(told, session));
  }

  async onRead(hook: Hook): Promise<Reply | undefined> {
    const { view, briefings, publisher } = this.parts;
    const { event } = hook;
    if (!('reads' in event) || view().settings.mode !== 'autonomous' || !publisher.ready)
      return undefined;
    const reads = targetsOf(event.reads ?? []);
    publisher.flush();
    if (findReadHits(view(), hook, reads).length === 0) return undefined;
    // The note comes once, so it waits for the lines of an edit that was made a moment ago.
    const hasWaited = isFollowedByNews(view(), event) || isDue(view(), hook, 'news');
    if (!hasWaited) await briefings.catchUp(hook.session);
    const hits = findReadHits(view(), hook, reads);
    const names = hits.flatMap(({ path, interest: { tree, name } }) => [
      { root: tree.root, path },
      { root: tree.root, path: name },
    ]);
    return noteOnRead(view(), hook.session, hits, await openDoors(view(), names));
  }

  /** Only for the person: context at this event would make some agents go on with their turn. */
  async atEndOfTurn({ session: id, event }: Hook): Promise<Reply | undefined> {
    const { briefings, publisher } = this.parts;
    if (event.subagent !== undefined || !publisher.ready) return undefined;
    await briefings.catchUp(id);
    const view = this.parts.view();
    const [session, told] = [view.sessions.get(id), toldTo(view.told, id)];
    return session && endOfTurn(await briefings.unknownTo(view, session, told.overlaps), told);
  }

  /** Logs the conflicts that `autonomous` would have told a session which has just ended. */
  async logUntold(before: Model, id: string): Promise<void> {
    const session = before.sessions.get(id);
    if (!session || isManual(session)) return;
    const present = this.parts.view();
    const view: View = {
      ...present,
      ...before,
      settings: { ...present.settings, unmerged: 'warn' },
    };
    const told = toldTo(before.told, id);
    const untold = await this.parts.briefings.unknownTo(view, session, told.overlaps);
    this.parts.commit([{ type: 'log', session: id, rows: untoldRows(untold, told) }]);
  }
}
