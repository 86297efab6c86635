/** Puts the tests' scratch folders on a tmpfs, where the system has one and TMPDIR is not set. */
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const TMPFS = '/dev/shm';
const ROOM_NEEDED = 2 ** 30;

function hasRoom(): boolean {
  try {
    const { bavail, bsize } = statfsSync(TMPFS);
    return bavail * bsize >= ROOM_NEEDED;
  } catch {
    return false;
  }
}

/** Hooks and launchers are scripts, and a container may mount its tmpfs with `noexec`. */
function runsScripts(folder: string): boolean {
  const script = join(folder, 'probe');
  writeFileSync(script, '#!/bin/sh\n', { mode: 0o700 });
  return spawnSync(script).status === 0;
}

export default function setup(): (() => void) | undefined {
  if (process.env.TMPDIR || !hasRoom()) return undefined;
  const folder = mkdtempSync(join(TMPFS, 'runi-'));
  if (runsScripts(folder)) process.env.TMPDIR = folder;
  return () => rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
}
