/** Finds where HEAD is, which files a scan has to look at, and what they are now. */

import { join } from 'node:path';
import type { History } from '../../changes/history.js';
import type { Readers } from '../../changes/readers.js';
import { readConfig } from '../../git/config.js';
import { type Entry, isSameEntry, MODES } from '../../git/objects.js';
import { isStopped, lookAtIndex } from '../../git/operation.js';
import { type DirtyFile, readStatus } from '../../git/status.js';
import type { Clock } from '../../platform/clock.js';
import { isOutOfReach, stampOf } from '../../platform/stamp.js';
import type { PrivacyRules } from '../../privacy/rules.js';
import { isRuleFile } from '../names.js';
import type { RuleWatch } from '../watch/rule-watch.js';
import { atOrUnder, type Candidates, candidatesOf, EVERYTHING, type Scope } from './candidates.js';
import { lookAtFile } from './content.js';
import type { FileState, FileStates, Measurement } from './file-state.js';
import type { GitBusy } from './git-busy.js';
import { measure } from './measure.js';
import { statesMidMerge } from './mid-merge.js';
import type { RefCache } from './ref-cache.js';
import { Renames } from './renames.js';
import { markUnlanded, withoutUndoneLandings } from './unlanded.js';

export interface Snapshot {
  /** Absent while git is in the middle of a merge or a rebase. */
  history: History | undefined;
  rules: object;
  candidates: Candidates;
  /** Of the whole worktree, whatever part was looked at. */
  states: Map<string, FileState>;
}

/** What the last scan left for a narrower one to build on. */
export interface PreviousScan {
  history: History;
  rules: object;
  states: FileStates;
}

export class ChangeReader {
  private readonly renames: Renames;

  constructor(
    private readonly readers: Readers,
    private readonly clock: Clock,
    private readonly privacy: PrivacyRules,
    private readonly refCache: RefCache,
    private readonly ruleWatch: RuleWatch,
    private readonly gitBusy: GitBusy,
  ) {
    this.renames = new Renames(readers);
  }

  /** `previous` is undefined for a worktree that was never scanned. */
  async whole(
    previous: FileStates | undefined,
    branches: string[],
    lastTip: string | undefined,
  ): Promise<Snapshot | 'busy'> {
    const { checkout } = this.readers;
    const { head, branch, dirty } = await readStatus(checkout);
    if (this.gitBusy.isLocked(dirty.keys(), this.clock.now())) return 'busy';
    await this.ruleWatch.findFiles(head, dirty.keys());
    const rules = await this.ruleWatch.version();
    const midOperation = await isStopped(checkout);
    if (midOperation && previous) {
      this.refCache.hold();
      const candidates = await this.visible(candidatesOf(dirty, new Map(), EVERYTHING, previous));
      const states = await statesMidMerge(this.readers, candidates, previous, this.clock.now());
      for (const path of await this.privacy.hiddenOrFailure(states.keys())) states.delete(path);
      return { history: undefined, rules, candidates, states };
    }
    // Without an index, as after `git clone --no-checkout`, every file looks staged for deletion.
    if (midOperation || !lookAtIndex(checkout)) {
      for (const [path, { state }] of dirty) {
        if (state === 'staged' || state === 'unmerged') dirty.delete(path);
      }
    }
    const history = await this.refCache.take({ head, branch }, branches);
    const states = await withoutUndoneLandings(checkout, previous ?? new Map(), lastTip, history);
    return this.look({ history, rules, states }, dirty, EVERYTHING);
  }

  async hinted(previousScan: PreviousScan, paths: string[]): Promise<Snapshot | 'busy' | 'wider'> {
    if (this.touchesRules(paths)) return 'wider';
    const { checkout } = this.readers;
    const hidden = await this.privacy.hiddenOrFailure(paths);
    const fresh = paths.filter((path) => {
      if (hidden.has(path)) return false;
      const state = previousScan.states.get(path);
      return state?.onTrust || state?.stamp !== stampOf(lookAtFile(join(checkout.root, path)));
    });
    if (fresh.length === 0)
      return { ...previousScan, candidates: new Map(), states: new Map(previousScan.states) };
    const { ignoreCase } = await readConfig(checkout);
    const [{ dirty }] = await Promise.all([
      readStatus(checkout, fresh),
      this.readers.attributes.read(fresh),
    ]);
    if (this.gitBusy.isLocked([], this.clock.now())) return 'busy';
    if (this.touchesRules([...dirty.keys()])) return 'wider';
    return this.look(previousScan, dirty, atOrUnder(fresh, ignoreCase));
  }

