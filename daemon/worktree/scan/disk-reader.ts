/** Finds where HEAD is, which files a scan has to look at, and what they are now. */

import { join } from 'node:path';
import { keysWhere } from '../../../shared/collections.js';
import { isDecoded } from '../../../shared/paths.js';
import { entriesAt } from '../../git/commits.js';
import { readConfig } from '../../git/config.js';
import type { Entries } from '../../git/objects.js';
import { isStopped, lookAtIndex } from '../../git/operation.js';
import { type DirtyFile, type GitStatus, readStatus } from '../../git/status.js';
import { isOutOfReach, stampOf } from '../../platform/stamp.js';
import type { History } from '../../work/history.js';
import { type BranchWork, pathsInWork, withId, withoutPaths } from '../../work/work.js';
import { isRuleFile } from '../names.js';
import type { Worktree } from '../open.js';
import { atOrUnder, type Candidates, candidatesOf, EVERYTHING, type Scope } from './candidates.js';
import { lookAtFile } from './content.js';
import { stateOf, unresolvedAmong, workOnDisk } from './disk-work.js';
import type { DiskFile, DiskFiles, FileState, FileStates } from './file-state.js';
import { ignoredAsDirectories } from './ignored-links.js';
import { measure } from './measure.js';
import { statesMidMerge, workMidMerge } from './mid-merge.js';
import type { ScanPoint } from './saved-scan.js';

/** Of the whole worktree, whatever part was looked at. */
export interface Reading {
  /** Absent while git is in the middle of a merge or a rebase. */
  history: History | undefined;
  rules: string;
  /** The files that were looked at. */
  candidates: Candidates;
  files: DiskFiles;
  states: FileStates;
  work: BranchWork;
}

/** What the last scan left. After a restart that is only `point` and `states`. */
interface Previous extends Pick<Reading, 'files' | 'states'> {
  point: ScanPoint | undefined;
  work: BranchWork | undefined;
}

/** What a narrower scan builds on. */
type Whole = Previous & { history: History; rules: string };

type Stopped = Previous & { point: ScanPoint; rules: string };

export class DiskReader {
  constructor(private readonly worktree: Worktree) {}

  async whole(previous: Previous, branches: string[]): Promise<Reading | 'busy'> {
    const { checkout } = this.worktree;
    const { historyWatch, ruleWatch, gitBusy } = this.worktree.scanner;
    const { head, branch, dirty } = await readStatus(checkout);
    if (gitBusy.isLocked(dirty.keys(), this.now())) return 'busy';
    await ruleWatch.findFiles(head, dirty.keys());
    const rules = await ruleWatch.version();
    const { point } = previous;
    const isMidOperation = await isStopped(checkout);
    // A branch that moves has been gone back to, with the operation left behind, or has more commits of it.
    const isHeld = isMidOperation && (branch === null || head === point?.head);
    if (isHeld && point) return this.midMerge({ ...previous, point, rules }, dirty);
    const unmerged = keysWhere(dirty, ({ state }) => state === 'unmerged');
    // Without an index, as after `git clone --no-checkout`, every file looks staged for deletion.
    if (isMidOperation || !lookAtIndex(checkout)) {
      for (const [path, { state }] of dirty) {
        if (state === 'staged' || state === 'unmerged') dirty.delete(path);
      }
    }
    const history = await historyWatch.take({ head, branch }, branches);
    const reading = await this.look({ ...previous, history, rules }, dirty, EVERYTHING);
    if (!isMidOperation) return reading;
    const stopped = { withHidden: undefined, unresolved: unmerged, isMidOperation };
    return { ...reading, work: withId({ ...reading.work, ...stopped }) };
  }

  async hinted(previous: Whole, paths: string[]): Promise<Reading | 'busy' | 'wider'> {
    if (this.touchesRules(paths)) return 'wider';
    const { checkout, attributes } = this.worktree.readers;
    const ignored = await this.hiddenAndUntracked(previous, paths);
    const fresh = paths.filter((path) => {
      const { onTrust, stamp } = previous.files.get(path) ?? {};
      if (ignored.has(path)) return false;
      return onTrust || stamp !== stampOf(lookAtFile(join(checkout.root, path)));
    });
    const { work } = previous;
    if (fresh.length === 0 && work) return { ...previous, work, candidates: new Map() };
    const { ignoreCase } = await readConfig(checkout);
    const [{ dirty }] = await Promise.all([readStatus(checkout, fresh), attributes.read(fresh)]);
    if (this.worktree.scanner.gitBusy.isLocked([], this.now())) return 'busy';
    if (this.touchesRules([...dirty.keys()])) return 'wider';
    return this.look(previous, dirty, atOrUnder(fresh, ignoreCase));
  }

