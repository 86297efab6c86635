/** macOS and the BSDs list their processes through `ps`. */
import { execFile, execFileSync } from 'node:child_process';
import { basename } from 'node:path';
import { promisify } from 'node:util';
import { SECOND } from '../../timing.js';
import { type ProcessInfo, type ProcessTable, SHELL } from './process-table.js';

const COLUMNS = ['-o', 'pid=,stat=,ppid=,lstart=,comm='];
const ROW = /^ *(\d+) +(\S+) +(\d+) +\w+ (\w+) +(\d+) (\d\d):(\d\d):(\d\d) (\d+) +(.*)$/gm;

const OPTIONS = {
  encoding: 'utf8',
  env: { PATH: '/bin:/usr/bin', LC_ALL: 'C', TZ: 'UTC' },
  timeout: 2 * SECOND,
  maxBuffer: 16 * 1024 * 1024,
} as const;

function parse(output: string): ProcessInfo[] {
  return Array.from(output.matchAll(ROW), (row): ProcessInfo => {
    const [, pid, state = '', parent, month, day, hour, minute, second, year, command = ''] = row;
    return {
      pid: Number(pid),
      started: `${year}-${month}-${day}-${hour}${minute}${second}`,
      parent: Number(parent),
      isZombie: state.startsWith('Z'),
      isShell: () => SHELL.test(basename(command.trim())),
    };
  });
}

export function psTable(program = 'ps'): ProcessTable {
  async function list(...selection: string[]): Promise<ProcessInfo[]> {
    try {
      const { stdout } = await promisify(execFile)(program, [...COLUMNS, ...selection], OPTIONS);
      return parse(stdout);
    } catch {
      return [];
    }
  }

  return {
    read(pid: number): ProcessInfo | undefined {
      try {
        const args = [...COLUMNS, '-p', String(pid)];
        return parse(execFileSync(program, args, { ...OPTIONS, stdio: 'pipe' }))[0];
      } catch {
        return undefined;
      }
    },
    readMany: (pids) => list('-p', pids.join(',')),
    async snapshot() {
      const all = new Map((await list('-A')).map((info) => [info.pid, info]));
      return (pid) => all.get(pid);
    },
  };
}
