/** Makes one answer of all that a session has yet to hear, with what hearing it will mean. */

import type { Answer } from '../../../agents/events.js';
import { groupBy } from '../../../shared/collections.js';
import type { Action } from '../effects.js';
import type { Pending, Telling } from '../told/told.js';
import type { Listing } from '../tree.js';
import { type Delivery, markRead } from './inbox.js';
import type { BlindSpot, NoticeItem } from './items.js';
import { render } from './render.js';
import { rowsOf } from './rows.js';
import type { ShownNews } from './show.js';
import { trackingLine } from './tracking.js';
import { describeMessage } from './wording.js';

export interface Reply {
  answer: Answer;
  telling?: Telling;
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

function sightNotices({ known, present }: Material['blindSpots']): NoticeItem[] {
  const lost = present.flatMap(({ key, of, problem }): NoticeItem[] =>
    problem && !known.includes(key) ? [{ type: 'lost-sight', of, key, problem }] : [],
  );
  const back = known
    .filter((key) => !present.some((spot) => spot.key === key))
    .map((key): NoticeItem => ({ type: 'sight-back', of: key === TEAM ? 'team' : 'machine', key }));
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

function markTold({ fresh }: ShownNews): Action[] {
  return Array.from(
    groupBy(fresh, ({ tree }) => tree.root),
    ([root, told]) => ({
      type: 'mark-findings-told',
      root,
      ids: told.map(({ item }) => item.id),
    }),
  );
}

export function compose(material: Material): Reply | undefined {
  const { session, news, pending, blindSpots, waiting, tracked } = material;
  const rendered = render({
    overlaps: news.fresh.map(({ item }) => item),
    cleared: news.cleared.map(({ item }) => item),
    notices: [...pending.values(), ...sightNotices(blindSpots)].filter(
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
    ...tracked.map(trackingLine),
  ];
  const notices = rendered?.notices ?? [];
  const settled = [...pending]
    .filter(([, item]) => item === undefined || notices.includes(item))
    .map(([notice]) => notice);
  const changes = [lines, deliveries, news.clearedKeys, settled, [...news.eased]];
  if (changes.every(({ length }) => length === 0)) return undefined;
  return {
    answer: { context: rendered?.context, line: lines.join('\n') || undefined },
    telling: {
      overlaps: new Map([
        ...news.eased,
        ...news.fresh.map(({ key, told }) => [key, told] as const),
      ]),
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
