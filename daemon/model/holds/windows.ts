/** Who made an edit, judged by whose tools were running when it happened. */

import { z } from 'zod';
import { foldPath } from '../../../shared/paths.js';
import { MINUTE } from '../../../shared/timing.js';
import { CLOCK_LAG } from '../../platform/stamp.js';
import type { Edit } from '../../worktree/types.js';
import { placeAt, type Session } from '../sessions/session.js';

/** A scan can be held up, by a rebase for one, and then reports edits of a while ago. */
const CLOSED_KEPT_FOR = 10 * MINUTE;
const MOST_CLOSED = 32;
const MOST_OPEN = 32;

/** The time during which one of a session's tools could write. */
export const windowSchema = z.object({
  root: z.string(),
  /** The files that an edit tool named. Absent for a shell command, which may write any. */
  paths: z.array(z.string()).optional(),
  call: z.string().optional(),
  subagent: z.string().optional(),
  from: z.number(),
  to: z.number().optional(),
});

export type Window = Readonly<z.infer<typeof windowSchema>>;

/** A session that has used tools lately. */
export interface Writer {
  session: Session;
  windows: readonly Window[];
}

export interface Span {
  from: number;
  to: number;
}

function during(window: Window, span: Span): boolean {
  const began = window.from <= span.to;
  // By its file's time, an edit made just after a command can look as if made inside it.
  return began && span.from + CLOCK_LAG <= (window.to ?? Number.POSITIVE_INFINITY);
}

export function withWindow(windows: readonly Window[], window: Window): Window[] {
  const open = windows.filter(({ to }) => to === undefined);
  const closed = windows.filter(({ to }) => to && window.from - to < CLOSED_KEPT_FOR);
  return [...closed.slice(-MOST_CLOSED), ...open.slice(-MOST_OPEN), window];
}

export function isShell(window: Window): boolean {
  return window.paths === undefined;
}

function runningIn({ windows }: Writer, root: string, span: Span): Window[] {
  return windows.filter((window) => window.root === root && during(window, span));
}

export function ranShell(writer: Writer, root: string, span: Span): boolean {
  return runningIn(writer, root, span).some(isShell);
}

export function ranEditTool(writer: Writer, root: string, path: string, span: Span): boolean {
  return runningIn(writer, root, span).some((window) => names(window, path));
}

/** Where a volume folds case, a tool can name the file in another spelling than git's. */
function names({ paths }: Window, path: string): boolean {
  return paths?.some((named) => foldPath(named) === foldPath(path)) ?? false;
}

/** The subagent whose tool made an edit, where only one can have. */
export function subagentOf(writer: Writer, root: string, edit: Edit): string | undefined {
  const running = runningIn(writer, root, edit);
  const named = running.filter((window) => names(window, edit.path));
  const possible = named.length > 0 ? named : running.filter(isShell);
  const subagents = new Set(possible.map(({ subagent }) => subagent));
  return subagents.size === 1 ? [...subagents][0] : undefined;
}

/** A command can `cd` into a worktree that lies inside its own, or that its session has worked in. */
function ranShellNearby({ session, windows }: Writer, root: string, span: Span): boolean {
  const hasBeenThere = placeAt(session, root) !== undefined;
  const isAbove = (window: Window): boolean =>
    root.startsWith(`${window.root}/`) || root.startsWith(`${window.root}\\`);
  const commands = windows.filter((window) => isShell(window) && during(window, span));
  return commands.some((window) => hasBeenThere || isAbove(window));
}

/** No writer for a person's edit. */
export function authorsOf(
  writers: Writer[],
  root: string,
  span: Edit,
): { authors: Writer[]; inDoubt: boolean } {
  const named = writers.filter((writer) => ranEditTool(writer, root, span.path, span));
  const here = named.length > 0 ? named : writers.filter((writer) => ranShell(writer, root, span));
  if (here.length > 0) return { authors: here, inDoubt: here.length > 1 };
  const nearby = writers.filter((writer) => ranShellNearby(writer, root, span));
  return { authors: nearby, inDoubt: nearby.length > 0 };
}
