/** Windows' own Node, under Wine, with a scratch home. No Windows git runs there. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  closeSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { findProgram, findTool } from '../support/programs.js';
import { type Outcome, scratchEnvironment } from '../support/run.js';

const WINE = findProgram('wine') as string;
const NODE = findTool('windows-node', 'node.exe') as string;

/** Wine shows the whole file system as drive Z. */
export function windowsPath(path: string): string {
  return `Z:${path.replaceAll('/', '\\')}`;
}

export class Wine {
  readonly root = mkdtempSync(join(tmpdir(), 'runi-wine-'));
  private readonly env = {
    ...scratchEnvironment(this.root),
    WINEPREFIX: join(this.root, 'prefix'),
    WINEPATH: windowsPath(dirname(NODE)),
    WINEDEBUG: '-all',
    // Or it offers to download .NET and a browser engine.
    WINEDLLOVERRIDES: 'mscoree,mshtml=',
  };

  async start(): Promise<void> {
    mkdirSync(this.env.WINEPREFIX);
    await this.run(WINE, ['wineboot', '-i']);
    await this.run(WINE, ['winecfg', '-v', 'win10']);
  }

  /** Wine sets USERPROFILE itself, so the home is changed from inside. */
  node(home: string, args: string[], input = ''): Promise<Outcome> {
    const preload = join(home, 'home.cjs');
    writeFileSync(preload, 'process.env.USERPROFILE = __dirname;');
    return this.run(WINE, [NODE, '--require', windowsPath(preload), ...args], input);
  }

  cmd(line: string[]): Promise<Outcome> {
    return this.run(WINE, ['cmd', '/c', ...line]);
  }

  /** Ends the processes of this prefix, and no other's. */
  async close(): Promise<void> {
    await this.run('wineserver', ['--kill']);
    await this.run('wineserver', ['--wait']);
    rmSync(this.root, { recursive: true, force: true });
  }

  /** Through files, since Windows' Node cannot use a Linux pipe. */
  private async run(command: string, args: string[], input = ''): Promise<Outcome> {
    const folder = mkdtempSync(join(this.root, 'run-'));
    const [stdin, stdout, stderr] = [join(folder, 'in'), join(folder, 'out'), join(folder, 'err')];
    writeFileSync(stdin, input);
    const stdio = [openSync(stdin, 'r'), openSync(stdout, 'w'), openSync(stderr, 'w')];
    const child = spawn(command, args, { cwd: this.root, env: this.env, stdio });
    for (const descriptor of stdio) closeSync(descriptor);
    const [code] = await once(child, 'exit');
    return { code, stdout: readFileSync(stdout, 'utf8'), stderr: readFileSync(stderr, 'utf8') };
  }
}
