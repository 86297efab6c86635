/** Has work parsed in the background. It answers at once, with the last reading until the next. */
import { isDeepStrictEqual } from 'node:util';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { ChangedFile } from '../../../languages/index.js';
import { ensure } from '../../../shared/collections.js';
import { LIMITS } from '../../../shared/limits.js';
import { coveredLanguageOf } from '../../../shared/names/languages.js';
import type { Change } from '../../../shared/presence.js';
import { ParsingThread } from '../../changes/names/thread.js';
import type { BranchWork } from '../../changes/work.js';
import { gitEnvironment } from '../../git/run.js';
import type { NamesByPath } from '../../model/findings/names.js';
import { salterOf } from '../../model/salt.js';
import type { Tree } from '../../model/tree.js';
import type { Clock } from '../../platform/clock.js';
import { publishable } from './publishable-names.js';

export interface Subject {
  /** It is read again when this is another object. */
  version: object;
  /** Whose clone has its objects. */
  tree: Tree;
  base: string | undefined;
  changes(): ChangedFile[];
  /** It is the tree's own, so it is published, and `onDisk` unless it is on another branch. */
  own?: { onDisk: boolean };
}

export interface Reading {
  names: NamesByPath;
  /** Why there are none, or why they are old. */
  lack?: 'failed' | 'too-large';
}

interface Slot extends Reading {
  subject: Subject;
  salt: string;
  isDue: boolean;
  running?: Promise<void>;
}

const NONE: NamesByPath = new Map();
/** A worktree has one for each of its branches and each commit that it shares with others. */
const SLOTS_PER_OWNER = 64;

export function changedFiles(changes: Iterable<readonly [string, Change]>): ChangedFile[] {
  return Array.from(changes, ([path, { kind, baseBlob, digest }]) => ({
    path,
    before: baseBlob,
    after: kind === 'deleted' ? undefined : (digest ?? 'unknown'),
  }));
}

function changesOf({ files, landed = new Map() }: BranchWork): ChangedFile[] {
  const open = changedFiles(Array.from(files, ([path, { change }]) => [path, change]));
  // What has landed is part of the tree, and no longer a change.
  return [...open, ...changedFiles(landed).map((file) => ({ ...file, before: file.after }))];
}

export class NameReader {
  private readonly thread: ParsingThread;
  private readonly slots = new WeakMap<object, LRUCache<string, Slot>>();
  private readonly running = new Set<Slot>();
  /** Refs take turns, so that an edit never queues behind them. */
  private readonly inTurn = pLimit(1);
  private isStopped = false;

  constructor(
    clock: Clock,
    private readonly changed: (root: string) => void,
  ) {
    this.thread = new ParsingThread(clock);
  }

  /** A worktree's work on one of its branches. */
  ofWorktree(tree: Tree, work: BranchWork): Reading {
    return this.of(tree.worktree, `branch ${work.branch}`, {
      version: work,
      tree,
      base: work.baseCommit,
      changes: () => changesOf(work),
      own: { onDisk: work === tree.worktree.work },
    });
  }

  ofRef(tree: Tree, work: BranchWork): Reading {
    const changes = (): ChangedFile[] => changesOf(work);
    return this.of(work, '', { version: work, tree, base: work.baseCommit, changes });
  }

  /** The reading lasts as long as `owner` does. */
  of(owner: object, name: string, subject: Subject): Reading {
    const { salt } = subject.tree.workspace.identity;
    const slots = ensure(this.slots, owner, () => new LRUCache({ max: SLOTS_PER_OWNER }));
    if (slots.get(name)?.salt !== salt) slots.delete(name);
    const slot: Slot = slots.get(name) ?? { subject, salt, names: NONE, isDue: true };
    slots.set(name, slot);
    slot.isDue ||= slot.subject.version !== subject.version;
    slot.subject = subject;
    if (slot.isDue && !slot.running) this.start(slot);
    return slot;
  }

  /** For a change of ignore rules, or another try at what failed. */
  reread(owner: object): void {
    for (const slot of this.slots.get(owner)?.values() ?? []) slot.isDue = true;
  }

  /** Resolves when the readings now running in a repository end. Undefined if there are none. */
  settling({ repository }: Tree): Promise<unknown> | undefined {
    const open = [...this.running].filter(
      (slot) => slot.subject.tree.repository.id === repository.id,
    );
    return open.length > 0 ? Promise.all(open.map(({ running }) => running)) : undefined;
  }

  stop(): void {
    this.isStopped = true;
    this.thread.stop();
  }

  private start(slot: Slot): void {
    const { subject } = slot;
    slot.isDue = false;
    const changes = subject.changes();
    const sources = changes.filter(({ path }) => coveredLanguageOf(path)).length;
    if (sources === 0 || sources > LIMITS.parsedFilesPerWork) {
      [slot.names, slot.lack] = [NONE, sources > 0 ? 'too-large' : undefined];
      return;
    }
    const read = (): Promise<NamesByPath | undefined> => this.read(slot, subject, changes);
    this.running.add(slot);
    slot.running = (subject.own ? read() : this.inTurn(read))
      .catch(() => undefined)
      .then((names) => {
        const differs = names !== undefined && !isDeepStrictEqual(names, slot.names);
        if (differs) slot.names = names;
        slot.lack = names ? undefined : 'failed';
        slot.running = undefined;
        this.running.delete(slot);
        if (this.isStopped) return;
        if (slot.isDue) this.start(slot);
        if (differs) this.changed(subject.tree.root);
      });
  }

  private async read(
    slot: Slot,
    { tree, base, own }: Subject,
    changes: ChangedFile[],
  ): Promise<NamesByPath | undefined> {
    if (this.isStopped) return undefined;
    const { checkout, privacy } = tree.worktree;
    const onDisk = own?.onDisk ?? false;
    const environment = gitEnvironment(checkout);
    const answer = await this.thread.read({
      root: checkout.root,
      environment,
      base,
      changes,
      onDisk,
    });
    if (!answer) return undefined;
    const revealed = [...answer.values()].flatMap(({ meanings }) =>
      [...meanings.values()].flatMap(({ paths }) => paths),
    );
    const hidden = own ? await privacy.hidden(new Set(revealed)) : new Set<string>();
    return publishable(answer, { hidden, salted: salterOf(slot.salt).hash, previous: slot.names });
  }
}
