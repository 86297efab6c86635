/** Asks teammates' machines for the diff of one file, and answers theirs. */

import { LRUCache } from 'lru-cache';
import type { Direct } from '../../shared/direct.js';
import { LIMITS } from '../../shared/limits.js';
import type { ShownPath } from '../../shared/paths.js';
import type { Change } from '../../shared/presence.js';
import type { RosterEntry } from '../../shared/roster.js';
import { MINUTE } from '../../shared/timing.js';
import type { Tree } from '../model/tree.js';
import type { Clock } from '../platform/clock.js';
import { randomId } from '../platform/ids.js';
import { openDoor } from '../privacy/reader-door.js';
import type { Journal } from '../store/journal.js';
import type { Workspace } from '../team/workspace.js';
import { type Diff, readDiff } from '../work/read-diff.js';
import type { DirectCalls } from './direct-calls.js';
import type { Trees } from './trees.js';

/** `diff` is the teammate's text, and so untrusted. `whyNot` is a sentence. */
export type SharedDiff = Diff | { whyNot: string };

interface Parts {
  clock: Clock;
  calls: DirectCalls;
  trees: Pick<Trees, 'all'>;
  journal: Pick<Journal, 'record'>;
}

const ANSWERS_KEPT = 50;

function obstacleTo(workspace: Workspace, { machine, info }: RosterEntry): string | undefined {
  const { uplink, replica } = workspace;
  const { member } = workspace.whereabouts(machine);
  if (!uplink?.connected) return 'The relay is out of reach.';
  if (!info.sharing.diffs) return `${member} does not share diffs.`;
  return replica.isOnline(machine) ? undefined : `${member}'s machine is offline.`;
}

/** The diff of a renamed file has content from under its new name, so both must be visible. */
async function showWithNewName(
  { privacy }: Tree['worktree'],
  path: string,
  change: Change | undefined,
): Promise<ShownPath | undefined> {
  const newName = change?.renamedTo?.path;
  const { show } = await openDoor(privacy, [path, newName]);
  return show(newName) === newName ? show(path) : undefined;
}

/** Under the owner's rules as they are now. */
async function readHeld(
  { worktree }: Tree,
  { files }: RosterEntry,
  wanted: string,
): Promise<{ path: ShownPath; diff: Diff } | undefined> {
  const change = files.get(wanted)?.change;
  const path = await showWithNewName(worktree, wanted, change);
  if (!path) return undefined;
  const diff = await readDiff(worktree.readers, { path, change });
  return diff && { path, diff };
}

export class SharedDiffs {
  private readonly answers = new LRUCache<string, Promise<SharedDiff>>({ max: ANSWERS_KEPT });
  private askedAt: number[] = [];

  constructor(private readonly parts: Parts) {}

  /** `path` came through the asker's door. With `cached`, an unchanged file is asked for once. */
  async ask(
    { workspace, worktree }: Tree,
    entry: RosterEntry,
    path: ShownPath,
    cached = false,
  ): Promise<SharedDiff> {
    const whyNot = obstacleTo(workspace, entry);
    if (whyNot) return { whyNot };
    const file = entry.files.get(path);
    if (!(await showWithNewName(worktree, path, file?.change)))
      return { whyNot: 'Your rules hide it.' };
    const key = [entry.key, path, file?.change?.digest ?? file?.editedAt].join('\0');
    const answer = (cached && this.answers.get(key)) || this.request(workspace, entry, path);
    this.answers.set(key, answer);
    return answer;
  }

  async answer(
    workspace: Workspace,
    machine: string,
    { id, holder, path }: Direct & { kind: 'diff-wanted' },
  ): Promise<void> {
    const { trees, journal } = this.parts;
    const { announcer } = workspace;
    const isShared = announcer?.sharesDiffOf(holder, path) && this.takeTurn();
    const entry = isShared ? workspace.ownEntry(holder) : undefined;
    const tree = trees.all.find((one) => one.id === entry?.info.checkout);
    const read = entry && tree && (await readHeld(tree, entry, path));
    // The gate is asked again, since the switch may have been turned while git ran.
    const diff = read && announcer?.passDiff(holder, read.path, read.diff.diff);
    workspace.sendDirect(machine, {
      kind: 'diff',
      id,
      diff,
      cut: diff ? read.diff.cut : undefined,
    });
    if (!diff) return;
    const { member, machine: name } = workspace.whereabouts(machine);
    const row = { root: tree.root, path: read.path, holder: `${member} on ${name}` };
    const session = { id: entry.info.session, agentSession: '' };
    journal.record(session, [{ type: 'diff', ...row, answer: 'shared' }]);
  }

  private takeTurn(): boolean {
    const now = this.parts.clock.now();
    this.askedAt = this.askedAt.filter((at) => Math.abs(now - at) < MINUTE);
    if (this.askedAt.length >= LIMITS.sharedDiffsPerMinute) return false;
    this.askedAt.push(now);
    return true;
  }

  private async request(
    workspace: Workspace,
    { machine, info }: RosterEntry,
    path: ShownPath,
  ): Promise<SharedDiff> {
    const question = { kind: 'diff-wanted', id: randomId(), holder: info.id, path } as const;
    const answer = await this.parts.calls.call(workspace, machine, question);
    if (answer?.kind === 'diff' && answer.diff)
      return { diff: answer.diff, cut: answer.cut ?? false };
    const { member } = workspace.whereabouts(machine);
    return { whyNot: `${member}'s machine ${answer ? 'gave no diff of it' : 'did not answer'}.` };
  }
}
