/** Notices that ignore rules or attributes have changed, and drops what was cached under them. */

import { join } from 'node:path';
import { readConfig } from '../../git/config.js';
import { trackedNamed } from '../../git/index-files.js';
import { stampFiles } from '../../platform/stamp.js';
import { readBranchRules } from '../../privacy/branch-rules.js';
import { readTargets } from '../../work/targets.js';
import { isRuleFile, RULE_FILES } from '../names.js';
import type { Worktree } from '../open.js';
import { handedOverRules, type LeftBranches } from '../scan/left-branches.js';

export class RuleWatch {
  private tracked: { head: string | undefined; paths: string[] } | undefined;
  private files: string[] = [];
  private stamp = '';
  private settings = '';

  constructor(private readonly worktree: Worktree) {}

  /** The same until any rule may have changed. Starts no process. */
  async version(): Promise<string> {
    const { filters, drivers, contentSettings } = await readConfig(this.worktree.checkout);
    const settings = [...filters, '', ...drivers, '', ...contentSettings].join('\0');
    if (stampFiles(this.files) !== this.stamp || settings !== this.settings) this.forget();
    this.settings = settings;
    return this.worktree.privacy.version();
  }

  /** Finds the rule files in the tree, from a status of the whole of it. */
  async findFiles(head: string | undefined, dirtyPaths: Iterable<string>): Promise<void> {
    const { checkout } = this.worktree;
    if (!this.tracked || this.tracked.head !== head) {
      this.tracked = { head, paths: await trackedNamed(checkout, RULE_FILES) };
    }
    const inTree = new Set([...this.tracked.paths, ...[...dirtyPaths].filter(isRuleFile)]);
    const { attributeFiles } = await readConfig(checkout);
    const paths = [...inTree].sort().map((path) => join(checkout.root, path));
    this.files = [...attributeFiles, ...paths];
  }

  async readBranches(base: string | undefined, left: LeftBranches): Promise<void> {
    const { checkout, readers, privacy } = this.worktree;
    const clone = await readers.refs.read(checkout);
    const { all } = await readTargets(readers, clone, base);
    const stored = await readBranchRules(readers, clone, all, left.unlanded, this.tracked?.head);
    privacy.setBranchRules([...stored, ...handedOverRules(left.branches)]);
  }

  forget(): void {
    this.stamp = stampFiles(this.files);
    this.worktree.privacy.forget();
    this.worktree.readers.attributes.changed();
  }
}
