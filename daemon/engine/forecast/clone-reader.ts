/** Answers the model's questions about pieces of work, from one clone, for the length of one look. */

import type { ChangedFile } from '../../../languages/index.js';
import { ensure } from '../../../shared/collections.js';
import type { FileInWork } from '../../../shared/detectors/detector.js';
import { LIMITS } from '../../../shared/limits.js';
import type { BaseDiff } from '../../../shared/lines/grade.js';
import { DEFAULT_POLICY, type Policy } from '../../../shared/policy.js';
import type { Hunk, SharedBase } from '../../../shared/presence.js';
import { inert } from '../../../shared/text.js';
import { HOUR } from '../../../shared/timing.js';
import type { Trial } from '../../../shared/trials.js';
import { type Work, workOf } from '../../../shared/work.js';
import { mergeBases } from '../../git/base.js';
import { hasCommit } from '../../git/commits.js';
import type { Conflict } from '../../git/merge-tree.js';
import { mayBreakWith, workWithNames } from '../../model/findings/names.js';
import {
  type Asked,
  type CloneFacts,
  PENDING,
  type Piece,
  type Since,
} from '../../model/findings/piece.js';
import type { Tree } from '../../model/tree.js';
import type { Cache } from '../../platform/cache.js';
import { type AgainstIntegration, readAgainstIntegration } from '../../work/against-integration.js';
import { type Branch, type Branches, readBranches } from '../../work/branches.js';
import { headOffRemotes } from '../../work/closed-branch.js';
import { readHistory } from '../../work/history.js';
import { IntegrationChanges } from '../../work/integration-changes.js';
import { readLinear } from '../../work/linear-branches.js';
import type { Mishap } from '../../work/mishaps/mishap.js';
import type { Past } from '../../work/mishaps/past.js';
import { readWork } from '../../work/read-work.js';
import type { Readers } from '../../work/readers.js';
import { readSinceCommit } from '../../work/since-commit.js';
import type { Snapshot } from '../../work/snapshot.js';
import { type BranchWork, idOfWork } from '../../work/work.js';
import type { Engine } from '../engine.js';
import { askPast, mishapsOf } from './mishaps.js';
import { changedFiles } from './name-reader.js';
import { isOwn } from './own-piece.js';

const published = new WeakMap<SharedBase, Work>();

function publishedSince({ entries }: Piece, commit: string): Since | undefined {
  const bases = entries.flatMap(({ info }) => info.sharedBases ?? []);
  const base = bases.find((one) => one.commit === commit);
  if (!base) return undefined;
  const changes = base.files.map(({ path, change }) => [path, change] as const);
  return { ...base, work: ensure(published, base, () => workOf(commit, changes)) };
}

function publishedBaseDiff(old: FileInWork, newer: FileInWork, older: 0 | 1): BaseDiff | undefined {
  const hunks = newer.work.baseDiffs?.find(
    ({ from, to }) => from === old.file.change?.baseBlob && to === newer.file.change?.baseBlob,
  )?.hunks;
  return hunks && { older, hunks };
}

/** A prompt waits for what is `urgent`, and what is in the `background` takes turns. */
type Urgency = 'urgent' | 'soon' | 'background';

function urgencyOf(piece: Piece): Urgency {
  return isOwn(piece) && piece.read.background ? 'background' : 'urgent';
}

export class CloneReader implements CloneFacts {
  readonly name: string;
  readonly now: number;
  readonly cache: Cache;
  /** As last read, also while they are read again. */
  readonly branches: Branches | undefined;
  readonly areBranchesCurrent: boolean;
  /** git has failed to answer some question of this look. */
  hasFailed = false;
  private readonly readers: Readers;
  private readonly againsts = new Map<Piece, Asked<AgainstIntegration>>();
  private readonly pasts = new Map<Piece, Asked<Past>>();

