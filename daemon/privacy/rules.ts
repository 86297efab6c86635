/** Which paths of one worktree must never be named. In doubt, a path is hidden. */

import { join, posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import ignore, { type Ignore } from 'ignore';
import { uniqueBy } from '../../shared/collections.js';
import { messageOf } from '../../shared/errors.js';
import type { Home } from '../../shared/node/home.js';
import { randomId } from '../../shared/node/ids.js';
import { isDecoded, isRepositoryPath } from '../../shared/paths.js';
import { type GitConfig, readConfig } from '../git/config.js';
import { type Checkout, locate, mainWorktreeOf } from '../git/locate.js';
import { IGNORE_FILE } from '../git/root-files.js';
import { linkFinder, look, stampFiles } from '../platform/stamp.js';
import { askGit, filesIn } from './git-ignores.js';
import type { Verdict } from './reader-door.js';
import { type RuleFile, readRuleFile } from './rule-file.js';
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
  /** What the paths that it rules over begin with. */
  prefix: string;
  spares: RuleFile['spares'];
}

function sourceOf(
  lines: string[],
  placeOf: Source['placeOf'],
  { folder = '', spares }: Pick<RuleFile, 'folder' | 'spares'> = {},
): Source {
  const [exact, anyCase] = [ignore({ ignorecase: false }), ignore({ ignorecase: true })];
  for (const [index, pattern] of lines.entries()) {
    for (const rules of [exact, anyCase]) rules.add({ pattern, mark: String(index + 1) });
  }
  return { placeOf, exact, anyCase, prefix: folder && `${folder}/`, spares };
}

const SECRETS = sourceOf(SECRET_PATTERNS, () => "in Runi's built-in patterns for secrets");

/** All that follows from one state of the rule files. */
interface RuleSet {
  id: string;
  stamp: string;
  sources: Source[];
  unreadable?: string | undefined;
  verdicts: Map<string, boolean>;
  /** The lines of the worktree's own file. */
  own: string[];
}

export class PrivacyRules {
  private ruleSet: RuleSet | undefined;
  private config: GitConfig | undefined;
  private ofBranches: RuleFile[] = [];
  private readonly ownFiles: string[];
  private readonly stampedFiles: string[];

  constructor(
    private readonly checkout: Checkout,
    home: Home,
  ) {
    // A linked worktree starts without what is uncommitted in the main one, rules included.
    const roots = new Set([checkout.root, mainWorktreeOf(checkout) ?? checkout.root]);
    this.ownFiles = [home.ignoreFile, ...Array.from(roots, (root) => join(root, IGNORE_FILE))];
    this.stampedFiles = [...this.ownFiles, join(checkout.root, '.gitignore')];
  }

  /** For each of `paths`, under the rules as they are now. */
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

  /** Those of `paths` that are not `visible`. */
  async hidden(paths: Iterable<string>): Promise<Set<string>> {
    const all = [...paths];
    const verdictOn = await this.judge(all);
    return new Set(all.filter((path) => verdictOn(path) !== 'visible'));
  }

  /** The rule that hides `path`, and the file that it is in, in words. */
  async explain(path: string): Promise<string | undefined> {
    try {
      const ruleSet = await this.read();
      const rules = await this.rulesHiding(ruleSet, [path]);
      return ruleSet.unreadable ?? rules.get(path);
    } catch (error) {
      return `git's ignore rules, which are unknown: ${messageOf(error)}`;
    }
  }

  get ownRules(): string[] {
    return this.ruleSet?.own ?? [];
  }

  /** Why everything is hidden, if it is. */
  unreadable(): string | undefined {
    return this.current().unreadable;
  }

  /** The same until the rules may have changed. */
  async version(): Promise<string> {
    return (await this.read()).id;
  }

  private async read(): Promise<RuleSet> {
    this.config = await readConfig(this.checkout);
    return this.current();
  }

  /** Also applies these files, in place of the last ones. */
  setBranchRules(files: RuleFile[]): void {
    const contentOf = (file: RuleFile): string =>
      'lines' in file ? [file.folder ?? '', ...file.lines].join('\n') : file.name;
    const distinct = uniqueBy(files.filter(contentOf), contentOf);
    if (isDeepStrictEqual(distinct, this.ofBranches)) return;
    this.ofBranches = distinct;
    this.forget();
  }

  /** For a change that is not looked for here: to a `.gitignore` below the root. */
  forget(): void {
    this.ruleSet = undefined;
  }