  /** Needs no `git status`, whose cost grows with the repository. */
  async named(previous: Whole, paths: string[]): Promise<Reading | 'wider'> {
    const { root } = this.worktree.checkout;
    // Only git can tell a file that was deleted from one outside a sparse checkout.
    if (this.touchesRules(paths) || !paths.every((path) => lookAtFile(join(root, path))))
      return 'wider';
    const heads = await this.prepare(previous.history, paths);
    // Where the volume folds case, a name that looks new may be git's in another spelling.
    const looksNew = paths.some((path) => !heads.get(path) && !previous.files.has(path));
    if (looksNew && (await readConfig(this.worktree.checkout)).ignoreCase) return 'wider';
    const dirty = new Map<string, DirtyFile>();
    for (const path of paths) {
      const head = heads.get(path);
      // An edit tool leaves the index as it was.
      const { index, state } = previous.files.get(path)?.candidate ?? { index: head };
      const tracked = state === 'unmerged' ? state : 'unstaged';
      dirty.set(path, { head, index, state: head || index ? tracked : 'untracked' });
    }
    return this.look(previous, dirty, (path) => dirty.has(path));
  }

  /** Fills the cache with what a scan of `paths` reads, all at once, and gives HEAD's entries. */
  async prepare({ head, base }: History, paths: string[]): Promise<Entries> {
    const [heads] = await Promise.all([
      entriesAt(this.worktree.readers.store, head ?? base.tree, paths),
      this.worktree.readers.attributes.read(paths),
      this.worktree.privacy.hidden(paths),
    ]);
    return heads;
  }

  private async look(previous: Whole, dirty: GitStatus['dirty'], scope: Scope): Promise<Reading> {
    const { history, rules } = previous;
    const { root } = this.worktree.checkout;
    const candidates = candidatesOf(dirty, history.committed, scope, previous.states);
    const files = await this.measure(candidates, previous);
    const looked = new Set(files.keys());
    for (const [path, file] of previous.files) {
      // git lists nothing in a directory that it cannot enter, as if all were reverted there.
      if (scope(path) && (files.get(path)?.entry || !isOutOfReach(join(root, path)))) continue;
      files.set(path, file);
      looked.delete(path);
    }
    const known = new Map(previous.work?.withHidden?.files ?? previous.work?.files);
    if (!previous.work) {
      for (const [path, { unlanded }] of previous.states) if (unlanded) known.set(path, unlanded);
    }
    const found = { history, files, previous: known };
    const whole = await workOnDisk(this.worktree.readers, found, this.now());
    const hidden = await this.worktree.privacy.hiddenOrFailure(pathsInWork(whole));
    const work = withoutPaths(whole, hidden);
    const states = new Map<string, FileState>();
    for (const [path, file] of files) {
      if (hidden.has(path)) continue;
      const old = previous.states.get(path);
      const stands = old && !looked.has(path) && old.unlanded === work.files.get(path);
      states.set(path, stands ? old : stateOf(file, path, work));
    }
    return { history, rules, candidates, files, states, work };
  }

  private async midMerge(previous: Stopped, dirty: GitStatus['dirty']): Promise<Reading> {
    this.worktree.scanner.historyWatch.hold();
    const candidates = candidatesOf(dirty, new Map(), EVERYTHING, previous.states);
    const files = await this.measure(candidates, previous);
    const states = statesMidMerge(this.worktree.checkout, files, previous.states);
    for (const path of await this.worktree.privacy.hiddenOrFailure(states.keys()))
      states.delete(path);
    const unresolved = await unresolvedAmong(this.worktree.readers, files, 'head');
    const work = workMidMerge(states, previous, unresolved);
    return { history: undefined, rules: previous.rules, candidates, files, states, work };
  }

  /** A hidden file is read only if git tracks it. */
  private async measure(candidates: Candidates, last: Previous): Promise<Map<string, DiskFile>> {
    const { readers, privacy } = this.worktree;
    const untracked = keysWhere(candidates, ({ state }) => state === 'untracked').filter(isDecoded);
    for (const path of await privacy.hiddenOrFailure(untracked)) candidates.delete(path);
    const measured = await measure(readers, candidates, last, this.now());
    for (const path of await ignoredAsDirectories(readers, measured)) measured.delete(path);
    return measured;
  }

  private now(): number {
    return this.worktree.options.clock.now();
  }

  /** Writes to these, such as a build's, start no `git status`. */
  private async hiddenAndUntracked(previous: Whole, paths: string[]): Promise<Set<string>> {
    const { history, files } = previous;
    const unknown = paths.filter((path) => !files.has(path));
    const hidden = [...(await this.worktree.privacy.hiddenOrFailure(unknown))];
    const heads = await entriesAt(
      this.worktree.readers.store,
      history.head ?? history.base.tree,
      hidden,
    );
    return new Set(hidden.filter((path) => !heads.get(path)));
  }

  private touchesRules(paths: string[]): boolean {
    const touches = paths.some(isRuleFile);
    if (touches) this.worktree.scanner.ruleWatch.forget();
    return touches;
  }
}