  /** `tree` is the worktree through which the clone is read. */
  constructor(
    readonly tree: Tree,
    readonly engine: Engine,
  ) {
    const now = engine.clock.now();
    this.now = now;
    const { readers } = tree.worktree;
    const { base } = tree.repository;
    this.readers = readers;
    this.cache = readers.cache;
    this.name = `${tree.repository.id} ${readers.checkout.commonDir}`;
    // Branches grow too old to count without anything happening to them.
    const key = `${readers.refs.id} ${base} ${Math.floor(now / HOUR)}`;
    const current = this.ask('branches', key, () => readBranches(readers, now, base));
    this.areBranchesCurrent = current !== PENDING;
    this.branches = current === PENDING ? this.lastAnswer<Branches>('branches') : current;
  }

  get id(): string {
    return `${this.branches?.graph.id} ${Object.values(this.merging)}`;
  }

  get answersId(): number {
    return this.engine.questions.teammatesRevision;
  }

  get merging(): CloneFacts['merging'] {
    const { followsRenames = true, clone } = this.branches ?? {};
    const stopsAtMovedDirectories = clone?.config.merge.directoryRenames !== 'none';
    return { followsRenames, stopsAtMovedDirectories };
  }

  get defaultTarget(): string | undefined {
    return this.branches?.targets.all[0]?.branch;
  }

  get policy(): Policy {
    return this.branches?.targets.policy ?? DEFAULT_POLICY;
  }

  get trials(): readonly Trial[] {
    return this.engine.trials.of(this.tree.repository.id) ?? [];
  }

  /** For work that this machine has read, perhaps before its target's branch was deleted. */
  targetOfOwn({ target = '' }: BranchWork): string | undefined {
    return this.branches?.tips.has(target) ? target : this.defaultTarget;
  }

  targetOf({ target = '' }: Piece): ReturnType<CloneFacts['targetOf']> {
    const tip = this.branches?.tips.get(target)?.tip;
    if (!tip) return undefined;
    const names = { member: inert(tip.author), branch: inert(tip.name) };
    return { ...names, head: tip.commit, changedAt: tip.committedAt };
  }

  hasLanded(commit: string | undefined): boolean {
    return this.branches?.graph.has(commit) ?? false;
  }

  isAncestor(older: string | undefined, newer: string | undefined): boolean {
    return Boolean(older && newer && this.branches?.graph.isAncestor(older, newer));
  }

  /** Whether the clone lacks a commit altogether. */
  lacks(commit: string): Asked<boolean> {
    if (!this.branches || this.hasLanded(commit)) return false;
    const read = async (): Promise<boolean> => !(await hasCommit(this.readers.store, commit));
    return this.ask(`lacks ${commit}`, this.branches.clone.remote.id, read, 'background');
  }

  /** While it is read again, `work` is as it last was. */
  workOn(
    { id, name, commit, isLocal }: Branch,
    background: boolean,
  ): { work?: BranchWork; isCurrent: boolean } {
    const { readers, branches } = this;
    if (!branches) return { work: undefined, isCurrent: false };
    const { clone, targets, graph } = branches;
    const position = {
      head: commit,
      branch: isLocal ? name : null,
      pushedAs: name,
      clone,
      targets,
    };
    const pushed = isLocal && readers.pushedHeads?.in(readers.checkout, clone.refs).get(name);
    const read = async (): Promise<BranchWork> => {
      const linear =
        background && !isLocal ? await readLinear(readers, branches, commit) : undefined;
      return readWork(readers, await readHistory(readers, { ...position, linear }));
    };
    const inputs = `${graph.id} ${readers.attributes.id} ${commit} ${JSON.stringify(pushed)}`;
    const work = this.ask(`work ${id}`, inputs, read, background ? 'background' : 'urgent');
    if (work !== PENDING) return { work, isCurrent: true };
    return { work: this.lastAnswer(`work ${id}`), isCurrent: false };
  }

  against(piece: Piece): Asked<AgainstIntegration> {
    if (!this.againsts.has(piece)) this.againsts.set(piece, this.askAgainst(piece));
    return this.againsts.get(piece);
  }

