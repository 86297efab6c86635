/** Tells a session what it has yet to hear, and remembers having done so. */
import { quoted } from '../../shared/text.js';
import type { Core } from '../core.js';
import { type Delivery, deliveriesFor, takeDeliveries } from '../model/notices/inbox.js';
import type { NoticeItem } from '../model/notices/items.js';
import { render } from '../model/notices/render.js';
import { rowsOf } from '../model/notices/rows.js';
import { describeMessage } from '../model/notices/wording.js';
import type { Pending, Session } from '../model/sessions/session.js';
import { type Gathered, gatherNews, screenPending, treesOf } from '../notices/gather.js';
import type { HookResult } from '../server/service.js';

const MOST_SUBAGENTS = 50;

interface Telling {
  news: Gathered;
  notices: NoticeItem[];
  /** Pending notices that were told, or of which nothing may be. */
  settled: Pending[];
  deliveries: Delivery[];
}

function sightNotice(core: Core, session: Session): NoticeItem | undefined {
  const uplinks = treesOf(core, session).flatMap(({ workspace }) => workspace.uplink ?? []);
  if (session.toldBlind) {
    return uplinks.every(({ connected }) => connected) ? { type: 'sight-back' } : undefined;
  }
  const blind = uplinks.find(({ lostSight }) => lostSight);
  return blind && { type: 'lost-sight', problem: blind.whyOffline };
}

/** A line for the person, the first time that they work in a repository that a teammate tracked. */
function trackingLines(core: Core, session: Session): string[] {
  const untold = treesOf(core, session).filter(
    ({ repository }) => !core.registry.wasTold(repository.id),
  );
  try {
    if (untold.length > 0) core.registry.markTold(untold.map(({ repository }) => repository.id));
  } catch (error) {
    // On a full disk the line comes again, which is better than losing the warning beside it.
    core.problems.reportError(error);
  }
  return untold.map(
    ({ repository, workspace }) =>
      `Runi: your workspace ${workspace.name} tracks ${quoted(repository.name)}, so teammates see which files you change here. To see what they get: runi share --preview`,
  );
}

/** Returns a function that undoes it, for an answer that turns out not to have been received. */
function remember(core: Core, session: Session, telling: Telling): () => void {
  const { news, notices, settled, deliveries } = telling;
  const putBack = takeDeliveries(deliveries);
  const { told, pending, toldBlind } = session;
  session.told = new Map(told);
  for (const fresh of news.fresh) session.told.set(fresh.key, fresh.told);
  for (const key of news.clearedKeys) session.told.delete(key);
  session.pending = pending.filter((notice) => !settled.includes(notice));
  if (notices.some(({ type }) => type === 'lost-sight')) session.toldBlind = true;
  if (notices.some(({ type }) => type === 'sight-back')) session.toldBlind = false;
  core.sessions.changed(session);
  core.journal.record(session, rowsOf(news, notices, deliveries));
  return () => {
    Object.assign(session, { told, pending, toldBlind });
    core.sessions.changed(session);
    putBack();
  };
}

/** At a prompt, or with `edit-notes` at an edit, where messages keep waiting. */
export async function brief(
  core: Core,
  session: Session,
  occasion: 'prompt' | 'edit',
): Promise<HookResult | undefined> {
  if (!core.publisher.ready) return undefined;
  const news = await gatherNews(core, session, session.told);
  for (const [key, told] of news.eased) session.told.set(key, told);
  const screened = new Map<Pending, Pending | undefined>();
  for (const pending of session.pending) screened.set(pending, await screenPending(core, pending));

  // Nothing below waits, so two sessions that prompt at once cannot both take one message.
  const waiting = occasion === 'prompt' ? deliveriesFor(core, session) : [];
  const rendered = render({
    overlaps: news.fresh.map(({ item }) => item),
    cleared: news.cleared.map(({ item }) => item),
    notices: [...screened.values(), sightNotice(core, session)].filter(
      (item) => item !== undefined,
    ),
    messages: waiting.filter(({ audience }) => audience === 'model').map(({ item }) => item),
  });
  const deliveries = waiting.filter(
    ({ item, audience }) => audience !== 'model' || rendered?.messages.includes(item),
  );
  const lines = [
    ...(rendered ? [rendered.line] : []),
    ...deliveries
      .filter(({ audience }) => audience === 'person')
      .map(({ item }) => `Runi: ${describeMessage(item)}`),
    ...(occasion === 'prompt' ? trackingLines(core, session) : []),
  ];
  const notices = rendered?.notices ?? [];
  const settled = [...screened]
    .filter(([, notice]) => notice === undefined || notices.includes(notice))
    .map(([pending]) => pending);
  const isQuiet = [lines, deliveries, news.clearedKeys, settled].every(
    ({ length }) => length === 0,
  );
  if (isQuiet) return undefined;
  return {
    answer: { context: rendered?.context, line: lines.join('\n') || undefined },
    retract: remember(core, session, { news, notices, settled, deliveries }),
  };
}

/** A subagent starts with none of its parent's context, and uses up none of its parent's news. */
export async function briefSubagent(
  core: Core,
  session: Session,
  subagent: string,
): Promise<HookResult | undefined> {
  if (!core.publisher.ready || session.briefedSubagents.includes(subagent)) return undefined;
  const { fresh } = await gatherNews(core, session, new Map());
  const overlaps = fresh.map(({ item }) => item);
  const rendered = render({ overlaps, cleared: [], notices: [], messages: [] });
  if (!rendered) return undefined;
  const before = session.briefedSubagents;
  session.briefedSubagents = [...before, subagent].slice(-MOST_SUBAGENTS);
  return {
    answer: { context: rendered.context },
    retract(): void {
      session.briefedSubagents = before;
    },
  };
}
