/** Reads the fields of a payload that nothing has validated. */
import { isAbsolute, resolve } from 'node:path';
import { RuniError } from '../../shared/errors.js';
import { LIMITS } from '../../shared/limits.js';
import { inert } from '../../shared/text.js';
import type { Happening } from '../events.js';
import { filesReadBy } from './shell-reads.js';

export type Payload = Record<string, unknown>;

export function isObject(value: unknown): value is Payload {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function objectOf(value: unknown): Payload {
  return isObject(value) ? value : {};
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function textOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

export function idOf(value: unknown): string | undefined {
  const id = textOf(value);
  return id !== '' && id.length <= LIMITS.labelLength ? id : undefined;
}

function lacks(what: string): RuniError {
  return new RuniError(
    `The hook payload has no usable ${what}.`,
    'Update Runi and the agent, and run runi setup again.',
  );
}

export function requireSession(value: unknown): string {
  const id = idOf(value);
  if (id === undefined) throw lacks('session id');
  return id;
}

/** Cursor spells a path on Windows as in a URL, `/c:/src`. On other systems that is a path as it is. */
function asSystemSpells(path: string): string {
  const fromDrive = path.replace(/^\/([a-z]:)/i, (_all, drive: string) => drive.toUpperCase());
  return isAbsolute(fromDrive) ? fromDrive : path;
}

export function requireDirectory(value: unknown): string {
  const directory = asSystemSpells(textOf(value));
  if (!isAbsolute(directory) || directory.includes('\0')) throw lacks('working directory');
  return directory;
}

export function requireEventName(value: unknown): string {
  const name = textOf(value);
  if (name === '') throw lacks('event name');
  return name;
}

/** The file that a tool with one target names. */
export function targetOf(input: unknown): string[] {
  const { file_path, notebook_path, filePath, path } = objectOf(input);
  return [textOf(file_path ?? notebook_path ?? filePath ?? path)];
}

export type Phase = 'start' | 'end';

type Editing = Extract<Happening, { paths: string[] }>;

export interface Edit {
  tool: string;
  /** As the tool names them: absolute, or relative to `cwd`. */
  targets: string[];
  cwd: unknown;
  call?: unknown;
}

function absolutePaths(targets: string[], cwd: unknown): string[] {
  const directory = requireDirectory(cwd);
  const named = targets.filter((target) => target !== '' && !target.includes('\0'));
  return [...new Set(named.map((target) => resolve(directory, asSystemSpells(target))))];
}

/** Undefined where the model named no file, which the client refuses by itself. */
export function editOf(phase: Phase, { tool, targets, cwd, call }: Edit): Editing | undefined {
  const paths = absolutePaths(targets, cwd);
  if (paths.length === 0) return undefined;
  return { type: `edit-${phase}`, tool, paths, call: idOf(call) };
}

/** Only its end is of interest: a note reaches the model after the tool has run in any case. */
export function readOf(phase: Phase, input: unknown, cwd: unknown): Happening | undefined {
  const reads = phase === 'end' ? absolutePaths(targetOf(input), cwd) : [];
  return reads.length > 0 ? { type: 'read', reads } : undefined;
}

export interface ShellCall {
  call?: unknown;
  /** The tool's arguments, with its `command`. */
  input?: unknown;
  cwd?: unknown;
}

export function shellOf(phase: Phase, { call, input, cwd }: ShellCall): Happening {
  if (phase === 'start') return { type: 'shell-start', call: idOf(call) };
  const reads = filesReadBy(textOf(objectOf(input).command), textOf(cwd));
  return { type: 'shell-end', call: idOf(call), reads };
}

/** Clients wrap the prompts that they write themselves in a tag, such as `<task-notification>`. */
const MACHINE_WRITTEN = /^<[a-z]+[-_][a-z_-]+[\s>]/;

/** A subagent's prompt is written by the model, so it has no opening either. */
export function promptOf(prompt: unknown, subagent?: unknown): Happening {
  const text = textOf(prompt).trimStart().slice(0, LIMITS.promptRead);
  const opening = inert(text.slice(0, LIMITS.promptLength)).trimEnd();
  if (subagent || opening === '' || MACHINE_WRITTEN.test(opening)) return { type: 'prompt', text };
  return { type: 'prompt', opening, text };
}

/** A client says whether a hook has already kept this turn from ending. */
export function stopOf({ stop_hook_active }: Payload): Happening {
  return { type: 'stop', canGoOn: !stop_hook_active };
}

export function startOf(source: unknown): Happening {
  if (source === 'compact') return { type: 'compact' };
  return { type: 'start', source: source === 'resume' || source === 'clear' ? source : 'new' };
}
