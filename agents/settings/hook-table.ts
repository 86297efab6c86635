/** The `hooks` of a settings file: for each event a list of handlers, or of groups of handlers. */
import type { Mode } from '../../shared/settings.js';
import { listOf, objectOf } from '../common/payload.js';
import { commandOf, isRuniHook } from './commands.js';
import type { JsonDocument, JsonPath } from './json-document.js';

export type HookTable = Record<string, object>;
/** For each event, the tools that it is run for, or null for all. */
export type Matchers = Record<string, string | null>;

export interface FoundHook {
  event: string;
  /** Of the whole group, unless the user has put a handler of their own in it. */
  path: JsonPath;
  /** The place of the entry in the event's list, and of the handler in the entry. */
  position: [number, number];
  /** The entry as it would be with this handler alone. */
  entry: object;
  command: string;
}

/** One group for each event, with its matcher where it has one. */
export function hookGroups(handlerOf: (event: string) => object, matchers: Matchers): HookTable {
  const groups = Object.entries(matchers).map(([event, matcher]) => [
    event,
    { ...(matcher && { matcher }), hooks: [handlerOf(event)] },
  ]);
  return Object.fromEntries(groups);
}

/** The tools after which a hook runs. Reads are many, so only the mode that notes them pays. */
export function hookedTools(mode: Mode, writing: string[], reading: string): string[] {
  return mode === 'autonomous' ? [...writing, reading] : writing;
}

export function exactly(names: string[]): string {
  return `^(${names.join('|')})$`;
}

function hooksInEntry(event: string, entry: unknown, index: number): FoundHook[] {
  const group = objectOf(entry);
  const handlers = group.hooks ? listOf(group.hooks) : [entry];
  const path = ['hooks', event, index];
  return [...handlers.entries()]
    .filter(([, handler]) => isRuniHook(handler))
    .map(([place, handler]) => ({
      event,
      path: handlers.length > 1 ? [...path, 'hooks', place] : path,
      position: [index, place],
      entry: group.hooks ? { ...group, hooks: [handler] } : group,
      command: commandOf(handler),
    }));
}

export function findRuniHooks(document: JsonDocument): FoundHook[] {
  return Object.entries(objectOf(document.get(['hooks']))).flatMap(([event, entries]) =>
    listOf(entries).flatMap((entry, index) => hooksInEntry(event, entry, index)),
  );
}
