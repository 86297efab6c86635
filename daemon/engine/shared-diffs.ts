/** Asks teammates' machines for the diff of one file, and answers theirs. */

import type { DirectOf } from '../../shared/direct.js';
import type { Side } from '../../shared/finding.js';
import { LIMITS } from '../../shared/limits.js';
import { randomId } from '../../shared/node/ids.js';
import type { LineSpan } from '../../shared/overlap-kinds.js';
import type { ShownPath } from '../../shared/paths.js';
import type { Holder } from '../../shared/presence.js';
import type { RosterEntry } from '../../shared/roster.js';
import type { WorkFile } from '../../shared/work.js';
import type { Tree } from '../model/tree.js';
import { RateLimit } from '../platform/waiting.js';
import { passDiff, sharesDiff } from '../team/gate.js';
import type { Workspace } from '../team/workspace.js';
import { type Diff, readDiff } from '../work/read-diff.js';
import { doorOf } from './doors.js';
import type { Engine } from './engine.js';

/** `diff` is the teammate's text, and so untrusted. `whyNot` is a sentence. */
export type SharedDiff = Diff | { whyNot: string };

/** `side` is the teammate's. */
export interface Question {
  tree: Tree;
  side: Side;
  path: ShownPath;
  cached: boolean | undefined;
}

type Asked = DirectOf<'diff-wanted'>;

function obstacleTo(workspace: Workspace, { machine, info }: RosterEntry): string | undefined {
  const { uplink, replica } = workspace;
  const { member } = workspace.whereabouts(machine);
  if (!uplink?.connected) return 'The relay is out of reach.';
  if (!info.sharing.diffs) return `${member} does not share diffs.`;
  return replica.isOnline(machine) ? undefined : `${member}'s machine is offline.`;
}

/** The diff of a renamed file has content from under its new name, so both must be visible. */
async function shownIn(tree: Tree, { path, change }: WorkFile): Promise<ShownPath | undefined> {
  const newName = change?.renamedTo?.path;
  const { show } = await doorOf(tree, [path, newName]);
  return show(newName) === newName ? show(path) : undefined;
}

export class SharedDiffs {
  private readonly rate = new RateLimit(LIMITS.sharedDiffsPerMinute);

  constructor(private readonly engine: Engine) {}

  /** `path` came through the asker's door. With `cached`, an unchanged file is asked for once. */
  async ask(entry: RosterEntry, { tree, side, path, cached }: Question): Promise<SharedDiff> {
    const whyNot = obstacleTo(tree.workspace, entry);
    if (whyNot) return { whyNot };
    const file = entry.files.get(path);
    if (!(await shownIn(tree, file ?? { path }))) return { whyNot: 'Your rules hide it.' };
    const key = `their-diff ${entry.key} ${file?.change?.digest ?? file?.editedAt} ${side.lines} ${path}`;
    if (!cached) this.engine.cache.delete(key);
    return this.engine.cache.load(key, () => this.request(tree, entry, path));
  }

  async answer(workspace: Workspace, machine: string, asked: Asked): Promise<void> {
    const { clock, trees, journal } = this.engine;
    const { id, holder } = asked;
    const published = (): Holder | undefined => workspace.announcer?.told(holder);
    const isShared = sharesDiff(published(), asked.path) && this.rate.admits(clock.now());
    const entry = isShared ? workspace.ownEntry(holder) : undefined;
    const file = entry?.files.get(asked.path);
    const tree = trees.all.find((one) => one.id === entry?.info.checkout);
    const path = tree && file && (await shownIn(tree, file));
    const read =
      path && (await readDiff(tree.worktree.readers, file, this.linesAgainst(machine, tree, path)));
    // The gate is asked again, since the switch may have been turned while git ran.
    const diff = read && passDiff(published(), path, read.diff);
    workspace.sendDirect(machine, { kind: 'diff', id, diff, cut: diff ? read.cut : undefined });
    if (!diff || !entry) return;
    const { member, machine: name } = workspace.whereabouts(machine);
    const row = { root: tree.root, path, holder: `${member} on ${name}` };
    const session = { id: entry.info.session, agentSession: '' };
    journal.record(session, [{ type: 'diff', ...row, answer: 'shared' }]);
  }

  /** The lines of a file here that meet the work on another machine. */
  private linesAgainst(machine: string, tree: Tree, path: string): LineSpan[] {
    const { findings } = this.engine.forecaster.findings(tree);
    return findings.flatMap(({ sides: [own, other] }) => {
      const isAskers = other.holdings.some(({ entry }) => entry.machine === machine);
      return isAskers && own.path === path ? (own.lines ?? []) : [];
    });
  }

  private async request(
    { workspace }: Tree,
    entry: RosterEntry,
    path: string,
  ): Promise<SharedDiff> {
    const { machine, info } = entry;
    const question = { kind: 'diff-wanted', id: randomId(), holder: info.id, path } as const;
    const answer = await this.engine.calls.call(workspace, machine, question);
    if (answer?.kind === 'diff' && answer.diff)
      return { diff: answer.diff, cut: answer.cut ?? false };
    const { member } = workspace.whereabouts(machine);
    return { whyNot: `${member}'s machine ${answer ? 'gave no diff of it' : 'did not answer'}.` };
  }
}
