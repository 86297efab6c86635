/**
 * The tracked repositories: the workspaces' and this machine's own. `find` alone gives a clone to a
 * workspace, and so decides what can be published.
 */

import { z } from 'zod';
import { uniqueBy } from '../../shared/collections.js';
import { shortHash } from '../../shared/node/ids.js';
import type { Repository } from '../../shared/protocol.js';
import type { Problem } from '../../shared/status.js';
import type { Clone } from '../git/identity.js';
import { notTracked } from '../model/notices/tracking.js';
import {
  agreementFor,
  gitDirsOf,
  isAgreedIn,
  isCloneOf,
  nameOf,
  sharesRoot,
} from '../model/repositories.js';
import type { Listing, Tracked, Tree } from '../model/tree.js';
import type { Kept, StateFiles } from '../platform/state-files.js';
import { type Agreement, storedRepository } from '../team/stored.js';
import type { Workspace } from '../team/workspace.js';
import type { Workspaces } from '../team/workspaces.js';

const registrySchema = z.object({
  local: z.array(storedRepository),
  /** Git directories that are a repository by the user's word, and not by their remotes. */
  named: z.record(z.string(), z.string()),
  /** Tracked with `--local`, and so shared with no workspace, even one that tracks it. */
  keptLocal: z.array(z.string()),
  /** Repositories that the user knows a workspace to track, by `toldKey`. */
  told: z.array(z.string()),
  /** By repository: an integration branch that was chosen for this machine alone. */
  bases: z.record(z.string(), z.string()).default({}),
});
type Stored = z.infer<typeof registrySchema>;

interface Remembering {
  namedClone?: string;
  keptLocal: boolean;
  ownBase?: string;
  /** The id under which it was known so far. */
  replaces?: string;
}

const TOLD_PREFIXES = {
  shared: '',
  'kept-local': 'local ',
  offered: 'offered ',
  dropped: 'dropped ',
};

type Told = Pick<Listing, 'repository' | 'answer'>;

function toldKey({ repository, answer }: Told): string {
  return TOLD_PREFIXES[answer] + repository.id;
}

export class Registry {
  private readonly file: Kept<Stored>;

  constructor(
    files: StateFiles,
    private readonly workspaces: Workspaces,
    changed?: () => void,
  ) {
    const format = { version: 1, schema: registrySchema, precious: true };
    const empty = { local: [], named: {}, keptLocal: [], told: [], bases: {} };
    this.file = files.keep('repositories.json', format, empty, changed);
  }

  /** A repository belongs to one workspace: the first joined that it is shared with, unless it is kept local. */
  get all(): Tracked[] {
    const workspace = this.workspaces.alone;
    const own = [...this.file.value.local, ...this.workspaces.repositoriesOfLost];
    const local = own.map((repository) => ({ repository, workspace }));
    const kept = local.filter(({ repository }) => this.isKeptLocal(repository.id));
    return uniqueBy([...kept, ...this.shared, ...local], ({ repository }) => repository.id);
  }

  /** It said what is kept local, so without it nothing may be published unasked. */
  get isLost(): boolean {
    return this.file.isLost;
  }

  /** Goes on from what is left, so that a loss is acted on once. */
  acceptLoss(): void {
    this.file.set(this.file.value);
  }

  byId(id: string): Tracked | undefined {
    return this.all.find(({ repository }) => repository.id === id);
  }

  /** A clone that a workspace only offers to take is tracked on this machine meanwhile. */
  find(clone: Clone): Tracked | undefined {
    const agreed = this.all.filter(
      (tracked) => !tracked.workspace.uplink || this.agreementsOn(clone, tracked).length > 0,
    );
    const tracked = this.match(clone, agreed);
    if (tracked) return tracked;
    const offer = this.match(clone, this.listed)?.repository;
    // Other clones may be shared under the entry's own id.
    const repository = offer && { ...offer, id: shortHash(`offered:${offer.id}`) };
    return repository && { repository, workspace: this.workspaces.alone };
  }

  /** The one that the clone is, whether or not it may be shared. */
  match(clone: Clone, among: Tracked[]): Tracked | undefined {
    const named = this.namedIdOf(clone);
    const byName = among.find(({ repository }) => repository.id === named);
    return byName ?? among.find(({ repository }) => isCloneOf(clone, repository));
  }

  /** Names a repository with the same first commit, as after a move to another owner. */
  whyUntracked(clone: Clone): Problem {
    const all = [...this.listed, ...this.all];
    const lookalike = all.find(({ repository }) => sharesRoot(clone, repository));
    return notTracked(nameOf(clone), lookalike?.repository.name);
  }

  /** What the joined workspaces track, whether or not this machine goes along. */
  get listed(): Tracked[] {
    return this.workspaces.joined.flatMap((workspace) =>
      workspace.repositories.map((repository) => {
        const base = this.file.value.bases[repository.id] ?? repository.base;
        return { repository: { ...repository, base }, workspace };
      }),
    );
  }

  /** Those that the owner has agreed to, for one clone at least. */
  get shared(): Tracked[] {
    return this.listed.filter(({ repository, workspace }) =>
      workspace.agreements.some(({ id }) => id === repository.id),
    );
  }

