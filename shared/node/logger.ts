import { appendFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type DestinationStream, type Logger, pino } from 'pino';
import { SECOND } from '../timing.js';
import { isOutOfDescriptors } from './descriptors.js';
import { type Home, makePrivateDirectory } from './home.js';

export type { Logger };

const FILE_BYTES = 1024 * 1024;
/** Characters that wait in memory while there is no descriptor to write them with. */
const MOST_WAITING = 64 * 1024;

/**
 * Keeps the file and its one predecessor. Lines are few and written at once, so a crash loses
 * none, and there is no worker thread to pay for.
 */
function rotatingFile(path: string): DestinationStream {
  let waiting = '';
  let retry: NodeJS.Timeout | undefined;

  function flush(): void {
    clearTimeout(retry);
    try {
      const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
      if (size >= FILE_BYTES) renameSync(path, `${path}.1`);
      appendFileSync(path, waiting, { mode: 0o600 });
    } catch (error) {
      if (isOutOfDescriptors(error)) {
        retry = setTimeout(flush, SECOND).unref();
        return;
      }
      // A full disk costs the line and nothing else.
    }
    waiting = '';
  }

  return {
    write(line: string): void {
      if (waiting.length < MOST_WAITING) waiting += line;
      flush();
    },
  };
}

/** JSON lines in `~/.runi/logs/NAME.log`. RUNI_LOG_LEVEL takes pino's levels. */
export function createLogger(home: Home, name = 'daemon'): Logger {
  try {
    makePrivateDirectory(home.logs);
  } catch {
    // As above: the daemon is of more use without a log than not at all.
  }
  const wanted = process.env.RUNI_LOG_LEVEL ?? '';
  const level = Object.hasOwn(pino.levels.values, wanted) ? wanted : 'info';
  return pino(
    { level, base: { pid: process.pid }, timestamp: pino.stdTimeFunctions.isoTime },
    rotatingFile(join(home.logs, `${name}.log`)),
  );
}
