/** Real code, fetched from npm and Debian into a cache outside the repository. */
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Texts } from '../../../test/support/break-cases.js';

export const CACHE: string = join(homedir(), '.cache', 'runi-bench');

export type LanguageName = 'TypeScript' | 'Python' | 'Go';

export interface Project {
  name: string;
  language: LanguageName;
  files: Texts;
  isHeldOut: boolean;
}

interface Origin {
  language: LanguageName;
  package: string;
  /** The project's folder in the package, and the paths in it to take. */
  folder: string;
  keep: RegExp;
}

const npm = (name: string): Origin => ({
  language: 'TypeScript',
  package: name,
  folder: 'package',
  keep: /^src\/(?!.*__tests__).*\.ts$/,
});
const python = (name: string): Origin => ({
  language: 'Python',
  package: `python3-${name}`,
  folder: 'usr/lib/python3/dist-packages',
  keep: /^\w+\/\w+\.py$/,
});
const go = (name: string, path: string, folders: string): Origin => ({
  language: 'Go',
  package: `golang-${name}-dev`,
  folder: `usr/share/gocode/src/${path}`,
  keep: new RegExp(`^(?:go\\.mod|(?:${folders})\\w+(?<!_test)\\.go)$`),
});

/** Small, and with no dependencies, since the compilers check each pair afresh. */
const ORIGINS = [
  ...['immer@10.1.1', 'redux@5.0.1', '@tanstack/query-core@5.59.0', 'mobx@6.13.5'].map(npm),
  ...['h11', 'jwt', 'itsdangerous', 'pluggy'].map(python),
  go(
    'github-google-go-cmp',
    'github.com/google/go-cmp',
    'cmp/(?:cmpopts/|internal/(?!test)\\w+/)?',
  ),
  go('github-go-logr-logr', 'github.com/go-logr/logr', '|funcr/'),
  go('github-burntsushi-toml', 'github.com/BurntSushi/toml', '|internal/'),
  go('golang-x-mod', 'golang.org/x/mod', '(?:modfile|module|semver|internal/lazyregexp)/'),
];

/** No rule may be changed for what it does on these. One that has been moves to the list above. */
const HELD_OUT = [
  ...['reselect@5.1.1', '@tanstack/table-core@8.20.5'].map(npm),
  ...['tomlkit', 'packaging'].map(python),
  go('github-gorilla-mux', 'github.com/gorilla/mux', ''),
  go('github-masterminds-semver', 'github.com/Masterminds/semver', ''),
];

/** The folder `name` in the cache, which `fill` makes the first time. */
export function cached(
  name: string,
  fill: (run: (...command: string[]) => string) => void,
): string {
  const [folder, draft] = [join(CACHE, name), join(CACHE, `${name}.draft`)];
  if (existsSync(folder)) return folder;
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(draft, { recursive: true });
  fill((program = '', ...args) =>
    execFileSync(program, args, { cwd: draft, encoding: 'utf8', stdio: 'pipe' }).trim(),
  );
  renameSync(draft, folder);
  return folder;
}

function load(origin: Origin): Project {
  const name = origin.package.replace(/\W+/g, '-').replace(/^-/, '');
  const unpacked = cached(name, (run) => {
    if (origin.language === 'TypeScript')
      run('tar', 'xf', run('npm', 'pack', '--silent', origin.package));
    else {
      run('apt-get', 'download', origin.package);
      run('dpkg', '-x', run('ls'), '.');
    }
  });
  const root = join(unpacked, origin.folder);
  const paths = readdirSync(root, { recursive: true, encoding: 'utf8' }).sort();
  const files: Texts = Object.fromEntries(
    paths
      .filter((path) => origin.keep.test(path))
      .map((path) => [path, readFileSync(join(root, path), 'utf8')]),
  );
  if (origin.language === 'Go') {
    files['go.mod'] = `module ${origin.folder.replace(/^.*?\/src\//, '')}\n\ngo 1.21\n`;
  }
  return { name, language: origin.language, files, isHeldOut: HELD_OUT.includes(origin) };
}

export function projectsIn(language: LanguageName): Project[] {
  return [...ORIGINS, ...HELD_OUT].filter((origin) => origin.language === language).map(load);
}
