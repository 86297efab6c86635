import { resolve } from 'node:path';
import { quote } from 'shlex';
import { RuniError, UsageError } from '../../shared/errors.js';
import type { Side } from '../../shared/finding.js';
import type { Mutes, Params } from '../../shared/local-api.js';
import { inert, quoted } from '../../shared/text.js';
import type { Engine } from '../engine/engine.js';
import { findIntegration, readRefs } from '../git/refs.js';
import { isMuted } from '../model/findings/present.js';
import { sessionNamed } from '../model/sessions/caller.js';
import type { Tree } from '../model/tree.js';
import { look } from '../platform/stamp.js';
import { patternIn } from './patterns.js';
import { BRANCH_PREFIX, type Here, inWorktree } from './scopes.js';

const MOST_MUTES = 200;

/** By its own name, or as `origin/name`. */
async function branchNamed(
  { worktree, workspace, repository }: Tree,
  typed: string,
): Promise<string | undefined> {
  const refs = await readRefs(worktree.checkout);
  if (refs.has(`refs/remotes/${typed}`)) return typed.slice(typed.indexOf('/') + 1);
  const isHeld = workspace.roster
    .inRepository(repository.id)
    .some(({ info }) => info.branch === typed);
  return isHeld || findIntegration(refs, typed) ? typed : undefined;
}

/** A session or a branch, where one has that name, and otherwise a pattern. */
async function resolveTarget(
  engine: Engine,
  here: Here,
  target: string,
): Promise<[keyof Mutes, string]> {
  if (target.startsWith(BRANCH_PREFIX))
    return ['branches', inert(target.slice(BRANCH_PREFIX.length))];
  const { workspace, repository, root } = here.tree;
  const listed = workspace.roster
    .inRepository(repository.id)
    .find(({ info }) => info.id === target || info.session === target);
  const session = listed?.info.session ?? sessionNamed(engine.sessions, target)?.id;
  if (session) return ['sessions', session];
  const { sessions, branches } = engine.preferences.mutes(root);
  if (sessions.includes(target)) return ['sessions', target];
  const branch = branches?.includes(target) ? target : await branchNamed(here.tree, target);
  if (branch === undefined) return ['patterns', patternIn(here, target)];
  if (!look(resolve(root, here.directory, target))) return ['branches', branch];
  throw new UsageError(
    `${quoted(target)} is both a branch and a path. Which do you mean?`,
    `Write ${quote(BRANCH_PREFIX + branch)} for the branch, or ${quote(`./${target}`)} for the path.`,
  );
}

export async function mute(engine: Engine, { target, ...where }: Params<'mute'>): Promise<Mutes> {
  const here = await inWorktree(engine, where);
  const mutes = engine.preferences.mutes(here.tree.root);
  if (target === undefined) return mutes;
  const [list, value] = await resolveTarget(engine, here, target);
  const muted = mutes[list] ?? [];
  if (muted.length >= MOST_MUTES) {
    const fix = 'Lift some with: runi unmute';
    throw new RuniError(`A worktree may mute ${MOST_MUTES} ${list}.`, fix);
  }
  return change(engine, here, { ...mutes, [list]: [...new Set([...muted, value])] });
}

export async function unmute(
  engine: Engine,
  { target, ...where }: Params<'unmute'>,
): Promise<Mutes> {
  const here = await inWorktree(engine, where);
  if (target === undefined) return change(engine, here, { patterns: [], sessions: [] });
  const mutes = engine.preferences.mutes(here.tree.root);
  const [list, value] = await resolveTarget(engine, here, target);
  const muted = mutes[list] ?? [];
  if (!muted.includes(value)) {
    const fix = 'See what is with: runi mute';
    throw new RuniError(`${quoted(target)} is not muted in this worktree.`, fix);
  }
  return change(engine, here, { ...mutes, [list]: muted.filter((other) => other !== value) });
}

/** Those of `mutes` that silence a finding on `path`, each as `unmute` takes it. */
export function mutesOn(mutes: Mutes, path: string, { holdings, branch }: Side): string[] {
  const other = { holding: holdings[0], branch };
  const silences = (one: Partial<Mutes>): boolean =>
    isMuted({ patterns: [], sessions: [], ...one }, path, other);
  return [
    // Without the dot, a path could be taken for a session's id.
    ...mutes.patterns.filter((one) => silences({ patterns: [one] })).map((one) => `./${one}`),
    ...mutes.sessions.filter((one) => silences({ sessions: [one] })),
    ...(mutes.branches ?? [])
      .filter((one) => silences({ branches: [one] }))
      .map((one) => BRANCH_PREFIX + one),
  ];
}

function change(engine: Engine, { tree }: Here, mutes: Mutes): Mutes {
  engine.preferences.setMutes(tree.root, mutes);
  return mutes;
}
