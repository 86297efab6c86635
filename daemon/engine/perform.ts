/** What follows, for the rest of the daemon, from a change in a worktree or a workspace. */
import type { Core } from '../core.js';
import { applyScan } from '../model/holds/scans.js';
import { followRoster } from '../model/notices/follow-roster.js';
import { leaveWorktree } from '../model/sessions/lifetime.js';
import { addPending, placeAt } from '../model/sessions/session.js';
import type { Workspace, WorkspaceEvents } from '../team/workspace.js';
import type { Tree, TreeEvents } from './trees.js';

function holdersIn(core: Core, tree: Tree): Set<string> {
  return new Set(core.sessions.live.flatMap((session) => placeAt(session, tree.root)?.id ?? []));
}

/** A new ignore rule withdraws the claims that name what it hides. */
async function releaseHiddenClaims(core: Core, tree: Tree): Promise<void> {
  const { claims } = tree.workspace;
  const holders = holdersIn(core, tree);
  const patterns = claims.granted.filter(({ holder }) => holders.has(holder)).map((c) => c.pattern);
  if (patterns.length === 0) return;
  const hidden = await tree.worktree.privacy.hidden(patterns);
  claims.release(({ holder, pattern }) => holders.has(holder) && hidden.has(pattern));
}

function releaseClaimsOf(core: Core, tree: Tree, workspace: Workspace): void {
  const holders = holdersIn(core, tree);
  workspace.claims.release(({ holder }) => holders.has(holder));
}

/** The parts are built with these, so each finds the finished core when it is called. */
export function treeReactions(getCore: () => Core): TreeEvents {
  return {
    scanned(tree, scan): void {
      const core = getCore();
      applyScan(core.sessions, tree, scan);
      core.publisher.scanned(tree, scan.departed);
      releaseHiddenClaims(core, tree).catch(core.problems.reportError);
      core.revision.bump();
    },
    moved(tree, from): void {
      const core = getCore();
      releaseClaimsOf(core, tree, from.workspace);
      core.publisher.withdraw(tree, { removed: false });
    },
    closed(tree, why): void {
      const core = getCore();
      leaveWorktree(core, tree.root);
      core.publisher.withdraw(tree, { removed: why === 'removed' });
    },
    failed: (error) => getCore().problems.reportError(error),
  };
}

export function workspaceReactions(getCore: () => Core): WorkspaceEvents {
  return {
    rosterChanged: (workspace, changes) => followRoster(getCore(), workspace, changes),
    repositoriesChanged: () => getCore().trees.rebind(),
    claimsLost(claims, why): void {
      const core = getCore();
      const [first] = claims;
      const session = first && core.sessions.get(first.session);
      const place = session?.places.find(({ id }) => id === first?.holder);
      if (!session || !place) return;
      const [conflict] = 'conflicts' in why ? why.conflicts : [];
      addPending(session, {
        type: 'claim-lost',
        root: place.root,
        patterns: claims.map(({ pattern }) => pattern),
        member: conflict?.against.member,
        witness: conflict?.witness ?? undefined,
        failure: 'failure' in why ? why.failure : undefined,
      });
      core.sessions.changed(session);
    },
    claimsChanged: () => getCore().publisher.everythingChanged(),
    changed: () => getCore().revision.bump(),
    failed: (error) => getCore().problems.reportError(error),
  };
}
