/** Finds where HEAD is, which files a scan has to look at, and what they are now. */
import { join } from 'node:path';
import { isMidOperation, lookAtIndex } from '../git/operation.js';
import { type DirtyFile, readStatus } from '../git/status.js';
import { stampOf } from '../platform/stamp.js';
import type { PrivacyRules } from '../privacy/rules.js';
import type { Bearings } from './bearings.js';
import { atOrUnder, type Candidates, candidatesOf, EVERYTHING, type Scope } from './candidates.js';
import { lookAtFile } from './content.js';
import type { FileState, FileStates } from './file-state.js';
import { frozenStates } from './frozen.js';
import { type History, headEntriesOf } from './history.js';
import { type Instruments, measure } from './measure.js';
import { isRuleFile } from './names.js';
import { Renames } from './renames.js';
import type { RuleWatch } from './rule-watch.js';
import { standingsOf } from './standing.js';
import type { Steadiness } from './steadiness.js';

export interface Survey {
  /** Absent while git is in the middle of a merge or a rebase. */
  history: History | undefined;
  rules: object;
  candidates: Candidates;
  /** Of the whole worktree, whatever part was looked at. */
  states: Map<string, FileState>;
}

/** What the last scan left for a narrower one to build on. */
export interface Footing {
  history: History;
  rules: object;
  states: FileStates;
}

export class Surveyor {
  private readonly renames: Renames;

  constructor(
    private readonly instruments: Instruments,
    private readonly privacy: PrivacyRules,
    private readonly bearings: Bearings,
    private readonly ruleWatch: RuleWatch,
    private readonly steadiness: Steadiness,
  ) {
    this.renames = new Renames(instruments.differ);
  }

  /** `previous` is undefined for a worktree that was never scanned, which has nothing to freeze. */
  async whole(previous: FileStates | undefined, branches: string[]): Promise<Survey | 'unsteady'> {
    const { checkout } = this.instruments;
    const { head, branch, dirty } = await readStatus(checkout);
    if (this.steadiness.isLocked(dirty.keys(), Date.now())) return 'unsteady';
    await this.ruleWatch.survey(head, dirty.keys());
    const rules = await this.ruleWatch.version();
    const midOperation = isMidOperation(checkout);
    if (midOperation && previous) {
      this.bearings.hold();
      const candidates = await this.visible(candidatesOf(dirty, new Map(), EVERYTHING));
      const states = await frozenStates(this.instruments, candidates, previous);
      for (const path of await this.privacy.hidden(states.keys())) states.delete(path);
      return { history: undefined, rules, candidates, states };
    }
    // Without an index, as after `git clone --no-checkout`, every file looks staged for deletion.
    if (midOperation || !lookAtIndex(checkout)) {
      for (const [path, { state }] of dirty) {
        if (state === 'staged' || state === 'unmerged') dirty.delete(path);
      }
    }
    const history = await this.bearings.take({ head, branch }, branches);
    return this.look({ history, rules, states: previous ?? new Map() }, dirty, EVERYTHING);
  }

  async hinted(footing: Footing, paths: string[]): Promise<Survey | 'unsteady' | 'wider'> {
    if (this.touchesRules(paths)) return 'wider';
    const { checkout } = this.instruments;
    const hidden = await this.privacy.hidden(paths);
    const fresh = paths.filter((path) => {
      if (hidden.has(path)) return false;
      const state = footing.states.get(path);
      return state?.onTrust || state?.stamp !== stampOf(lookAtFile(join(checkout.root, path)));
    });
    if (fresh.length === 0)
      return { ...footing, candidates: new Map(), states: new Map(footing.states) };
    const [{ dirty }] = await Promise.all([
      readStatus(checkout, fresh),
      this.instruments.attributes.read(fresh),
    ]);
    if (this.steadiness.isLocked([], Date.now())) return 'unsteady';
    if (this.touchesRules([...dirty.keys()])) return 'wider';
    return this.look(footing, dirty, atOrUnder(fresh));
  }

  /** Needs no `git status`, whose cost grows with the repository. */
  async named(footing: Footing, paths: string[]): Promise<Survey | 'wider'> {
    const { root } = this.instruments.checkout;
    // Only git can tell a file that was deleted from one outside a sparse checkout.
    if (this.touchesRules(paths) || !paths.every((path) => lookAtFile(join(root, path))))
      return 'wider';
    const heads = await this.prepare(footing.history, paths);
    const dirty = new Map<string, DirtyFile>();
    for (const path of paths) {
      const head = heads.get(path);
      dirty.set(path, { head, index: undefined, state: head ? 'unstaged' : 'untracked' });
    }
    return this.look(footing, dirty, (path) => dirty.has(path));
  }

  /** Fills the caches that a scan of `paths` reads, all at once, and gives HEAD's entries. */
  async prepare(history: History, paths: string[]): ReturnType<typeof headEntriesOf> {
    const [heads] = await Promise.all([
      headEntriesOf(this.instruments.checkout, history, paths),
      this.instruments.attributes.read(paths),
      this.privacy.hidden(paths),
    ]);
    return heads;
  }

  private async look(
    { history, rules, states: previous }: Footing,
    dirty: ReadonlyMap<string, DirtyFile>,
    scope: Scope,
  ): Promise<Survey> {
    const candidates = await this.visible(candidatesOf(dirty, history.committed, scope));
    const measured = await measure(this.instruments, candidates, previous, history.base.shared);
    const states = await standingsOf(measured, candidates, history, previous);
    for (const [path, state] of previous) if (!scope(path)) states.set(path, state);
    await this.renames.mark(states, history.base.tree);
    return { history, rules, candidates, states };
  }

  private async visible(candidates: Candidates): Promise<Candidates> {
    for (const path of await this.privacy.hidden(candidates.keys())) candidates.delete(path);
    return candidates;
  }

  private touchesRules(paths: string[]): boolean {
    const touches = paths.some(isRuleFile);
    if (touches) this.ruleWatch.forget();
    return touches;
  }
}
