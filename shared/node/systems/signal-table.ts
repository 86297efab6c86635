/** Windows has no quick way to read a start, a parent or a name, so there only the pid is known. */
import { codeOf } from '../../errors.js';
import { type ProcessTable, tableFrom } from './process-table.js';

/** Signal 0 takes no descriptor and no other process, and works on every system. */
export function isPidFree(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}

export const signalTable: ProcessTable = tableFrom((pid) => {
  if (isPidFree(pid)) return undefined;
  return { pid, started: 'unknown', parent: 0, isZombie: false, isShell: () => false };
});
