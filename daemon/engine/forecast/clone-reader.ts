/** Answers the model's questions about pieces of work, from one clone. */
import { LRUCache } from 'lru-cache';
import { ensure } from '../../../shared/collections.js';
import type { FileInWork } from '../../../shared/detectors/detector.js';
import { filesByKey, filesBySoughtKey } from '../../../shared/detectors/keys.js';
import { names } from '../../../shared/detectors/names.js';
import { LIMITS } from '../../../shared/limits.js';
import type { Bridge } from '../../../shared/lines/grade.js';
import type { SharedBase } from '../../../shared/presence.js';
import { inert } from '../../../shared/text.js';
import { type Work, workOf } from '../../../shared/work.js';
import {
  type AgainstIntegration,
  readAgainstIntegration,
  type Salter,
} from '../../changes/against-integration.js';
import { IntegrationChanges } from '../../changes/integration-changes.js';
import type { Readers } from '../../changes/readers.js';
import { withoutHiddenNames } from '../../changes/renames.js';
import { readSinceCommit } from '../../changes/since-commit.js';
import { readResets, undoneBy } from '../../changes/undone.js';
import type { BranchWork } from '../../changes/work.js';
import { mergeBase } from '../../git/base.js';
import { presentObjects } from '../../git/commits.js';
import { type NamesByPath, workWithNames } from '../../model/findings/names.js';
import {
  type Asked,
  type CloneFacts,
  INTEGRATION,
  PENDING,
  type Piece,
  type Since,
} from '../../model/findings/piece.js';
import { salterOf, saltHunks } from '../../model/salt.js';
import type { Tree } from '../../model/tree.js';
import type { Clock } from '../../platform/clock.js';
import { Branches } from './branches.js';
import { Lookups } from './lookups.js';
import { changedFiles, type NameReader, type Reading } from './name-reader.js';

/** A piece that this machine can read for itself. */
export interface OwnPiece extends Piece {
  read: { work: BranchWork; tree?: Tree; background?: boolean };
}

export function isOwn(piece: Piece): piece is OwnPiece {
  return 'read' in piece;
}

/** Each holds all that the integration branch has done since one base. */
const BASES_KEPT = 16;

const published = new WeakMap<SharedBase, Since>();

function publishedSince({ entries }: Piece, commit: string): Since | undefined {
  const base = entries
    .flatMap(({ info }) => info.sharedBases ?? [])
    .find((one) => one.commit === commit);
  if (!base) return undefined;
  return ensure(published, base, () => ({
    ...base,
    work: { base: commit, files: new Map(base.files.map((file) => [file.path, file])) },
  }));
}

function publishedBridge(old: FileInWork, newer: FileInWork, older: 0 | 1): Bridge | undefined {
  const hunks = newer.work.bridges?.find(
    ({ from, to }) => from === old.file.change?.baseBlob && to === newer.file.change?.baseBlob,
  )?.hunks;
  return hunks && { older, hunks };
}

function hasNames(work: Work): boolean {
  return filesByKey(work, names).size + filesBySoughtKey(work, names).size > 0;
}

export class CloneReader implements CloneFacts {
  readonly lookups: Lookups;
  readonly branches: Branches;
  readonly salter: Salter;
  /** Why some work in the last look has no names. */
  readonly nameLacks = new Set<Reading['lack']>();
  private readonly readers: Readers;
  private readonly bases = new LRUCache<string, Promise<IntegrationChanges | undefined>>({
    max: BASES_KEPT,
  });

  constructor(
    readonly tree: Tree,
    readonly salt: string,
    clock: Clock,
    private readonly names: NameReader,
    answered: () => void,
  ) {
    this.readers = tree.worktree.readers;
    this.salter = salterOf(salt);
    this.lookups = new Lookups(answered);
    this.branches = new Branches(this.readers, this.lookups, clock);
  }

  get integration(): CloneFacts['integration'] {
    const tip = this.branches.refs?.tip;
    if (!tip) return undefined;
    const names = { member: inert(tip.author), branch: inert(tip.name) };
    return { key: INTEGRATION, ...names, head: tip.commit, changedAt: tip.committedAt };
  }

  get edition(): object {
    return this.branches.refs?.graph ?? this;
  }

  hasLanded(commit: string | undefined): boolean {
    return this.branches.refs?.graph.has(commit) ?? false;
  }

  isAncestor(older: string | undefined, newer: string | undefined): boolean {
    return Boolean(older && newer && this.branches.refs?.graph.isAncestor(older, newer));
  }

  salted(hash: string): string {
    return this.salter.hash(hash);
  }

  /** Whether the clone lacks a commit altogether. */
  lacks(commit: string): boolean {
    const { refs } = this.branches;
    if (!refs || refs.graph.has(commit)) return false;
    const read = async (): Promise<boolean> =>
      !(await presentObjects(this.readers.checkout, [commit])).has(commit);
    return this.lookups.get({ about: refs, name: commit, background: true }, read) === true;
  }

  /** For a worktree's work if `tree` is given, and otherwise for a ref's. */
  namesOf(work: BranchWork, tree?: Tree): NamesByPath {
    return this.noted(tree ? this.names.ofWorktree(tree, work) : this.names.ofRef(this.tree, work));
  }

