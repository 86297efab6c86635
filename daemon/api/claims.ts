import { claimsWanted } from '../../shared/direct.js';
import { RuniError, UsageError } from '../../shared/errors.js';
import { LIMITS } from '../../shared/limits.js';
import type { ClaimAnswer, Params } from '../../shared/local-api.js';
import { randomId } from '../../shared/node/ids.js';
import type { ShownPath } from '../../shared/paths.js';
import { covers } from '../../shared/patterns/covers.js';
import type { ClaimConflict, ClaimDraft } from '../../shared/protocol.js';
import { isLive } from '../../shared/roster.js';
import { inert } from '../../shared/text.js';
import { DAY, isoTime, TIMING } from '../../shared/timing.js';
import { doorOf } from '../engine/doors.js';
import type { Engine } from '../engine/engine.js';
import { hearFrom } from '../engine/relays.js';
import { dropTheDead } from '../engine/upkeep.js';
import { placeAt, type Session } from '../model/sessions/session.js';
import type { Tree } from '../model/tree.js';
import { openDoor } from '../privacy/reader-door.js';
import { patternIn } from './patterns.js';
import { callerOf, type Here, hereAt } from './scopes.js';

type Conflicts = ClaimAnswer['conflicts'];
type Held = ClaimAnswer['held'];

const MOST_HELD_LISTED = 200;

function checkRequest({ patterns, note = '', ttl = TIMING.claimDefault }: Params<'claim'>): void {
  if (patterns.length === 0)
    throw new UsageError('There is no pattern to claim.', 'Give one, such as src/auth/**');
  if (patterns.length > LIMITS.patternsPerClaim) {
    const message = `One claim may have ${LIMITS.patternsPerClaim} patterns, and this has ${patterns.length}.`;
    throw new UsageError(message, 'Claim their directory, or make several claims.');
  }
  if (note.length > LIMITS.noteLength) {
    const message = `A note may have ${LIMITS.noteLength} characters, and this has ${note.length}.`;
    throw new UsageError(message, 'Shorten it.');
  }
  if (ttl <= 0 || ttl > TIMING.claimMax) {
    const message = `A claim lasts up to ${TIMING.claimMax / DAY} days.`;
    throw new UsageError(message, 'Give a time such as --ttl 2h');
  }
}

async function refuseIgnored({ worktree }: Tree, patterns: string[]): Promise<ShownPath[]> {
  const { show, showAll } = await openDoor(worktree.privacy, patterns);
  const hidden = patterns.find((pattern) => !show(pattern));
  if (hidden === undefined) return showAll(patterns);
  const rule = (await worktree.privacy.explain(hidden)) ?? 'a rule';
  const message = `Pattern ${patterns.indexOf(hidden) + 1} of the claim is ignored by ${rule}, and Runi names no ignored path to anyone.`;
  throw new RuniError(message, 'Leave that pattern out, or change the rule.');
}

/** An MCP server stays in the directory where it was started, while its session moves on. */
function treeFor(engine: Engine, here: Here, caller: Session | undefined): Tree {
  const current = engine.trees.get(caller?.current ?? '');
  return current?.repository.id === here.tree.repository.id ? current : here.tree;
}

async function describeConflicts(tree: Tree, conflicts: ClaimConflict[]): Promise<Conflicts> {
  const names = conflicts.flatMap(({ against, witness }) =>
    [against.pattern].concat(witness ?? []),
  );
  const { show } = await doorOf(tree, names);
  return conflicts.map(({ pattern, against, witness }) => {
    const theirs = show(against.pattern);
    return {
      pattern,
      against: theirs ?? null,
      witness: (theirs && show(witness ?? undefined)) ?? null,
      member: against.member,
      session: against.holder,
      note: theirs && against.note && inert(against.note),
    };
  });
}

async function heldUnder(tree: Tree, session: string, patterns: string[]): Promise<Held> {
  const { workspace, repository } = tree;
  const isCovered = (path: string): boolean => patterns.some((pattern) => covers(pattern, path));
  const paths = [...workspace.roster.pathsIn(repository.id)].filter(isCovered);
  const held: Held = [];
  for (const path of (await doorOf(tree, paths)).showAll(paths)) {
    for (const { machine, info } of workspace.roster
      .holdersOf(repository.id, path)
      .filter(isLive)) {
      const { member } = workspace.whereabouts(machine);
      if (info.session !== session) held.push({ path, member, session: info.id });
    }
  }
  return held.slice(0, MOST_HELD_LISTED);
}

export async function claim(engine: Engine, params: Params<'claim'>): Promise<ClaimAnswer> {
  checkRequest(params);
  const here = await hereAt(engine, params.cwd);
  const typed = new Set(params.patterns.map((pattern) => patternIn(here, pattern)));
  const patterns = await refuseIgnored(here.tree, [...typed]);
  await here.tree.worktree.settling();
  const { workspace, repository } = here.tree;
  if (!workspace.uplink?.connected) await hearFrom(engine, workspace);
  await dropTheDead(engine);

  const now = engine.clock.now();
  const caller = await callerOf(engine, params.caller, here.tree);
  // One session that claims for another means that one's worktree.
  const { session: named, pid } = params.caller ?? {};
  const asker = named === undefined ? undefined : await callerOf(engine, { pid }, here.tree);
  const isMeantHere = named !== undefined && (!asker || asker.id === caller?.id);
  const tree = treeFor(engine, here, isMeantHere ? undefined : caller);
  const { root } = tree;
  const session = caller?.id ?? engine.state.manualIdAt(root);
  engine.commit({ type: caller ? 'entered' : 'person-active', session, root, at: now });
  const holder = placeAt(engine.sessions.get(session), root)?.id ?? session;
  const expiresAt = now + (params.ttl ?? TIMING.claimDefault);
  const note = params.note ? inert(params.note, LIMITS.noteLength) : undefined;
  const common = {
    repository: repository.id,
    session,
    under: caller?.startedBy,
    holder,
    expiresAt,
  };
  // Claiming a pattern again renews it.
  const own = workspace.claims.granted.filter((old) => old.holder === holder);
  const drafts = patterns.map((pattern) => {
    const renewed = own.find((old) => old.pattern === pattern);
    return { id: renewed?.id ?? randomId(), pattern, note: note ?? renewed?.note, ...common };
  });

  const patience = (): Promise<void> =>
    new Promise((resolve) => engine.clock.after(TIMING.relayRequest, resolve));
  const { decidedBy, conflicts } = await workspace.claims.claim(drafts, patience);
  const granted = conflicts.length === 0;
  if (granted) {
    // The same claim may have been made twice at once. A session that ended meanwhile keeps nothing.
    const isReplaced = (old: ClaimDraft): boolean =>
      old.holder === holder && typed.has(old.pattern) && !drafts.some(({ id }) => id === old.id);
    const hasEnded = (old: ClaimDraft): boolean =>
      old.session === session && engine.sessions.get(session)?.state === 'ended';
    workspace.claims.release((old) => isReplaced(old) || hasEnded(old));
  }
  for (const [machine, wanted] of claimsWanted(holder, conflicts)) {
    // The relay tells other machines.
    if (workspace.isHere(machine)) workspace.sendDirect(machine, wanted);
  }
  const answer = granted ? 'granted' : 'refused';
  const row = { type: 'claim' as const, root, holder: conflicts[0]?.against.member, answer };
  engine.commit({ type: 'log', session, rows: patterns.map((path) => ({ ...row, path })) });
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
