/** The sentences about what became of a session's own edits. */

import type { ShownPath } from '../../../shared/paths.js';
import { quoted } from '../../../shared/text.js';
import type { NoticeItem } from './items.js';

type Notice = Extract<NoticeItem, { paths: ShownPath[] }>;

const NAME_SHOWN = 60;
const ASK_FIRST = 'Tell your user before you redo it.';

export function culprit({ maybeOwn }: { maybeOwn?: boolean | undefined }): string {
  return maybeOwn ? 'someone else, unless your own command did it,' : 'someone else';
}

/** It names no path, so a log can keep it. */
export function whatBecameOf(notice: Notice): string {
  if (notice.type === 'returned') return 'your edit is back in the tree';
  if (notice.type === 'subagents') {
    const [first, second] = [notice.first, notice.second].map((name) => quoted(name, NAME_SHOWN));
    return `your subagent ${second} overwrote lines that your subagent ${first} wrote`;
  }
  if (notice.how === 'removed')
    return `${culprit(notice)} removed the worktree that held your uncommitted edit`;
  const where = notice.how === 'committed' ? ' on another branch' : '';
  return `${culprit(notice)} ${notice.how} your edit${where}`;
}

export function describeOwnEdits(notice: Notice, files: string): string {
  const what = `${files}: ${whatBecameOf(notice)}`;
  if (notice.type === 'returned') return `RETURNED ${what}. Do not redo it.`;
  if (notice.type === 'subagents')
    return `SUBAGENTS ${what}. Check that the file has what both meant.`;
  const effect =
    notice.how === 'overwrote' ? 'lines that you wrote are gone' : 'it has left the tree';
  return `VANISHED ${what}, and ${effect}. ${ASK_FIRST}`;
}
