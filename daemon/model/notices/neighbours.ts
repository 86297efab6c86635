/** What others hold and claim, as it concerns a session that may not have touched any of it yet. */

import { MANUAL } from '../../../shared/overlaps.js';
import { boundedCovers } from '../../../shared/patterns/covers.js';
import type { HeldFile } from '../../../shared/presence.js';
import type { Claim } from '../../../shared/protocol.js';
import { isLive, type RosterEntry } from '../../../shared/roster.js';
import type { Workspace } from '../../team/workspace.js';
import { isMuted } from '../findings/present.js';
import type { View } from '../model.js';
import type { Session } from '../sessions/session.js';
import type { Tree } from '../tree.js';

/** A file that another holds, or a pattern that they claim. */
export type Interest = { tree: Tree; entry: RosterEntry; name: string } & (
  | { type: 'hold'; file: HeldFile }
  | { type: 'claim'; claim: Claim }
);

export interface Reader {
  view: View;
  session: string;
  tree: Tree;
}

export function isInCheckout({ id, workspace }: Tree, entry: RosterEntry): boolean {
  return workspace.isHere(entry.machine) && entry.info.checkout === id;
}

function isAnother({ view, session, tree }: Reader, { machine, info }: RosterEntry): boolean {
  const isOwn = tree.workspace.isHere(machine) && info.session === session;
  return !isOwn && !view.mutesAt(tree.root).sessions.includes(info.session);
}

/** Whether the holder's files are work beside the reader's, and not what it was given to go on with. */
function worksBeside(reader: Reader, entry: RosterEntry): boolean {
  const { view, tree } = reader;
  if (!isAnother(reader, entry)) return false;
  if (isLive(entry)) return !isInCheckout(tree, entry) || entry.info.agent !== MANUAL;
  const isThisWork = isInCheckout(tree, entry) && entry.info.branch === tree.worktree.work?.branch;
  return view.settings.unmerged === 'warn' && !isThisWork;
}

export function holdOf(tree: Tree, entry: RosterEntry, file: HeldFile): Interest {
  return { type: 'hold', tree, entry, name: file.path, file };
}

/** Whether it is the claim of a session that started this one. */
export function isLentTo(
  session: Session | undefined,
  workspace: Workspace,
  claim: Claim,
): boolean {
  return workspace.isHere(claim.machine) && session?.startedBy?.includes(claim.session) === true;
}

export function claimsOf(reader: Reader, isWanted?: (claim: Claim) => boolean): Interest[] {
  const { tree } = reader;
  return tree.workspace.liveClaims(tree.repository.id, isWanted).flatMap((claim) => {
    const entry = tree.workspace.roster.get(claim.machine, claim.holder);
    const isLent = isLentTo(reader.view.sessions.get(reader.session), tree.workspace, claim);
    if (!entry || isLent || !isAnother(reader, entry)) return [];
    return { type: 'claim', tree, entry, name: claim.pattern, claim };
  });
}

/** Whether the reader has muted it, or has the very same change, as on a stack of branches. */
export function isOfNoConcern({ view, tree }: Reader, interest: Interest): boolean {
  if (isMuted(view.mutesAt(tree.root), interest.name, { branch: interest.entry.info.branch }))
    return true;
  if (interest.type === 'claim' || isInCheckout(tree, interest.entry)) return false;
  const digest = interest.file.change?.digest;
  return digest !== undefined && digest === ownDigest(tree, interest.name);
}

function ownDigest(tree: Tree, path: string): string | undefined {
  const holders = tree.workspace.roster.holdersOf(tree.repository.id, path);
  const own = holders.find((entry) => isInCheckout(tree, entry));
  return own?.files.get(path)?.change?.digest;
}

export function interestsIn(reader: Reader, path: string): Interest[] {
  const { view, tree } = reader;
  const holds = tree.workspace.roster.holdersOf(tree.repository.id, path).flatMap((entry) => {
    const file = entry.files.get(path);
    return file && worksBeside(reader, entry) ? holdOf(tree, entry, file) : [];
  });
  const isCovered = boundedCovers();
  const found = [...holds, ...claimsOf(reader, ({ pattern }) => isCovered(pattern, path) === true)];
  if (found.length === 0 || isMuted(view.mutesAt(tree.root), path)) return [];
  return found.filter((interest) => !isOfNoConcern(reader, interest));
}

export function neighboursOf(reader: Reader): RosterEntry[] {
  const { workspace, repository } = reader.tree;
  return workspace.roster.inRepository(repository.id).filter((entry) => worksBeside(reader, entry));
}