  against(piece: Piece): Asked<AgainstIntegration> {
    const against = this.linesAgainst(piece);
    if (!against || against === PENDING || !hasNames(against.unlanded)) return against;
    const { diff, outline, integration } = against;
    // Others' owners look for themselves, and a fetch must not set off a parse for every old base.
    if (!piece.checkout && diff.entries.size > LIMITS.parsedFilesForOthers) return against;
    const reading = this.names.of(diff, '', {
      version: diff,
      tree: this.tree,
      base: outline.base,
      changes: () =>
        Array.from(diff.entries, ([path, { before, after }]) => ({
          path,
          before: before?.blob,
          after: after?.blob,
        })),
    });
    return { ...against, integration: workWithNames(integration, this.noted(reading), outline) };
  }

  private noted({ names, lack }: Reading): NamesByPath {
    this.nameLacks.add(lack);
    return names;
  }

  private linesAgainst(piece: Piece): Asked<AgainstIntegration> {
    if (this.branches.isReading) return PENDING;
    const { refs } = this.branches;
    const { work } = piece;
    const own = isOwn(piece) ? piece.read : undefined;
    const isLocalCopy = own?.tree !== undefined && own.work.branch === refs?.tip?.name;
    const tip = ((isLocalCopy && refs?.remoteTip) || refs?.tip)?.commit;
    if (tip === undefined || work.base === undefined) return undefined;
    const { base } = work;
    const question = {
      about: work,
      name: 'against',
      inputs: [tip, this.edition],
      background: own?.background,
    };
    return this.lookups.get(question, async () => {
      const changes = await this.changesSince(base, tip);
      const landed = own?.work.landed ?? new Map();
      return (
        changes && readAgainstIntegration(this.readers, changes, { work, landed }, this.salter)
      );
    });
  }

  since(piece: Piece, commit: string): Asked<Since> {
    if (!isOwn(piece)) return publishedSince(piece, commit);
    const { work, tree, background } = piece.read;
    const since = this.lookups.get({ about: work, name: commit, background }, async () => {
      const { changes, ...place } = await readSinceCommit(
        tree?.worktree.readers ?? this.readers,
        work,
        commit,
      );
      // It is published, so its owner's rules apply. A ref's paths meet the reader's rules later.
      const hidden = (await tree?.worktree.privacy.hidden(changes.keys())) ?? new Set<string>();
      const visible = [...changes].filter(([path]) => !hidden.has(path));
      const salted = workOf(commit, visible, (change) =>
        this.salter.change(withoutHiddenNames(change, hidden)),
      );
      return { ...place, work: salted, visible };
    });
    if (!since || since === PENDING) return since;
    const reading = this.names.of(tree?.worktree ?? work, `since ${commit} ${work.branch}`, {
      version: since,
      tree: tree ?? this.tree,
      base: commit,
      changes: () => changedFiles(since.visible),
      own: tree && { onDisk: work === tree.worktree.work },
    });
    return { ...since, work: workWithNames(since.work, this.noted(reading)) };
  }

  bridge(a: FileInWork, b: FileInWork): Asked<Bridge> {
    const told = publishedBridge(a, b, 0) ?? publishedBridge(b, a, 1);
    if (told) return told;
    const graph = this.branches.refs?.graph;
    const older = this.isAncestor(a.work.base, b.work.base) ? 0 : 1;
    if (!graph || (older === 1 && !this.isAncestor(b.work.base, a.work.base))) return undefined;
    const [from, to] = (older === 0 ? [a, b] : [b, a]).map(({ file }) => file.change?.baseBlob);
    if (from === undefined || to === undefined) return undefined;
    const hunks = this.lookups.get({ about: graph, name: `${from} ${to}` }, async () => {
      const [patch] = await this.readers.differ.blobs.compare([[from, to]]);
      return patch?.hunks && saltHunks(patch.hunks, this.salt);
    });
    return hunks === PENDING ? PENDING : hunks && { older, hunks };
  }

  undone(piece: Piece): Asked<string[]> {
    const { work, tree } = isOwn(piece) && piece.checkout ? piece.read : {};
    if (!work?.lineage || !tree || work.files.size === 0) return undefined;
    const question = { about: tree, name: 'resets', inputs: [work.branch, work.lineage.head] };
    const resets = this.lookups.get(question, () =>
      readResets(tree.worktree.checkout, work.branch),
    );
    return resets === PENDING ? PENDING : resets && undoneBy(work, resets);
  }

  /** Undefined for a base that this clone lacks, or that has no history in common with `tip`. */
  private changesSince(base: string, tip: string): Promise<IntegrationChanges | undefined> {
    const { checkout } = this.readers;
    const key = `${base} ${tip}`;
    const read = async (): Promise<IntegrationChanges | undefined> => {
      const isAncestor = this.isAncestor(base, tip);
      if (!isAncestor && !(await presentObjects(checkout, [base])).has(base)) return undefined;
      const commit = isAncestor ? base : await mergeBase(checkout, base, [tip]);
      return commit === undefined
        ? undefined
        : new IntegrationChanges(this.readers, { commit, tree: commit, tip });
    };
    const reading = this.bases.get(key) ?? read();
    this.bases.set(key, reading);
    return reading.catch((error: unknown) => {
      this.bases.delete(key);
      throw error;
    });
  }
}
