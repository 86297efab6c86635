/** Grades pairs of holdings, asking git in the background where their bases differ. */
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { ensure } from '../../shared/collections.js';
import { gradeChanges, needsBridge } from '../../shared/lines/grade.js';
import type { Grade } from '../../shared/overlap-kinds.js';
import { holdingsOf } from '../../shared/overlaps.js';
import type { Change, Hunk } from '../../shared/presence.js';
import type { Holding, RosterChange } from '../../shared/roster.js';
import { SECOND } from '../../shared/timing.js';
import { readBridge } from '../git/bridge.js';
import { UNDECIDED } from '../model/findings/own.js';
import { saltHunks } from '../model/salt.js';
import type { Tree } from '../model/tree.js';
import type { Clock } from '../platform/clock.js';
import { within } from '../platform/waiting.js';
import type { Workspace } from '../team/workspace.js';
import type { Trees } from './trees.js';

type Bridge = { older: 0 | 1; hunks: Hunk[] };
type Base = { commit: string; blob: string };

/** Few enough pairs that grading them all is no burden on a file that everyone holds. */
const MOST_GRADED_AHEAD = 16;
const GRADES_WAIT = 10 * SECOND;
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

function isWorthAskingAgain({ bridge, answeredAt }: Lookup, now: number): boolean {
  return !bridge && answeredAt !== undefined && now - answeredAt > RETRY_MISSING_AFTER;
}

export class Grader {
  private readonly grades = new WeakMap<Change, WeakMap<Change, Grade>>();
  private readonly lookups = new LRUCache<string, Lookup>({ max: MOST_BRIDGES });
  private readonly running = new Set<Promise<void>>();
  private readonly inTurn = pLimit(2);

  constructor(
    private readonly clock: Clock,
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

  /** Does, as the roster changes, the work that a prompt would otherwise have to wait for. */
  gradeAhead(workspace: Workspace, changes: RosterChange[]): void {
    for (const changed of changes.filter(({ left }) => !left)) {
      const { repository } = changed.entry.info;
      const count = workspace.roster.holdersOf(repository, changed.file.path).length;
      if (count < 2 || count > MOST_GRADED_AHEAD) continue;
      for (const other of holdingsOf(workspace.roster, repository, changed.file.path)) {
        if (other.entry === changed.entry) continue;
        if (workspace.isHere(other.entry.machine)) this.lines(other, changed);
        if (workspace.isHere(changed.entry.machine)) this.lines(changed, other);
      }
    }
  }

  /** Computes once more if the first time raised questions for git, after their answers. */
  async withGrades<T>(compute: () => T): Promise<T> {
    const first = compute();
    const grading = this.settling();
    if (!grading) return first;
    await within(GRADES_WAIT, grading, this.clock);
    return compute();
  }

  /** Resolves when git has answered what it is being asked. Undefined if that is nothing. */
  settling(): Promise<unknown> | undefined {
    return this.running.size > 0 ? Promise.all(this.running) : undefined;
  }

  /** For when a fetch may have brought what was missing. */
  forgetMissing(): void {
    for (const [key, { bridge, answeredAt }] of [...this.lookups]) {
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
    if (known && !isWorthAskingAgain(known, this.clock.now())) return known;

    // While git is asked again, the last answer stands.
    const lookup: Lookup = known ? { answeredAt: this.clock.now() } : {};
    this.lookups.set(key, lookup);
    const asking = this.inTurn(() => this.ask(tree, a, b)).then((bridge) => {
      Object.assign(lookup, { bridge, answeredAt: this.clock.now() });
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