  /** The hidden ones, or undefined while a rule file is unreadable. */
  private async ask(paths: string[]): Promise<Set<string> | undefined> {
    for (;;) {
      const ruleSet = await this.read();
      const hidden = await this.hiddenIn(ruleSet, paths);
      if (ruleSet === this.current()) return ruleSet.unreadable ? undefined : hidden;
    }
  }

  private current(): RuleSet {
    // By its values, since git writes the shared configuration for every new tracking branch.
    const { excludeFiles = [], ignoreCase, filters = [] } = this.config ?? {};
    const stamps = stampFiles([...this.stampedFiles, ...excludeFiles]);
    const stamp = [stamps, ignoreCase, ...filters].join(' ');
    if (this.ruleSet?.stamp === stamp) return this.ruleSet;
    const ruleSet: RuleSet = { id: randomId(), stamp, sources: [], verdicts: new Map(), own: [] };
    for (const file of [...this.ownFiles.map(readRuleFile), ...this.ofBranches]) {
      const { name } = file;
      const placeOf: Source['placeOf'] = (line) => `on line ${line} of ${name}`;
      if ('unreadable' in file) ruleSet.unreadable ??= `${name} cannot be read: ${file.unreadable}`;
      else ruleSet.sources.push(sourceOf(file.lines, placeOf, file));
      if ('lines' in file && name === join(this.checkout.root, IGNORE_FILE))
        ruleSet.own = file.lines;
    }
    this.ruleSet = ruleSet;
    return ruleSet;
  }

  private async hiddenIn(ruleSet: RuleSet, paths: string[]): Promise<Set<string>> {
    const hidden = new Set<string>();
    if (ruleSet.unreadable) return hidden;
    const unknown: string[] = [];
    for (const path of paths) {
      const verdict = ruleSet.verdicts.get(path);
      if (verdict === undefined) unknown.push(path);
      else if (verdict) hidden.add(path);
    }
    for (let start = 0; start < unknown.length; start += BATCH) {
      const batch = unknown.slice(start, start + BATCH);
      const rules = await this.rulesHiding(ruleSet, batch);
      if (ruleSet.verdicts.size > MAX_VERDICTS) ruleSet.verdicts.clear();
      for (const path of batch) ruleSet.verdicts.set(path, rules.has(path));
      for (const path of rules.keys()) hidden.add(path);
    }
    return hidden;
  }

  private async rulesHiding(ruleSet: RuleSet, paths: string[]): Promise<Map<string, string>> {
    const { ignoreCase } = await readConfig(this.checkout);
    const valid = paths.filter((path) => isRepositoryPath(path) && isDecoded(path));
    const linkAbove = linkFinder(this.checkout.root);
    const spell = (path: string): string[] =>
      [path, ...(linkAbove(path) ? this.realNameOf(path) : [])].flatMap(this.spellingsOf, this);
    const spellings = new Map(valid.map((path) => [path, spell(path)]));
    const git = await askGit(this.checkout, [...spellings.values()].flat());
    if (git.incomplete) ruleSet.unreadable ??= GIT_UNREADABLE;
    const matchers = [
      matcherFor(SECRETS, true),
      ...(await Promise.all(
        ruleSet.sources.map((source) => this.matcherAmong(valid, source, ignoreCase)),
      )),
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

  private async matcherAmong(
    paths: string[],
    source: Source,
    ignoreCase: boolean,
  ): Promise<Matcher> {
    const match = matcherFor(source, ignoreCase);
    if (source.spares === undefined) return match;
    const spared = await filesIn(this.checkout, source.spares, paths.filter(match));
    // A file that is not on the disk and has no extension is also tried as a directory.
    return (path) => (spared.has(path.replace(/\/$/, '')) ? undefined : match(path));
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

type Matcher = (path: string) => string | undefined;

function matcherFor({ placeOf, exact, anyCase, prefix }: Source, ignoreCase: boolean): Matcher {
  // A copy shares the compiled rules, and takes its memory of paths with it when it goes.
  const rules = ignore({ allowRelativePaths: true }).add(ignoreCase ? anyCase : exact);
  return (path) => {
    if (!path.startsWith(prefix) || path === prefix) return undefined;
    const { ignored, rule } = rules.test(path.slice(prefix.length).normalize('NFC'));
    return ignored ? `"${rule?.pattern.trimEnd()}" ${placeOf(rule?.mark)}` : undefined;
  };
}
