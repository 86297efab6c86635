/** Which paths of one worktree must never be named. In doubt, a path is hidden. */

import { join, posix } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { messageOf } from '../../shared/errors.js';
import type { Home } from '../../shared/node/home.js';
import { isRepositoryPath } from '../../shared/paths.js';
import type { Checkout } from '../git/checkout.js';
import { type GitConfig, readConfig } from '../git/config.js';
import { locate } from '../git/locate.js';
import { linkFinder } from '../platform/links.js';
import { look, stampFiles } from '../platform/stamp.js';
import { askGit } from './git-ignores.js';
import type { Privacy, Verdict } from './privacy.js';
import { readRuleFile } from './rule-file.js';
import { SECRET_PATTERNS } from './secrets.js';

const MAX_VERDICTS = 60_000;
/** Matching holds the event loop, and the matchers remember each path, so work goes in batches. */
const BATCH = 2_000;
const GIT_UNREADABLE = "one of git's ignore files cannot be read: git status names it";

/** One file's rules. Each is matched by itself, so no file's `!` undoes another's rule. */
interface Source {
  /** Where the rule on a line is, in words. */
  placeOf(line: string | undefined): string;
  exact: Ignore;
  anyCase: Ignore;
}

function sourceOf(lines: string[], placeOf: Source['placeOf']): Source {
  const [exact, anyCase] = [ignore({ ignorecase: false }), ignore({ ignorecase: true })];
  for (const [index, pattern] of lines.entries()) {
    for (const rules of [exact, anyCase]) rules.add({ pattern, mark: String(index + 1) });
  }
  return { placeOf, exact, anyCase };
}

const SECRETS = sourceOf(SECRET_PATTERNS, () => "in Runi's built-in patterns for secrets");

/** All that follows from one state of the rule files. */
export interface Edition {
  stamp: string;
  sources: Source[];
  unreadable: string | undefined;
  verdicts: Map<string, boolean>;
}

export class PrivacyRules implements Privacy {
  private edition: Edition | undefined;
  private config: GitConfig | undefined;
  private readonly ownFiles: string[];
  private readonly stampedFiles: string[];

  constructor(
    private readonly checkout: Checkout,
    home: Home,
  ) {
    this.ownFiles = [home.ignoreFile, join(checkout.root, '.runi-ignore')];
    const gitignore = join(checkout.root, '.gitignore');
    this.stampedFiles = [...this.ownFiles, gitignore];
  }

  async judge(paths: Iterable<string>): Promise<(path: string) => Verdict> {
    const hidden = await this.ask([...paths]).catch(() => undefined);
    if (!hidden) return () => 'unknown';
    return (path) => (hidden.has(path) ? 'hidden' : 'visible');
  }

  /** For a scan or a watcher, which must try again after a passing failure and not drop files. */
  async hiddenOrFailure(paths: Iterable<string>): Promise<Set<string>> {
    const all = [...paths];
    return (await this.ask(all)) ?? new Set(all);
  }

  async hidden(paths: Iterable<string>): Promise<Set<string>> {
    const all = [...paths];
    const verdictOn = await this.judge(all);
    return new Set(all.filter((path) => verdictOn(path) !== 'visible'));
  }

  async explain(path: string): Promise<string | undefined> {
    try {
      const edition = await this.version();
      const rules = await this.rulesHiding(edition, [path]);
      return edition.unreadable ?? rules.get(path);
    } catch (error) {
      return `git's ignore rules, which are unknown: ${messageOf(error)}`;
    }
  }

  /** Why everything is hidden, if it is. */
  unreadable(): string | undefined {
    return this.current().unreadable;
  }

  /** The same object until the rules may have changed. */
  async version(): Promise<Edition> {
    this.config = await readConfig(this.checkout);
    return this.current();
  }

  /** For a change that is not looked for here: to a `.gitignore` below the root. */
  forget(): void {
    this.edition = undefined;
  }

  /** The hidden ones, or undefined while a rule file is unreadable. */
  private async ask(paths: string[]): Promise<Set<string> | undefined> {
    for (;;) {
      const edition = await this.version();
      const hidden = await this.hiddenIn(edition, paths);
      if (edition === this.current()) return edition.unreadable ? undefined : hidden;
    }
  }