  /** Needs no `git status`, whose cost grows with the repository. */
  async named(previousScan: PreviousScan, paths: string[]): Promise<Snapshot | 'wider'> {
    const { root } = this.readers.checkout;
    // Only git can tell a file that was deleted from one outside a sparse checkout.
    if (this.touchesRules(paths) || !paths.every((path) => lookAtFile(join(root, path))))
      return 'wider';
    const heads = await this.prepare(previousScan.history, paths);
    // Where the volume folds case, a name that looks new may be git's in another spelling.
    const looksNew = paths.some((path) => !heads.get(path) && !previousScan.states.has(path));
    if (looksNew && (await readConfig(this.readers.checkout)).ignoreCase) return 'wider';
    const dirty = new Map<string, DirtyFile>();
    for (const path of paths) {
      const head = heads.get(path);
      dirty.set(path, { head, index: undefined, state: head ? 'unstaged' : 'untracked' });
    }
    return this.look(previousScan, dirty, (path) => dirty.has(path));
  }

  /** Fills the caches that a scan of `paths` reads, all at once, and gives HEAD's entries. */
  async prepare(
    history: History,
    paths: string[],
  ): Promise<ReadonlyMap<string, Entry | undefined>> {
    const [heads] = await Promise.all([
      history.headEntries.read(paths),
      this.readers.attributes.read(paths),
      this.privacy.hidden(paths),
    ]);
    return heads;
  }

  private async look(
    { history, rules, states: previous }: PreviousScan,
    dirty: ReadonlyMap<string, DirtyFile>,
    scope: Scope,
  ): Promise<Snapshot> {
    const { root } = this.readers.checkout;
    const candidates = await this.visible(candidatesOf(dirty, history.committed, scope, previous));
    const measured = await measure(
      this.readers,
      candidates,
      previous,
      history.base.shared,
      this.clock.now(),
    );
    await this.dropIgnoredLinks(measured, candidates);
    const looked = new Map<string, FileState>();
    for (const [path, measurement] of measured) {
      const committed = isSameEntry(measurement.entry, candidates.get(path)?.head);
      looked.set(path, { ...measurement, committed });
    }
    const states = new Map<string, FileState>();
    for (const [path, state] of previous) {
      // git lists nothing in a directory that it cannot enter, as if all were reverted there.
      const isUnseen = !looked.get(path)?.entry && scope(path) && isOutOfReach(join(root, path));
      if (!scope(path) || (isUnseen && (await this.privacy.hiddenOrFailure([path])).size === 0)) {
        states.set(path, state);
        looked.delete(path);
      }
    }
    const remarked = await this.renames.remarked(
      new Map([...states, ...looked]),
      history.base.tree,
    );
    const changed = new Map([...looked, ...remarked]);
    const marked = await markUnlanded(changed, history, previous, this.clock.now());
    for (const [path, state] of marked) states.set(path, state);
    return { history, rules, candidates, states };
  }

  /** A rule such as `.venv/` is meant for a link to that directory too, though git lists the link. */
  private async dropIgnoredLinks(
    measured: Map<string, Measurement>,
    candidates: Candidates,
  ): Promise<void> {
    const links = new Map<string, Entry>();
    for (const [path, { entry, change }] of measured) {
      const isLink = entry?.mode === MODES.link && change?.digest !== undefined;
      if (isLink && candidates.get(path)?.state === 'untracked') links.set(path, entry);
    }
    for (const path of await this.readers.differ.ignoredAsDirectories(links)) measured.delete(path);
  }

  private async visible(candidates: Candidates): Promise<Candidates> {
    for (const path of await this.privacy.hiddenOrFailure(candidates.keys()))
      candidates.delete(path);
    return candidates;
  }

  private touchesRules(paths: string[]): boolean {
    const touches = paths.some(isRuleFile);
    if (touches) this.ruleWatch.forget();
    return touches;
  }
}
