import { readConfig } from '../git/config.js';
import type { Checkout } from '../git/locate.js';
import { gitFields, inRecords, narrowedTo, runGit, splitFields } from '../git/run.js';
import { linkFinder } from '../platform/stamp.js';
import { mightBeIgnored } from './might-match.js';

export interface GitVerdicts {
  /** For each ignored path, the rule in words. */
  rules: Map<string, string>;
  /** git went on without a rule file that it could not read. */
  incomplete: boolean;
}

const CHECK_IGNORE = ['check-ignore', '-z', '--stdin', '--no-index', '--verbose'];
/** Up to this many paths, as a hook brings, reading the rules costs less than starting git. */
const FEW = 8;

/** Asks git about all of `paths` at once. One that ends in a slash is taken for a directory. */
export async function askGit(checkout: Checkout, paths: string[]): Promise<GitVerdicts> {
  const rules = new Map<string, string>();
  const { excludeFiles } = await readConfig(checkout);
  const linkAbove = linkFinder(checkout.root);
  // git gives up on the whole batch at a path that leads through a link.
  const plain = paths.filter((path) => linkAbove(path) === undefined);
  for (const path of paths.filter((one) => linkAbove(one) !== undefined && !one.endsWith('/'))) {
    if (mightBeIgnored(checkout.root, excludeFiles, path))
      rules.set(path, 'a rule that may match it behind a symbolic link, where git cannot be asked');
  }
  const needsGit =
    plain.length > FEW || plain.some((path) => mightBeIgnored(checkout.root, excludeFiles, path));
  if (!needsGit) return { rules, incomplete: false };
  // The prefix keeps a leading colon from being read as pathspec magic.
  const input = plain.map((path) => `./${path}\0`).join('');
  const { stdout, stderr } = await runGit(checkout, CHECK_IGNORE, { input, answers: [1] });
  for (const [file, line, pattern = '', path = ''] of inRecords(splitFields(stdout), 4)) {
    if (pattern.startsWith('!')) continue;
    rules.set(path.slice('./'.length), `"${pattern}" on line ${line} of ${file}`);
  }
  return { rules, incomplete: /unable to access .*: Permission denied/.test(stderr) };
}

/** Those of `paths` that `ref` has, and maybe others. None where the ref is gone. */
export async function filesIn(
  checkout: Checkout,
  ref: string,
  paths: string[],
): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const args = ['ls-tree', '-r', '-z', '--name-only', ref, ...narrowedTo(paths)];
  return new Set(await gitFields(checkout, args, { answers: [128] }));
}
