import { setTimeout as sleep } from 'node:timers/promises';
import { RuniError } from '../../shared/errors.js';
import { LIMITS } from '../../shared/limits.js';
import type { ClaimAnswer, Params, Results } from '../../shared/local-api.js';
import { MANUAL } from '../../shared/overlaps.js';
import { covers } from '../../shared/patterns/covers.js';
import type { ClaimConflict, ClaimDraft } from '../../shared/protocol.js';
import { isLive } from '../../shared/roster.js';
import { inert, quoted } from '../../shared/text.js';
import { DAY, TIMING } from '../../shared/timing.js';
import type { Core } from '../core.js';
import { callerIn, type Here, hearFromRelay, hereAt } from '../engine/scopes.js';
import type { Tree } from '../engine/trees.js';
import { dropTheDead } from '../engine/upkeep.js';
import { ensurePlace, type Session } from '../model/sessions/session.js';
import { randomId } from '../platform/ids.js';
import { patternIn } from './patterns.js';
import { isoTime } from './status.js';

const MOST_HELD_LISTED = 200;

function checkRequest({ patterns, note = '', ttl = TIMING.claimDefault }: Params<'claim'>): void {
  const refuse = (message: string, fix: string): never => {
    throw new RuniError(message, fix, { usage: true });
  };
  if (patterns.length === 0)
    refuse('There is no pattern to claim.', 'Give one, such as src/auth/**');
  if (patterns.length > LIMITS.patternsPerClaim) {
    refuse(
      `One claim may have ${LIMITS.patternsPerClaim} patterns, and this has ${patterns.length}.`,
      'Claim their directory, or make several claims.',
    );
  }
  if (note.length > LIMITS.noteLength) {
    refuse(
      `A note may have ${LIMITS.noteLength} characters, and this has ${note.length}.`,
      'Shorten it.',
    );
  }
  if (ttl <= 0 || ttl > TIMING.claimMax) {
    refuse(`A claim lasts up to ${TIMING.claimMax / DAY} days.`, 'Give a time such as --ttl 2h');
  }
}

async function refuseIgnored({ worktree }: Tree, patterns: string[]): Promise<void> {
  const [hidden] = await worktree.privacy.hidden(patterns);
  if (hidden === undefined) return;
  const rule = (await worktree.privacy.explain(hidden)) ?? 'a rule';
  throw new RuniError(
    `Pattern ${patterns.indexOf(hidden) + 1} of the claim is ignored by ${rule}, and Runi names no ignored path to anyone.`,
    'Leave that pattern out, or change the rule.',
  );
}

/** An MCP server stays in the directory where it was started, while its session moves on. */
function treeFor(core: Core, here: Here, session: Session, named: boolean): Tree {
  const current = named ? undefined : core.trees.get(session.current ?? '');
  return current?.repository.id === here.tree.repository.id ? current : here.tree;
}

async function describeConflicts(
  tree: Tree,
  conflicts: ClaimConflict[],
): Promise<ClaimAnswer['conflicts']> {
  const names = conflicts.flatMap(({ against, witness }) => [
    against.pattern,
    witness ?? against.pattern,
  ]);
  const hidden = await tree.worktree.privacy.hidden(names);
  return conflicts.map(({ pattern, against, witness }) => {
    const isHidden = hidden.has(against.pattern);
    return {
      pattern,
      against: isHidden ? null : against.pattern,
      witness: isHidden || witness === null || hidden.has(witness) ? null : witness,
      member: against.member,
      session: against.holder,
      note: isHidden ? undefined : against.note && inert(against.note),
    };
  });
}

async function heldUnder(
  tree: Tree,
  session: Session,
  patterns: string[],
): Promise<ClaimAnswer['held']> {
  const { workspace, repository } = tree;
  const paths = [...workspace.roster.pathsIn(repository.id)].filter((path) =>
    patterns.some((pattern) => covers(pattern, path)),
  );
  const hidden = await tree.worktree.privacy.hidden(paths);
  return paths
    .filter((path) => !hidden.has(path))
    .flatMap((path) =>
      workspace.roster
        .holdersOf(repository.id, path)
        .filter((entry) => isLive(entry) && entry.info.session !== session.id)
        .map(({ machine, info }) => ({
          path,
          member: workspace.whereabouts(machine).member,
          session: info.id,
        })),
    )
    .slice(0, MOST_HELD_LISTED);
}

export async function claim(core: Core, params: Params<'claim'>): Promise<ClaimAnswer> {
  checkRequest(params);
  const here = await hereAt(core, params.cwd);
  const patterns = [...new Set(params.patterns.map((typed) => patternIn(here, typed)))];
  await refuseIgnored(here.tree, patterns);
  await here.tree.worktree.settling();
  const { workspace, repository } = here.tree;
  if (!workspace.uplink?.connected) await hearFromRelay(core, workspace);
  dropTheDead(core);

  const now = Date.now();
  const session =
    callerIn(core, params.caller, here.tree) ?? core.sessions.manual(here.tree.root, now);
  const tree = treeFor(core, here, session, params.caller?.session !== undefined);
  const holder = ensurePlace(session, tree.root).id;
  core.sessions.changed(session);
  const expiresAt = now + (params.ttl ?? TIMING.claimDefault);
  const note = params.note ? inert(params.note, LIMITS.noteLength) : undefined;
  const common = { repository: repository.id, session: session.id, holder, note, expiresAt };
  const drafts = patterns.map((pattern): ClaimDraft => ({ id: randomId(), pattern, ...common }));

  const patience = (): Promise<void> => sleep(TIMING.relayRequest, undefined, { ref: false });
  const { decidedBy, conflicts } = await workspace.claims.claim(drafts, patience);
  const granted = conflicts.length === 0;
  if (granted) {
    // Claiming a pattern again renews it. A session that ended meanwhile keeps nothing.
    const isReplaced = (old: ClaimDraft): boolean =>
      old.holder === holder &&
      patterns.includes(old.pattern) &&
      !drafts.some(({ id }) => id === old.id);
    const hasEnded = (old: ClaimDraft): boolean =>
      session.state === 'ended' && old.session === session.id;
    workspace.claims.release((old) => isReplaced(old) || hasEnded(old));
    core.publisher.flush();
  }
  const answer = granted ? 'granted' : 'refused';
  const rival = conflicts[0]?.against.member;
  core.journal.record(
    session,
    patterns.map((path) => ({ type: 'claim', root: tree.root, path, holder: rival, answer })),
  );
  return {
    granted,
    decidedBy,
    session: holder,
    patterns,
    expiresAt: granted ? isoTime(expiresAt) : undefined,
    conflicts: await describeConflicts(tree, conflicts),
    held: granted ? await heldUnder(tree, session, patterns) : [],
  };
}

export async function release(core: Core, params: Params<'release'>): Promise<Results['release']> {
  const here = await hereAt(core, params.cwd);
  const { workspace, repository, root } = here.tree;
  const patterns = params.patterns.map((typed) => patternIn(here, typed));
  const session = callerIn(core, params.caller, here.tree) ?? core.sessions.find(MANUAL, root);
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
  const released = workspace.claims.release(
    (own) => isOwn(own) && (patterns.length === 0 || patterns.includes(own.pattern)),
  );
  // So that a teammate who claims next finds it gone.
  if (workspace.uplink?.connected) await hearFromRelay(core, workspace);
  return { session: session?.id ?? MANUAL, released: released.map(({ pattern }) => pattern) };
}
