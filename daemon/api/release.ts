/** Gives claims up, or hands them to another session. */

import { RuniError } from '../../shared/errors.js';
import type { Params, ResultOf } from '../../shared/local-api.js';
import { MANUAL } from '../../shared/overlaps.js';
import { findConflicts } from '../../shared/patterns/decide.js';
import type { Claim, ClaimDraft } from '../../shared/protocol/entries.js';
import { isLive, type RosterEntry } from '../../shared/roster.js';
import { quoted } from '../../shared/text.js';
import type { Engine } from '../engine/engine.js';
import { takeOver } from '../engine/own-claims.js';
import { askRelay, hearFrom } from '../engine/relays.js';
import { dropTheDead } from '../engine/upkeep.js';
import { sessionNamed } from '../model/sessions/caller.js';
import { manualSessionAt } from '../model/sessions/session.js';
import type { Tree } from '../model/tree.js';
import type { Workspace } from '../team/workspace.js';
import { patternIn } from './patterns.js';
import { callerOf, hereAt } from './scopes.js';

function recipientOf(engine: Engine, { workspace, repository }: Tree, typed: string): RosterEntry {
  const id = sessionNamed(engine.sessions, typed)?.id ?? typed;
  const live = workspace.roster.inRepository(repository.id).filter(isLive);
  const entry =
    live.find(({ info }) => info.id === typed) ?? live.find(({ info }) => info.session === id);
  if (entry) return entry;
  if (workspace.uplink?.connected === false) throw workspace.uplink.unreachable();
  const message = `No live session in this repository has the id ${quoted(typed)}, so nothing was released.`;
  throw new RuniError(message, 'See the ids with: runi status');
}

/** Claims can overlap while one session, or one that it started, has both. Apart, each would turn the other's holder away. */
function requireNoOverlap(
  { sessions }: Engine,
  { claims, identity }: Workspace,
  handed: Claim[],
  { info: { session } }: RosterEntry,
): void {
  const under = sessions.get(session)?.startedBy;
  const [conflict] = findConflicts(
    handed.map((claim) => ({ ...claim, session, under })),
    claims.granted.filter(({ id }) => !handed.some((claim) => claim.id === id)),
    identity.machine,
  );
  if (!conflict) return;
  const { pattern, against } = conflict;
  throw new RuniError(
    `${quoted(pattern)} overlaps ${quoted(against.pattern)}, which session ${against.holder} would keep, so nothing was released.`,
    'Have that claim released first.',
  );
}

/** The relay changes their owner in one step, so nobody can claim them in between. */
async function handOver(
  engine: Engine,
  workspace: Workspace,
  claims: Claim[],
  to: RosterEntry,
): Promise<void> {
  requireNoOverlap(engine, workspace, claims, to);
  const { machine, info } = to;
  const ids = claims.map(({ id }) => id);
  const isHere = workspace.isHere(machine);
  if (!isHere && engine.preferences.paused)
    throw new RuniError('Runi is paused, so no claim can go to another machine.', 'runi resume');
  if (!isHere || (workspace.uplink?.connected && !engine.preferences.paused))
    await askRelay(engine, workspace, { op: 'hand-over', ids, to: { machine, holder: info.id } });
  if (!isHere) {
    workspace.claims.release(({ id }) => ids.includes(id));
    return;
  }
  const owner = { session: info.session, holder: info.id, handedBy: workspace.identity.member };
  engine.commit(
    takeOver(
      engine.state.model,
      workspace,
      claims.map((claim) => ({ ...claim, ...owner })),
    ),
  );
}

export async function release(engine: Engine, params: Params<'release'>): ResultOf<'release'> {
  const here = await hereAt(engine, params.cwd);
  const { workspace, repository, root } = here.tree;
  const patterns = params.patterns.map((typed) => patternIn(here, typed));
  const session =
    (await callerOf(engine, params.caller, here.tree)) ?? manualSessionAt(engine.sessions, root);
  const isOwn = (own: ClaimDraft): boolean =>
    own.session === session?.id && own.repository === repository.id;
  const claimed = workspace.claims.granted.filter(isOwn).map(({ pattern }) => pattern);
  const unknown = patterns.find((pattern) => !claimed.includes(pattern));
  if (unknown !== undefined) {
    throw new RuniError(
      `This session has no claim on ${quoted(unknown)}, so nothing was released.`,
      claimed.length > 0
        ? `Its claims are: ${claimed.map((pattern) => quoted(pattern)).join(', ')}`
        : 'For the claim of another session on this machine, add --session ID.',
    );
  }
  const isMeant = (own: ClaimDraft): boolean =>
    isOwn(own) && (patterns.length === 0 || patterns.includes(own.pattern));
  if (params.to !== undefined) {
    await dropTheDead(engine);
    await hearFrom(engine, workspace);
  }
  const to = params.to === undefined ? undefined : recipientOf(engine, here.tree, params.to);
  const released = workspace.claims.granted.filter(isMeant);
  if (!to) workspace.claims.release(isMeant);
  else if (released.length > 0) await handOver(engine, workspace, released, to);
  // So that a teammate who claims next finds it gone.
  if (workspace.uplink?.connected) await hearFrom(engine, workspace);
  return {
    session: session?.id ?? MANUAL,
    released: released.map(({ pattern }) => pattern),
    to: to?.info.id,
  };
}
