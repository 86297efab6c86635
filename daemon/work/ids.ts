/** Hashes of content. What they are of is never changed in place, so each is worked out once. */

import { ensure } from '../../shared/collections.js';
import type { Change } from '../../shared/presence.js';
import type { Work } from '../../shared/work.js';
import { shortHash } from '../platform/ids.js';

const changeIds = new WeakMap<Change, string>();
const workIds = new WeakMap<Work, string>();

export function idOfChange(change: Change | undefined): string {
  return change ? ensure(changeIds, change, () => shortHash(JSON.stringify(change), 24)) : '';
}

export function idOfWork(work: Work): string {
  return ensure(workIds, work, () => {
    const files = Array.from(
      work.files.values(),
      ({ path, laterPath, hidden, change }) =>
        `${path}\0${laterPath}\0${hidden}${idOfChange(change)}`,
    );
    const baseDiffs = work.baseDiffs?.map(({ from, to }) => from + to);
    return shortHash([work.base, baseDiffs, ...files].join('\0'), 32);
  });
}
