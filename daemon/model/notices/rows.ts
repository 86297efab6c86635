/** A briefing as rows of the log. Paths have a field of their own, where a later rule can hide them. */

import type { LogRow } from '../../../shared/local-api.js';
import type { Delivery } from './inbox.js';
import type { NoticeItem } from './items.js';
import { whatBecameOf } from './own-edits.js';
import type { Cleared, Fresh, ShownNews } from './show.js';
import { clearedReason, describeNotice } from './wording.js';

/** `root` is the worktree, whose rules may hide the path by the time that the row is read. */
export type Happened = Pick<LogRow, 'type' | 'tool' | 'path' | 'holder' | 'answer'> & {
  root?: string;
  repository?: string;
};

/** So that one sweep over a thousand files does not push everything else out of the log. */
const MOST_ROWS = 50;

function overlapRow({ tree, item }: Fresh): Happened {
  const holder = `${item.who.member} ${item.who.id || item.who.branch}`;
  return { type: 'overlap', root: tree.root, path: item.path, holder, answer: item.kind };
}

function clearedRow({ tree, item }: Cleared): Happened {
  const answer = clearedReason(item);
  const type = item.stands ? 'notice' : 'cleared';
  return { type, root: tree.root, path: item.path, holder: item.member, answer };
}

function noticeRow(notice: NoticeItem): Happened {
  if ('paths' in notice) {
    const answer = whatBecameOf(notice);
    return { type: 'notice', root: notice.root, path: notice.paths[0], answer };
  }
  if ('patterns' in notice) {
    const { root, patterns, member } = notice;
    const answer = notice.type.slice('claim-'.length);
    return { type: 'claim', root, path: patterns[0], holder: member, answer };
  }
  return { type: 'notice', answer: describeNotice(notice) };
}

function deliveryRow({ item, audience }: Delivery): Happened {
  const answer = audience === 'nobody' ? 'declined' : item.text;
  return { type: 'message', holder: item.member, answer };
}

export function rowsOf(news: ShownNews, notices: NoticeItem[], deliveries: Delivery[]): Happened[] {
  return [
    ...news.fresh.slice(0, MOST_ROWS).map(overlapRow),
    ...news.cleared.slice(0, MOST_ROWS).map(clearedRow),
    ...notices.map(noticeRow),
    ...deliveries.map(deliveryRow),
  ];
}
