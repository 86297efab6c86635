/** `~/.runi/bin/runi`: the one path that agents' settings name, whichever Node and Runi are current. */
import { accessSync, constants, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, RuniError } from '../errors.js';
import { type Home, makePrivateDirectory } from './home.js';
import { replaceFile } from './replace-file.js';
import { IS_WINDOWS } from './systems/current.js';
import type { Install } from './systems/launcher-files.js';
import { shLauncher } from './systems/sh-launcher.js';
import { NODE_LAUNCHER, windowsLauncher } from './systems/windows-launcher.js';

const filesOf = IS_WINDOWS ? windowsLauncher : shLauncher;

export function launcherPathOf(home: Home): string {
  return join(home.bin, IS_WINDOWS ? NODE_LAUNCHER : 'runi');
}

function isInPlace(path: string, script: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return readFileSync(path, 'utf8') === script;
  } catch {
    return false;
  }
}

/** Replaces each file as a whole, since a shell may be halfway through reading it. */
export function writeLauncher(home: Home, install: Install): void {
  for (const [name, script] of Object.entries(filesOf(home, install))) {
    const path = join(home.bin, name);
    if (isInPlace(path, script)) continue;
    try {
      makePrivateDirectory(home.bin);
      replaceFile(path, script, { mode: 0o700 });
    } catch (error) {
      throw new RuniError(
        `Cannot write ${path}, which agents' hooks run: ${messageOf(error)}`,
        'Free some disk space or correct the permissions there, then: runi daemon restart',
      );
    }
  }
}

export function removeLauncher(home: Home): void {
  for (const name of Object.keys(filesOf(home, { node: '', dist: '' }))) {
    rmSync(join(home.bin, name), { force: true });
  }
}