  /** Undefined where no workspace tracks the clone, or has until now. */
  listingOf(tracked: Tracked & { clone: Clone }): Listing | undefined {
    const isShared = tracked.workspace.uplink !== undefined;
    const entry = isShared ? tracked : this.match(tracked.clone, this.listed);
    if (!entry) return this.asDropped(tracked);
    const { repository, workspace } = entry;
    const unshared = this.isKeptLocal(tracked.repository.id) ? 'kept-local' : 'offered';
    const command = this.workspaces.trackCommand(workspace);
    return { repository, workspace, answer: isShared ? 'shared' : unshared, command };
  }

  /** The workspace's entry for a clone whose owner has said neither yes nor no. */
  offerOf(tracked: Tracked & { clone: Clone }): Listing | undefined {
    const listing = this.listingOf(tracked);
    return listing?.answer === 'offered' ? listing : undefined;
  }

  /** For `runi track`. */
  agree(clone: Clone, tracked: Tracked): void {
    if (this.agreementsOn(clone, tracked).length > 0) return;
    const { repository, workspace } = tracked;
    workspace.setAgreements([...workspace.agreements, agreementFor(clone, repository)]);
  }

  /** For `runi join`: all that it tracks now, but for what is kept local or is another's. */
  agreeToAll(workspace: Workspace, replaced: Workspace[]): void {
    const others = this.shared.filter((tracked) => !replaced.includes(tracked.workspace));
    const agreed = workspace.repositories.filter(
      ({ id }) => !this.isKeptLocal(id) && !others.some(({ repository }) => repository.id === id),
    );
    workspace.setAgreements(agreed);
    this.markTold(agreed.map((repository) => ({ repository, answer: 'shared' })));
  }

  /** After this only `runi track` or `runi join` shares the clone, whatever else is forgotten. */
  withdrawAgreements(clone: Clone): void {
    for (const tracked of this.shared) {
      const { workspace } = tracked;
      const ended = this.agreementsOn(clone, tracked);
      if (ended.length === 0) continue;
      workspace.setAgreements(workspace.agreements.filter((one) => !ended.includes(one)));
    }
  }

  isKeptLocal(id: string): boolean {
    return this.file.value.keptLocal.includes(id);
  }

  /** Also done for a workspace's repository, so that own warnings go on after `runi leave`. */
  remember(repository: Repository, how: Remembering): void {
    const { id } = repository;
    const { local, named, keptLocal, told, bases } = this.without(how.replaces ?? id);
    const known = how.replaces ? named : this.file.value.named;
    const isOther = (other: string): boolean => other !== id;
    this.file.set({
      local: [...local.filter((other) => isOther(other.id)), repository],
      named: how.namedClone ? { ...known, [how.namedClone]: id } : known,
      keptLocal: keptLocal.filter(isOther).concat(how.keptLocal ? id : []),
      told,
      bases: { ...bases, ...(how.ownBase && { [id]: how.ownBase }) },
    });
  }

  ownBaseOf(id: string): string | undefined {
    return this.file.value.bases[id];
  }

  forget(id: string): void {
    this.file.set(this.without(id));
  }

  /** The workspaces' entries for these worktrees that the user has yet to hear of. */
  untold(trees: Tree[]): Listing[] {
    const listings = trees.flatMap((tree) => this.listingOf(tree) ?? []);
    return uniqueBy(listings, toldKey).filter(
      (one) => !this.file.value.told.includes(toldKey(one)),
    );
  }

  markTold(entries: Told[]): void {
    if (entries.length === 0) return;
    const told = [...new Set([...this.file.value.told, ...entries.map(toldKey)])];
    this.file.set({ ...this.file.value, told });
  }

  /** Until the owner tracks it anew, which forgets that it was shared. */
  private asDropped({ repository, workspace }: Tracked): Listing | undefined {
    const wasShared = this.file.value.told.includes(toldKey({ repository, answer: 'shared' }));
    if (!wasShared || this.workspaces.joined.length === 0) return undefined;
    return { repository, workspace, answer: 'dropped', command: 'runi track' };
  }

  private namedIdOf(clone: Clone): string | undefined {
    return gitDirsOf(clone).flatMap((gitDir) => this.file.value.named[gitDir] ?? [])[0];
  }

  private agreementsOn(clone: Clone, { repository, workspace }: Tracked): Agreement[] {
    const agreements = workspace.agreements.filter(({ id }) => id === repository.id);
    return agreements.filter((agreement) => isAgreedIn(agreement, clone, this.namedIdOf(clone)));
  }

  private without(id: string): Stored {
    const { local, named, keptLocal, told, bases } = this.file.value;
    const { [id]: _base, ...otherBases } = bases;
    return {
      local: local.filter((repository) => repository.id !== id),
      named: Object.fromEntries(Object.entries(named).filter(([, other]) => other !== id)),
      keptLocal: keptLocal.filter((other) => other !== id),
      told: told.filter((key) => !key.endsWith(id)),
      bases: otherBases,
    };
  }
}