  past(piece: Piece): Asked<Past> {
    return ensure(this.pasts, piece, () => askPast(this, piece));
  }

  withNames(piece: Piece, against: AgainstIntegration): ReturnType<CloneFacts['withNames']> {
    const { unlanded, integration, landed } = against;
    if (!mayBreakWith(unlanded)) return { work: integration, lack: undefined };
    const { tip, outline, diff } = landed;
    const changes = (): ChangedFile[] =>
      [...diff.entries].map(([path, file]) => ({
        path,
        before: file.before?.blob,
        after: file.after?.blob,
      }));
    const { names, lack } = this.engine.names.of({
      name: `${this.name} since ${outline.base}`,
      id: `${outline.base} ${tip}`,
      tree: this.tree,
      base: outline.base,
      changes,
      // Others' owners look for themselves, and a fetch must not set off a parse for every old base.
      mostFiles: piece.checkout ? undefined : LIMITS.parsedFilesForOthers,
    });
    return { work: workWithNames(integration, names, outline), lack };
  }

  since(piece: Piece, commit: string): Asked<Since> {
    if (!isOwn(piece)) return publishedSince(piece, commit);
    const { work, tree } = piece.read;
    const read = async (): Promise<Since> => {
      const readers = tree?.worktree.readers ?? this.readers;
      const { changes, ...place } = await readSinceCommit(readers, work.withHidden ?? work, commit);
      // It is published, so its owner's rules apply. A ref's paths meet the reader's rules later.
      const hidden = await tree?.worktree.privacy.hidden(changes.keys());
      return { ...place, work: workOf(commit, changes, (path) => hidden?.has(path) ?? false) };
    };
    const id = `${work.id} ${commit} ${tree?.worktree.scanner.rules}`;
    const since = this.ask(`since ${piece.key} ${commit}`, id, read, urgencyOf(piece));
    if (since === PENDING) return PENDING;
    const visible = [...since.work.files.values()].flatMap(({ path, change, hidden }) =>
      change && !hidden ? [[path, change] as const] : [],
    );
    const { names, lack } = this.engine.names.of({
      name: `${piece.key} since ${commit}`,
      id,
      tree: tree ?? this.tree,
      base: commit,
      changes: () => changedFiles(visible, work.snapshots),
      isOwn: tree !== undefined,
    });
    return { ...since, work: workWithNames(since.work, names), namesLack: lack };
  }

  baseDiff(a: FileInWork, b: FileInWork): Asked<BaseDiff> {
    const told = publishedBaseDiff(a, b, 0) ?? publishedBaseDiff(b, a, 1);
    if (told) return told;
    const older = this.isAncestor(a.work.base, b.work.base) ? 0 : 1;
    if (older === 1 && !this.isAncestor(b.work.base, a.work.base)) return undefined;
    const [from, to] = (older === 0 ? [a, b] : [b, a]).map(({ file }) => file.change?.baseBlob);
    if (from === undefined || to === undefined) return undefined;
    const read = async (): Promise<Hunk[] | undefined> =>
      (await this.readers.blobs.compare([[from, to]]))[0]?.hunks;
    const hunks = this.ask(`lines ${from} ${to}`, `${this.branches?.clone.objectsId}`, read);
    return hunks === PENDING ? PENDING : hunks && { older, hunks };
  }

