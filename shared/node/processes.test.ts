import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { useWorld } from '../../test/support/use-world.js';
import {
  ancestorsOf,
  findAgentProcess,
  findDead,
  identifyProcess,
  isRunning,
} from './processes.js';
import { procTable } from './systems/proc-table.js';
import { psTable } from './systems/ps-table.js';
import { signalTable } from './systems/signal-table.js';

/** Runs a script, and gives the number that it prints. */
async function pidPrintedBy(script: string) {
  const shell = spawn('sh', ['-c', script]);
  onTestFinished(() => {
    shell.stdin.end();
  });
  const [printed] = await once(shell.stdout, 'data');
  return { shell, pid: Number(String(printed)) };
}

async function endedProcess(table) {
  const { shell, pid } = await pidPrintedBy('echo $$; read line');
  const id = identifyProcess(pid, table);
  shell.stdin.end();
  await once(shell, 'exit');
  return id;
}

const TABLES = [{ name: 'ps, as on macOS', table: psTable() }];
if (process.platform === 'linux') TABLES.push({ name: '/proc', table: procTable });

describe.each(TABLES)('by $name', ({ table }) => {
  test('the agent is the nearest process that is not a shell', async () => {
    const { shell, pid } = await pidPrintedBy(`sh -c 'echo $$; read line' || true`);

    expect(findAgentProcess(pid, table)).toEqual(identifyProcess(process.pid, table));
    const nearest = (await ancestorsOf(pid, table)).map((ancestor) => ancestor.pid);
    expect(nearest.slice(0, 4)).toEqual([pid, shell.pid, process.pid, process.ppid]);
  });

  test('a name with spaces and brackets does not shift the fields', async () => {
    const script =
      'process.title = "a) Z (b"; console.log(String(process.pid)); process.stdin.resume()';
    const { pid } = await pidPrintedBy(`exec '${process.execPath}' -e '${script}'`);

    expect((await ancestorsOf(pid, table))[1]?.pid).toBe(process.pid);
  });

  test('a zombie is dead', async () => {
    const { pid } = await pidPrintedBy('sleep 60 & echo $!; exec cat');
    const { pid: parent } = (await ancestorsOf(pid, table))[1];
    await expect.poll(() => table.read(parent).isShell()).toBe(false);
    const id = identifyProcess(pid, table);

    process.kill(pid, 'SIGKILL');

    await expect.poll(() => findDead([id], table)).toEqual([id]);
    expect(identifyProcess(pid, table)).toBeUndefined();
    expect(process.kill(pid, 0)).toBe(true);
  });

  test('a process that has ended is dead, as is one whose pid is used again', async () => {
    const self = identifyProcess(process.pid, table);
    const earlier = { pid: process.pid, started: 'earlier' };
    const ended = await endedProcess(table);

    expect([self, earlier, ended].map((id) => isRunning(id, table))).toEqual([true, false, false]);
    expect(await findDead([self, earlier, ended], table)).toEqual([earlier, ended]);
  });

  test.each([0, -1, 1.5, Number.NaN, 2 ** 40])('%s is no process', async (pid) => {
    expect(await ancestorsOf(pid, table)).toEqual([]);
  });
});

describe('with a stand-in for ps', () => {
  function standIn(script: string) {
    const program = join(useWorld().root, 'ps');
    writeFileSync(program, `#!/bin/sh\necho >>"$0.runs"\n${script}\n`, { mode: 0o700 });
    return { table: psTable(program), runs: () => readFileSync(`${program}.runs`).length };
  }

  test("macOS's rows are read, and one ps serves all", async () => {
    const { table, runs } = standIn(`
      echo '${process.pid} S+     501 Tue Mar  3 09:05:01 2026     /Applications/My App.app/claude'
      echo ' ${process.ppid} Ss       1 Tue Mar 10 09:05:01 2026     -zsh'`);
    const same = { pid: process.pid, started: '2026-Mar-3-090501' };
    const reused = { pid: process.ppid, started: '2026-Mar-3-090501' };

    expect(await findDead([same, reused], table)).toEqual([reused]);
    expect(runs()).toBe(1);
  });

  test.each(['exit 1', 'exit 0', 'echo nonsense', 'kill -9 $$'])(
    'a ps that does "%s" takes nobody for dead whose pid is in use',
    async (script) => {
      const self = identifyProcess(process.pid, psTable());
      const ended = await endedProcess(psTable());

      expect(await findDead([self, ended], standIn(script).table)).toEqual([ended]);
    },
  );
});

test('by signal alone, as on Windows, a process is dead once its pid is free', async () => {
  const self = identifyProcess(process.pid, signalTable);
  const ended = await endedProcess(signalTable);

  expect(await findDead([self, ended], signalTable)).toEqual([ended]);
});
