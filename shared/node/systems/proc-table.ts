/** Linux lists its processes in /proc. */
import { readFileSync, readlinkSync } from 'node:fs';
import { basename } from 'node:path';
import { type ProcessInfo, type ProcessTable, SHELL, tableFrom } from './process-table.js';

let bootId: string | undefined;

/** Linux names a script's process after the script, as it does the launcher's. */
function runsShell(pid: number): boolean {
  try {
    return SHELL.test(basename(readlinkSync(`/proc/${pid}/exe`)));
  } catch {
    return false;
  }
}

function read(pid: number): ProcessInfo | undefined {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    bootId ??= readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').slice(0, 8);
  } catch {
    return undefined;
  }
  // The name is in brackets, and may itself hold spaces and brackets.
  const nameEnd = stat.lastIndexOf(')');
  const name = stat.slice(stat.indexOf('(') + 1, nameEnd);
  const fields = stat.slice(nameEnd + 2).split(' ');
  const [state, parent] = fields;
  const threads = Number(fields[17]);
  const ticksSinceBoot = fields[19];
  return {
    pid,
    started: `${bootId}-${ticksSinceBoot}`,
    parent: Number(parent),
    // A killed process reads as a zombie while its other threads still hold its sockets open.
    isZombie: state === 'X' || (state === 'Z' && threads <= 1),
    isShell: () => SHELL.test(name) || runsShell(pid),
  };
}

export const procTable: ProcessTable = tableFrom(read);
