/** Has work parsed in the background. It answers at once, with the last reading until the next. */

import pLimit from 'p-limit';
import type { ChangedFile } from '../../../languages/index.js';
import { LIMITS } from '../../../shared/limits.js';
import { coveredLanguageOf } from '../../../shared/names/languages.js';
import { shortHash } from '../../../shared/node/ids.js';
import type { Change } from '../../../shared/presence.js';
import { beforeTakingIn } from '../../git/reflog.js';
import { settingsIn } from '../../git/run.js';
import { readObjects } from '../../git/trees.js';
import type { NamesByPath } from '../../model/findings/names.js';
import type { NamesLack } from '../../model/findings/piece.js';
import type { Tree } from '../../model/tree.js';
import type { Snapshot } from '../../work/snapshot.js';
import type { BranchWork } from '../../work/work.js';
import type { Engine } from '../engine.js';
import { publishable } from './publishable-names.js';

export interface Subject {
  /** What it is a version of, such as a worktree's branch. */
  name: string;
  /** Names its base and its changes. */
  id: string;
  /** Whose store has its objects. */
  tree: Tree;
  base: string | undefined;
  changes(): ChangedFile[];
  /** It is the tree's own, so it is published. */
  isOwn?: boolean;
  /** Whose reflog says what it has taken in. Null for a detached HEAD. */
  branch?: string | null;
  mostFiles?: number;
}

export interface Reading {
  names: NamesByPath;
  /** Why there are none, or why they are old. */
  lack?: NamesLack | undefined;
}

const NONE: NamesByPath = new Map();
const KEY_LENGTH = 12;

/** No blob's id, so the parser skips the file. */
const NOT_STORED = 'not stored';

type Changes = Iterable<readonly [string, Change]>;

export function changedFiles(changes: Changes, [disk]: Snapshot[]): ChangedFile[] {
  return Array.from(changes, ([path, { kind, baseBlob, digest }]) => {
    const stored = (!disk?.files.get(path)?.after?.knownBy && digest) || NOT_STORED;
    return { path, before: baseBlob, after: kind === 'deleted' ? undefined : stored };
  });
}

function changesOf({ files, landed, snapshots }: BranchWork): ChangedFile[] {
  const open = Array.from(files, ([path, { change }]) => [path, change] as const);
  // What has landed is part of the tree, and no longer a change.
  const done = changedFiles(landed, snapshots).map((file) => ({ ...file, before: file.after }));
  return [...changedFiles(open, snapshots), ...done];
}

/** A shallow clone lacks the first commit, so its names are keyed in a way that nobody else's are. */
export function sharesNames({ clone }: Tree): boolean {
  return clone.rootCommit !== undefined;
}

/** The text of the first commit, which only a holder of the repository has, goes into the key. */
function nameKeyOf({ clone: { rootCommit }, workspace, worktree }: Tree): Promise<string> {
  const { store, cache } = worktree.readers;
  const { salt } = workspace.identity;
  return cache.load(`name-key ${salt} ${rootCommit}`, async () => {
    const [first] = rootCommit === undefined ? [] : await readObjects(store, [rootCommit]);
    return shortHash(`${salt} ${first?.content.toString('latin1')}`, 64);
  });
}

export class NameReader {
  /** Refs take turns, so that an edit never queues behind them. */
  private readonly inTurn = pLimit(1);

  constructor(private readonly engine: Engine) {}

  /** A worktree's work on one of its branches or, with `ref`, that of a ref in its clone. */
  ofWork(tree: Tree, work: BranchWork, ref?: string): Reading {
    const name = ref ?? `${tree.id} ${work.branch}`;
    const changes = (): ChangedFile[] => changesOf(work);
    const { id, baseCommit: base, branch } = work;
    return this.of({ name, id, tree, base, changes, isOwn: !ref, branch });
  }

  of(about: Subject): Reading {
    const { tree, isOwn, mostFiles = LIMITS.parsedFilesPerWork } = about;
    const { cache, questions, publisher, forecaster, revision } = this.engine;
    const count = (): number =>
      about.changes().filter(({ path }) => coveredLanguageOf(path)).length;
    const sources = cache.once(`sources ${about.id}`, count);
    if (sources === 0) return { names: NONE };
    if (sources > mostFiles) return { names: NONE, lack: 'too-large' };
    const keying = `${tree.workspace.identity.salt} ${tree.clone.rootCommit}`;
    const subject = `names ${keying} ${about.name}`;
    const last = (): NamesByPath => questions.lastAnswer<NamesByPath>(subject) ?? NONE;
    const answer = questions.ask({
      key: `names ${keying} ${about.id} ${isOwn && tree.worktree.scanner.rules}`,
      subject,
      repository: tree.repository.id,
      source: 'parser',
      queue: isOwn ? undefined : this.inTurn,
      read: () => this.read(about, last()),
      answered: () => {
        if (!isOwn) return;
        publisher.treeChanged(tree.root);
        forecaster.changed();
        revision.bump();
      },
    });
    return typeof answer === 'string' ? { names: last(), lack: answer } : { names: answer.value };
  }

  private async read(about: Subject, previous: NamesByPath): Promise<NamesByPath> {
    const { tree, base, isOwn = false, changes } = about;
    const { readers, privacy } = tree.worktree;
    const { root, objects } = readers.store;
    // Lines first: in a burst of edits the parser would take a core from the next scan.
    if (isOwn) await tree.worktree.settling();
    const [{ environment }, key] = await Promise.all([settingsIn(readers.store), nameKeyOf(tree)]);
    const former = isOwn ? await beforeTakingIn(readers.store, about.branch) : undefined;
    const request = {
      root,
      environment,
      objects,
      base,
      former,
      changes: changes(),
      isInProgress: isOwn,
    };
    const answer = await this.engine.world.parser.read(request);
    const revealed = [...answer.values()].flatMap(({ meanings }) =>
      [...meanings.values()].flatMap(({ paths }) => paths),
    );
    const hidden = isOwn ? await privacy.hidden(new Set(revealed)) : new Set<string>();
    const keyed = (hash: string): string => shortHash(`${key}:${hash}`, KEY_LENGTH);
    return publishable(answer, { hidden, keyed, previous });
  }
}
