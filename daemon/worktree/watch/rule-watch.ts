/** Notices that ignore rules or attributes have changed, and drops what was cached under them. */
import { join } from 'node:path';
import type { Readers } from '../../changes/readers.js';
import { readConfig } from '../../git/config.js';
import { trackedNamed } from '../../git/index-files.js';
import { stampFiles } from '../../platform/stamp.js';
import type { PrivacyRules } from '../../privacy/rules.js';
import { isRuleFile, RULE_FILES } from '../names.js';

export class RuleWatch {
  private tracked: { head: string | undefined; paths: string[] } | undefined;
  private files: string[] = [];
  private stamp = '';

  constructor(
    private readonly readers: Readers,
    private readonly privacy: PrivacyRules,
  ) {}

  /** The same object until any rule may have changed. Starts no process. */
  version(): Promise<object> {
    if (stampFiles(this.files) !== this.stamp) this.forget();
    return this.privacy.version();
  }

  /** Finds the rule files in the tree, from a status of the whole of it. */
  async findFiles(head: string | undefined, dirtyPaths: Iterable<string>): Promise<void> {
    const { checkout } = this.readers;
    if (!this.tracked || this.tracked.head !== head) {
      this.tracked = { head, paths: await trackedNamed(checkout, RULE_FILES) };
    }
    const inTree = new Set([...this.tracked.paths, ...[...dirtyPaths].filter(isRuleFile)]);
    const { attributeFiles } = await readConfig(checkout);
    this.files = [
      ...attributeFiles,
      ...[...inTree].sort().map((path) => join(checkout.root, path)),
    ];
  }

  forget(): void {
    this.stamp = stampFiles(this.files);
    this.privacy.forget();
    this.readers.attributes.forget();
  }
}
