import { accessSync, constants, statfsSync } from 'node:fs';
import { codeOf } from '../errors.js';
import type { Problem } from '../status.js';
import type { Home } from './home.js';

function problemIn(folder: string): Problem | undefined {
  const because = (cause: string, fix: string): Problem => ({
    message: `Runi cannot write to ${folder}: ${cause}.`,
    fix,
  });
  try {
    accessSync(folder, constants.W_OK);
    const { blocks, bavail } = statfsSync(folder);
    // Some network and virtual file systems report no size at all.
    if (blocks === 0 || bavail > 0) return undefined;
    return because('its disk is full', 'Free some space there.');
  } catch (error) {
    if (codeOf(error) === 'EROFS') {
      return because('it is mounted read-only', 'Mount it writable, or mount a volume there.');
    }
    if (codeOf(error) !== 'EACCES') return undefined;
    return because('permission is denied', 'Make it yours to write, with chown or chmod u+rwx.');
  }
}

/** Found without writing. A daemon that cannot write cannot leave word of that either. */
export function whyUnwritable({ root, state }: Home): Problem | undefined {
  return problemIn(root) ?? problemIn(state);
}
