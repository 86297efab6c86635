/** Grades pairs of holdings, asking git in the background where their bases differ. */
import { ensure } from '../../shared/collections.js';
import { gradeChanges, needsBridge } from '../../shared/lines/grade.js';
import type { Grade } from '../../shared/overlap-kinds.js';
import type { Change, Hunk } from '../../shared/presence.js';
import type { Holding } from '../../shared/roster.js';
import { SECOND } from '../../shared/timing.js';
import { readBridge } from '../git/bridge.js';
import { saltHunks } from '../model/salt.js';
import { Queues } from '../platform/waiting.js';
import type { Tree, Trees } from './trees.js';

type Bridge = { older: 0 | 1; hunks: Hunk[] };
type Base = { commit: string; blob: string };

/** Stands in for a grade that git is still being asked about. It is never told to a session. */
export const UNDECIDED: Grade = { kind: 'same-file', reason: 'different-bases' };

const MOST_BRIDGES = 4_000;
/** A blob that was missing may have been fetched since. */
const RETRY_MISSING_AFTER = 30 * SECOND;

interface Lookup {
  bridge?: Bridge | undefined;
  /** Absent while git is being asked. */
  answeredAt?: number;
}

function baseOf({ entry, file }: Holding): Base | undefined {
  const commit = entry.info.baseCommit;
  const blob = file.change?.baseBlob;
  return commit && blob ? { commit, blob } : undefined;
}

function isWorthAskingAgain({ bridge, answeredAt }: Lookup): boolean {
  return !bridge && answeredAt !== undefined && Date.now() - answeredAt > RETRY_MISSING_AFTER;
}

export class Grader {
  private readonly grades = new WeakMap<Change, WeakMap<Change, Grade>>();
  private readonly lookups = new Map<string, Lookup>();
  private readonly running = new Set<Promise<void>>();
  private readonly queues = new Queues();

  constructor(
    private readonly trees: Trees,
    private readonly changed: () => void,
  ) {}

  readonly lines = (mine: Holding, theirs: Holding): Grade => {
    const a = mine.file.change;
    const b = theirs.file.change;
    if (!a || !b) return gradeChanges(a, b);
    const known = ensure(this.grades, a, () => new WeakMap<Change, Grade>());
    const remembered = known.get(b);
    if (remembered) return remembered;
    if (!needsBridge(a, b)) return ensure(known, b, () => gradeChanges(a, b));
    const { bridge, answeredAt } = this.lookUp(mine, theirs);
    if (answeredAt === undefined) return UNDECIDED;
    return bridge ? ensure(known, b, () => gradeChanges(a, b, bridge)) : gradeChanges(a, b);
  };

  /** Resolves when git has answered what it is being asked. Undefined if that is nothing. */
  settling(): Promise<unknown> | undefined {
    return this.running.size > 0 ? Promise.all(this.running) : undefined;
  }

  /** For when a fetch may have brought what was missing. */
  forgetMissing(): void {
    for (const [key, { bridge, answeredAt }] of this.lookups) {
      if (!bridge && answeredAt !== undefined) this.lookups.delete(key);
    }
  }

  private lookUp(mine: Holding, theirs: Holding): Lookup {
    const a = baseOf(mine);
    const b = baseOf(theirs);
    const clones = this.trees.ofRepository(mine.entry.info.repository);
    const tree = clones.find(({ id }) => id === mine.entry.info.checkout) ?? clones[0];
    if (!a || !b || !tree) return { answeredAt: 0 };

    const key = [tree.id, tree.workspace.identity.salt, a.blob, b.blob, b.commit].join(' ');
    const known = this.lookups.get(key);
    if (known && !isWorthAskingAgain(known)) return known;

    const [oldest] = this.lookups.keys();
    if (oldest !== undefined && this.lookups.size >= MOST_BRIDGES) this.lookups.delete(oldest);
    // While git is asked again, the last answer stands.
    const lookup: Lookup = known ? { answeredAt: Date.now() } : {};
    this.lookups.set(key, lookup);
    const asking = this.queues
      .run(tree.id, () => this.ask(tree, a, b))
      .then((bridge) => {
        Object.assign(lookup, { bridge, answeredAt: Date.now() });
        this.running.delete(asking);
        if (bridge || !known) this.changed();
      });
    this.running.add(asking);
    return lookup;
  }

  private async ask(tree: Tree, a: Base, b: Base): Promise<Bridge | undefined> {
    const bridge = await readBridge(tree.worktree.checkout, a, b).catch(() => undefined);
    return bridge && { ...bridge, hunks: saltHunks(bridge.hunks, tree.workspace.identity.salt) };
  }
}
