import type { World } from '../../daemon/engine/world.js';
import { systemClock } from '../../daemon/platform/clock.js';
import { ParsingThread } from '../../daemon/work/names/thread.js';

export const parsingThread = new ParsingThread(systemClock);

/** One real parser for all daemons in this process, since starting it costs more than most tests. */
export const sharedParser: World['parser'] = {
  read: (request) => parsingThread.read(request),
  stop() {},
};
