/**
 * Node starts a program by copying its own process, which in a test worker costs several times
 * what a run of git does. So one small shell stays, and starts the programs in its place.
 */
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import {
  closeSync,
  fstatSync,
  ftruncateSync,
  mkdtempSync,
  openSync,
  readSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Outcome, RunOptions } from './run.js';

type Place = Pick<RunOptions, 'cwd' | 'env'>;

/** A pipe that can be read without the event loop, which those of `spawn` cannot. */
function openPipe(path: string): { reading: number; writing: number } {
  execFileSync('mkfifo', [path]);
  // Opening one end alone waits for the other.
  const both = openSync(path, 'r+');
  const ends = { reading: openSync(path, 'r'), writing: openSync(path, 'w') };
  closeSync(both);
  return ends;
}

/** Leaves the file empty for the next program. */
function takeText(file: number): string {
  const bytes = Buffer.alloc(fstatSync(file).size);
  readSync(file, bytes, { position: 0 });
  ftruncateSync(file);
  return bytes.toString();
}

function quoted(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}

/** It ends with this process, when its input closes. */
class Shell {
  private readonly commands: number;
  private readonly exitCodes: number;
  private readonly stdout: number;
  private readonly stderr: number;

  constructor() {
    const folder = mkdtempSync(join(tmpdir(), 'runi-shell-'));
    const commands = openPipe(join(folder, 'commands'));
    const exitCodes = openPipe(join(folder, 'exit-codes'));
    this.commands = commands.writing;
    this.exitCodes = exitCodes.reading;
    this.stdout = openSync(join(folder, 'stdout'), 'a+');
    this.stderr = openSync(join(folder, 'stderr'), 'a+');
    rmSync(folder, { recursive: true });

    const stdio = [commands.reading, exitCodes.writing, this.stderr, this.stdout];
    spawn('/bin/sh', { cwd: '/', env: {}, stdio }).unref();
    closeSync(commands.reading);
    closeSync(exitCodes.writing);
  }

  run(command: string[], { cwd, env }: Place): Outcome {
    const variables = Object.entries(env)
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => `${name}=${value}`);
    const words = ['/usr/bin/env', '-i', ...variables, ...command].map(quoted).join(' ');
    const script = [
      `cd -P ${quoted(resolve(cwd))} && ${words} </dev/null >&3 3>&-`,
      'code=$?',
      // While a process is in a folder, no watcher hears of that folder's removal.
      'cd /',
      'echo $code',
    ];
    writeFileSync(this.commands, `${script.join('\n')}\n`);

    const reply = Buffer.alloc(8);
    const length = readSync(this.exitCodes, reply);
    if (length === 0) throw new Error('The shell that starts programs has ended.');
    const code = Number(reply.toString('utf8', 0, length));
    return { code, stdout: takeText(this.stdout), stderr: takeText(this.stderr) };
  }
}

let shell: Shell | undefined;

export function runSync(program: string, args: string[], place: Place): Outcome {
  if (process.platform === 'win32') {
    const options = { ...place, maxBuffer: 1 << 28, encoding: 'utf8' } as const;
    const { status, stdout, stderr } = spawnSync(program, args, options);
    return { code: status, stdout, stderr };
  }
  shell ??= new Shell();
  return shell.run([program, ...args], place);
}