  private current(): Edition {
    // By its values, since git writes the shared configuration for every new tracking branch.
    const { excludeFiles = [], ignoreCase, filters = [] } = this.config ?? {};
    const stamps = stampFiles([...this.stampedFiles, ...excludeFiles]);
    const stamp = [stamps, ignoreCase, ...filters].join(' ');
    if (this.edition?.stamp === stamp) return this.edition;
    const edition: Edition = { stamp, sources: [], unreadable: undefined, verdicts: new Map() };
    for (const name of this.ownFiles) {
      const file = readRuleFile(name);
      if ('unreadable' in file) edition.unreadable ??= file.unreadable;
      else edition.sources.push(sourceOf(file.lines, (line) => `on line ${line} of ${name}`));
    }
    this.edition = edition;
    return edition;
  }

  private async hiddenIn(edition: Edition, paths: string[]): Promise<Set<string>> {
    const hidden = new Set<string>();
    if (edition.unreadable) return hidden;
    const unknown: string[] = [];
    for (const path of paths) {
      const verdict = edition.verdicts.get(path);
      if (verdict === undefined) unknown.push(path);
      else if (verdict) hidden.add(path);
    }
    for (let start = 0; start < unknown.length; start += BATCH) {
      const batch = unknown.slice(start, start + BATCH);
      const rules = await this.rulesHiding(edition, batch);
      if (edition.verdicts.size > MAX_VERDICTS) edition.verdicts.clear();
      for (const path of batch) edition.verdicts.set(path, rules.has(path));
      for (const path of rules.keys()) hidden.add(path);
    }
    return hidden;
  }

  private async rulesHiding(edition: Edition, paths: string[]): Promise<Map<string, string>> {
    const { ignoreCase } = await readConfig(this.checkout);
    const valid = paths.filter(isRepositoryPath);
    const linkAbove = linkFinder(this.checkout.root);
    const spell = (path: string): string[] =>
      [path, ...(linkAbove(path) ? this.realNameOf(path) : [])].flatMap((name) =>
        this.spellingsOf(name),
      );
    const spellings = new Map(valid.map((path) => [path, spell(path)]));
    const git = await askGit(this.checkout, [...spellings.values()].flat());
    if (git.incomplete) edition.unreadable ??= GIT_UNREADABLE;
    const matchers = [
      matcherFor(SECRETS, true),
      ...edition.sources.map((source) => matcherFor(source, ignoreCase)),
      (path: string) => git.rules.get(path),
    ];
    const rules = new Map<string, string>();
    for (const path of paths) {
      const forms = spellings.get(path);
      const found = forms ? matchers.flatMap((match) => forms.map(match)).find(Boolean) : undefined;
      if (found) rules.set(path, found);
      // The root is no secret, though it is no file's path either.
      else if (!forms && path !== '') rules.set(path, 'its name, which is too long or malformed');
    }
    return rules;
  }

  /** A link must not give a hidden file of this worktree a second name that is visible. */
  private realNameOf(path: string): string[] {
    const real = locate(join(this.checkout.root, path));
    return real?.checkout.root === this.checkout.root && real.path ? [real.path] : [];
  }

  /** A claim can name a directory that does not exist here, which only `name/` would match. */
  private spellingsOf(path: string): string[] {
    const stats = look(join(this.checkout.root, path), { follow: true });
    const isDirectory = stats ? stats.isDirectory() : posix.extname(path) === '';
    return isDirectory ? [path, `${path}/`] : [path];
  }
}

function matcherFor(
  { placeOf, exact, anyCase }: Source,
  ignoreCase: boolean,
): (path: string) => string | undefined {
  // A copy shares the compiled rules, and takes its memory of paths with it when it goes.
  const rules = ignore({ allowRelativePaths: true }).add(ignoreCase ? anyCase : exact);
  return (path) => {
    const { ignored, rule } = rules.test(path.normalize('NFC'));
    return ignored ? `"${rule?.pattern.trimEnd()}" ${placeOf(rule?.mark)}` : undefined;
  };
}