  merge(
    pieces: [Piece, Piece],
    [mine, theirs]: [Snapshot[], Snapshot[]],
    into?: string,
  ): Asked<Conflict[]> {
    // As in a merge that is made there, a worktree's own attributes apply.
    const tree = pieces.filter(isOwn).find(({ read }) => read.tree)?.read.tree;
    const { merger, attributes } = tree?.worktree.readers ?? this.readers;
    const merge = (pair: [Snapshot, Snapshot]): Promise<Conflict[] | undefined> =>
      into ? merger.mergeInTurn(into, pair) : merger.merge(pair);
    const read = async (): Promise<Conflict[] | undefined> => {
      const merges = mine.flatMap((a) => theirs.map((b) => merge([a, b])));
      const verdicts = await Promise.all(merges);
      return verdicts.every((verdict) => verdict !== undefined) ? verdicts.flat() : undefined;
    };
    const ids = [mine, theirs].map((snapshots) => snapshots.map(({ id }) => id));
    const key = `${this.branches?.clone.objectsId} ${attributes.id} ${ids.join(' ')} ${into}`;
    // Those of one look share a process, so they take no turns.
    const about = `${into ? 'land' : 'merge'} ${pieces.map((piece) => piece.key)}`;
    return this.ask(about, key, read, tree ? 'urgent' : 'soon');
  }

  mishaps(piece: Piece, others: Piece[]): Asked<Mishap[]> {
    return mishapsOf(this, piece, others);
  }

  isSame(machine: string, token: string, hash: string): boolean | undefined {
    return this.engine.sameContent.ask(this.tree, { machine, token, hash });
  }

  private askAgainst(piece: Piece): Asked<AgainstIntegration> {
    const { readers, branches } = this;
    if (!branches || !this.areBranchesCurrent) return PENDING;
    const { work } = piece;
    const own = isOwn(piece) ? piece.read : undefined;
    const tips = branches.tips.get(piece.target ?? '');
    const isLocalCopy = own?.tree !== undefined && own.work.branch === tips?.tip?.name;
    const tip = ((isLocalCopy && tips?.remoteTip) || tips?.tip)?.commit;
    const { base } = work;
    if (tip === undefined || base === undefined) return undefined;
    const told = piece.entries.flatMap(({ info }) => info.landed ?? []);
    const landed = own?.work.landed ?? new Map(told.map(({ path, change }) => [path, change]));
    const mayBeClosed = piece.teammate && piece.branch !== piece.target;
    const offRemotes = mayBeClosed ? headOffRemotes(piece, branches) : undefined;
    const read = async (): Promise<AgainstIntegration | undefined> => {
      const commit = await this.mergeBase(base, tip);
      if (commit === undefined) return undefined;
      const range = { commit, tree: commit, tip };
      const changes = new IntegrationChanges(readers, branches.clone.objectsId, range);
      const wasDeleted = offRemotes !== undefined && (await hasCommit(readers.store, offRemotes));
      return readAgainstIntegration(readers, changes, { work, landed, wasDeleted });
    };
    const idOfLanded = landed.size > 0 && idOfWork(workOf(base, landed));
    const key = `${branches.graph.id} ${tip} ${readers.attributes.id} ${idOfWork(work)} ${idOfLanded} ${offRemotes}`;
    return this.ask(`against ${piece.key}`, key, read, urgencyOf(piece));
  }

  /** Undefined for a base that this clone lacks, or that has no history in common with `tip`. */
  private async mergeBase(base: string, tip: string): Promise<string | undefined> {
    if (this.isAncestor(base, tip)) return base;
    const { store } = this.readers;
    return (await hasCommit(store, base)) ? (await mergeBases(store, base, tip))[0] : undefined;
  }

  private lastAnswer<Answer>(subject: string): Answer | undefined {
    return this.engine.questions.lastAnswer(`${subject} ${this.name}`);
  }

  /** `inputs` name all that the answer on that subject depends on. */
  ask<Answer>(
    about: string,
    inputs: string,
    read: () => Promise<Answer>,
    urgency: Urgency = 'urgent',
  ): Answer | typeof PENDING {
    const subject = `${about} ${this.name}`;
    const answer = this.engine.questions.ask({
      key: `${subject} ${inputs}`,
      subject,
      repository: this.tree.repository.id,
      source: 'git',
      isUrgent: urgency === 'urgent',
      queue: urgency === 'background' ? this.engine.forecaster.background : undefined,
      read,
    });
    this.hasFailed ||= answer === 'failed';
    return typeof answer === 'string' ? PENDING : answer.value;
  }
}
