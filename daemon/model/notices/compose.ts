/** Makes one answer of all that a session has yet to hear, with what hearing it will mean. */

import type { Answer } from '../../../agents/events.js';
import { groupBy, keysWhere } from '../../../shared/collections.js';
import type { Action } from '../effects.js';
import type { Heard, Pending } from '../told/told.js';
import type { Listing } from '../tree.js';
import { type Delivery, markRead } from './inbox.js';
import type { BlindSpot, NoticeItem } from './items.js';
import { type Rendered, render } from './render.js';
import { rowsOf } from './rows.js';
import type { ShownNews } from './show.js';
import { trackingLine } from './tracking.js';
import { describeMessage } from './wording.js';

export interface Reply {
  answer: Answer;
  heard?: Heard;
}

export interface Material {
  session: string;
  news: ShownNews;
  /** Undefined for a notice of which nothing may be told. */
  pending: Map<Pending, NoticeItem | undefined>;
  blindSpots: { known: readonly string[]; present: BlindSpot[] };
  waiting: Delivery[];
  /** Repositories that a workspace tracks without the person knowing. */
  tracked: Listing[];
}

export const TEAM = 'team';
/** Follows a worktree's root. */
export const HIDDEN = '\0hidden';

function sourceOf(key: string): BlindSpot['of'] {
  if (key === TEAM) return 'team';
  return key.endsWith(HIDDEN) ? 'hidden' : 'machine';
}

function sightNotices({ known, present }: Material['blindSpots']): NoticeItem[] {
  const lost = present.flatMap(({ key, of, problem }): NoticeItem[] =>
    problem && !known.includes(key) ? [{ type: 'lost-sight', of, key, problem }] : [],
  );
  const back = known
    .filter((key) => !present.some((spot) => spot.key === key))
    .map((key): NoticeItem => ({ type: 'sight-back', of: sourceOf(key), key }));
  return [...lost, ...back];
}

function blindSpotsAfter(known: readonly string[], told: NoticeItem[]): string[] {
  const keys = new Set(known);
  for (const notice of told) {
    if (notice.type === 'lost-sight') keys.add(notice.key);
    if (notice.type === 'sight-back') keys.delete(notice.key);
  }
  return [...keys];
}

export function markTold({ fresh }: ShownNews): Action[] {
  return [...groupBy(fresh, ({ tree }) => tree.root)].map(([root, told]) => {
    return { type: 'mark-findings-told', root, ids: told.map(({ item }) => item.id) };
  });
}

/** What found no room is left as it was, and so is news again at the next answer. */
function toldPart(news: ShownNews, rendered: Rendered | undefined): ShownNews {
  const told = new Set([...(rendered?.overlaps ?? []), ...(rendered?.cleared ?? [])]);
  const waiting = new Set(news.cleared.filter(({ item }) => !told.has(item)).map(({ key }) => key));
  return {
    fresh: news.fresh.filter(({ item }) => told.has(item)),
    cleared: news.cleared.filter(({ item }) => told.has(item)),
    clearedKeys: news.clearedKeys.filter((key) => !waiting.has(key)),
    eased: new Map([...news.eased].filter(([key]) => !waiting.has(key))),
  };
}

export function compose(material: Material): Reply | undefined {
  const { session, pending, blindSpots, waiting, tracked } = material;
  const rendered = render({
    overlaps: material.news.fresh.map(({ item }) => item),
    cleared: material.news.cleared.map(({ item }) => item),
    notices: [...pending.values()].flatMap((item) => item ?? []).concat(sightNotices(blindSpots)),
    messages: waiting.filter(({ audience }) => audience === 'model').map(({ item }) => item),
  });
  const news = toldPart(material.news, rendered);
  const deliveries = waiting.filter(
    ({ item, audience }) => audience !== 'model' || rendered?.messages.includes(item),
  );
  const toPerson = deliveries.filter(({ audience }) => audience === 'person');
  const lines = [
    ...(rendered ? [rendered.line] : []),
    ...toPerson.map(({ item }) => `Runi: ${describeMessage(item)}`),
    ...tracked.map(trackingLine),
  ];
  const notices = rendered?.notices ?? [];
  const settled = keysWhere(pending, (item) => item === undefined || notices.includes(item));
  const changes = [lines, deliveries, news.clearedKeys, settled, [...news.eased]];
  if (changes.every(({ length }) => length === 0)) return undefined;
  const fresh = news.fresh.map(({ key, told }) => [key, told] as const);
  return {
    answer: { context: rendered?.context, line: lines.join('\n') || undefined },
    heard: {
      overlaps: new Map([...news.eased, ...fresh]),
      cleared: news.clearedKeys,
      settled,
      blindSpots: blindSpotsAfter(blindSpots.known, notices),
      onReceipt: [
        { type: 'log', session, rows: rowsOf(news, notices, deliveries) },
        ...markTold(news),
        ...deliveries.map(markRead),
        ...tracked.map((one): Action => ({ type: 'mark-tracking-told', tracked: one })),
      ],
    },
  };
}
