/** When each agent last sent a hook: the modification time of an empty file with its name. */
import { readdirSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Home, makePrivateDirectory } from './home.js';

function markOf(home: Home, agent: string): string {
  return join(home.root, 'last-hook', agent);
}

export function recordHook(home: Home, agent: string, at: number): void {
  const mark = markOf(home, agent);
  try {
    makePrivateDirectory(dirname(mark));
    writeFileSync(mark, '');
    utimesSync(mark, new Date(at), new Date(at));
  } catch {
    // It is only ever shown, and a full disk is reported by the state that matters.
  }
}

export function readLastHook(home: Home, agent: string): number | undefined {
  return statSync(markOf(home, agent), { throwIfNoEntry: false })?.mtimeMs;
}

export function hasHookSince(home: Home, time: number): boolean {
  const folder = markOf(home, '');
  try {
    return readdirSync(folder).some((agent) => (readLastHook(home, agent) ?? 0) >= time);
  } catch {
    return false;
  }
}
