/** When what an earlier trial has left in a folder could make the next one pass unearned. */

import { posix } from 'node:path';
import { isLockfile } from '../../shared/lockfiles.js';
import { spelled } from '../git.js';
import type { Difference } from '../trees.js';

const MANIFEST =
  /^(package\.json|pnpm-workspace\.yaml|\.(npmrc|yarnrc.*|nvmrc|python-version|tool-versions)|pyproject\.toml|setup\.(py|cfg)|(requirements|constraints).*\.(txt|in)|Pipfile|environment\.ya?ml|go\.(mod|work)|Cargo\.toml|Gemfile|.*\.gemspec|composer\.json|pom\.xml|.*\.gradle(\.kts)?|.*\.[cf]sproj|mix\.exs|pubspec\.yaml|Package\.swift|Makefile|[Jj]ustfile|deno\.jsonc?|.*\.(patch|prisma|tgz|whl|gem))$/;

const MANIFEST_PATH = /^(requirements\/.*\.txt$|patches\/)/;

function isManifest(path: string): boolean {
  return isLockfile(path) || MANIFEST.test(posix.basename(path)) || MANIFEST_PATH.test(path);
}

const DEPENDENCY =
  /(^|\/)(node_modules|\.?venv|vendor|deps|\.yarn|\.pnp\.[^/]+|\.bundle|\.gradle|\.husky|\.env(\.\w+)?|__pycache__|[^/]+\.egg-info)(\/|$)/;

/** A compiler writes the output of such a file anew, and nothing is built from prose. */
const SOURCE =
  /\.([cm]?[jt]sx?|vue|svelte|s?css|pyi?|go|rs|java|kt|scala|swift|[ch](c|pp|xx)?|[cf]s|rb|php|exs?|dart|md|rst)$/;

const BUILD_SCRIPT = /(^|\/)(scripts\/|(build|gulpfile|[^/]+\.config)\.\w+$)/;

export function isSource(path: string): boolean {
  return SOURCE.test(path);
}

/** A command that names one may run it. */
export function isScript(path: string): boolean {
  return path.endsWith('.sh') || BUILD_SCRIPT.test(path);
}

/** All else that a setup leaves, it has built from the project's own files. */
export function isDependency(path: string): boolean {
  return DEPENDENCY.test(path) || isLockfile(path);
}

/** Not every installer removes what is no longer listed. A file that the setup names is one of its manifests. */
export function outdatesDependencies(changes: Difference[], named: string[]): boolean {
  // A list of requirements can include the others in its folder.
  const lists = named.filter((path) => /\/.*\.txt$/.test(path)).map((path) => posix.dirname(path));
  const isList = (path: string): boolean => path.endsWith('.txt') && isUnder(lists, path);
  return changes
    .map(({ path }) => spelled(path))
    .some((path) => isManifest(path) || named.includes(path) || isList(path));
}

/** The tracked files that a setup has copied among its dependencies, and the folders of the sources. */
export interface Copied {
  files: string[];
  folders: string[];
}

function isUnder(folders: string[], path: string): boolean {
  return folders.some((folder) => folder === '.' || path.startsWith(`${folder}/`));
}

/** A new file beside copied ones would be copied too. */
export function outdatesCopies(changes: Difference[], { files, folders }: Copied): boolean {
  const copied = new Set(files);
  return changes.some(({ path, before }) =>
    before ? copied.has(spelled(path)) : isUnder(folders, spelled(path)),
  );
}

/** A setup can build too, as `npm ci` does by a package's `prepare`, and from any file. */
export function outdatesSetup(changes: Difference[], installed: string[]): boolean {
  return changes.length > 0 && !installed.every(isDependency);
}

/** What was built from a file that is gone, from an entry that is, or by another script, would pass for the new. */
export function outdatesOutput(changes: Difference[], named: string[]): boolean {
  const isOnlyCompiled = (path: string): boolean =>
    isSource(path) && !BUILD_SCRIPT.test(path) && !named.includes(path);
  return changes.some(
    ({ path, before, after }) => before && !(after && isOnlyCompiled(spelled(path))),
  );
}
