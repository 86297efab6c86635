import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { RuniError } from '../../shared/errors.js';
import { sideKeptBy } from '../../shared/merge-drivers.js';
import type { Change } from '../../shared/presence.js';
import { quoted } from '../../shared/text.js';
import { stampFiles } from '../platform/stamp.js';
import type { Checkout } from './locate.js';
import { gitFields, inRecords } from './run.js';

export type ObjectFormat = 'sha1' | 'sha256';

export interface GitConfig {
  objectFormat: ObjectFormat;
  ignoreCase: boolean;
  /** Whether the executable bit on this disk means anything. */
  fileMode: boolean;
  isSparse: boolean;
  sparseIndex: boolean;
  convertsLineEnds: boolean;
  /** It lacks objects, which git would fetch as it needs them. */
  isPartial: boolean;
  /** A remote of which a fetch brings only some branches. */
  narrowRemote: string | undefined;
  /** The only remote, where a fetch of it updates no ref, as in a plain bare clone. */
  unmappedRemote: string | undefined;
  /** Those that a fetch updates refs of. */
  remotes: string[];
  /** The remote to fetch history from. */
  mainRemote: string;
  /** Files outside the tree that hold ignore rules, whether or not they exist. */
  excludeFiles: string[];
  attributeFiles: string[];
  filters: ReadonlySet<string>;
  /** The merge drivers that have a command, with the side that it keeps whole, if it is that plain. git merges by lines under any other name. */
  drivers: ReadonlyMap<string, Change['keeps']>;
  defaultDriver: string;
  merge: { renames: boolean; directoryRenames: 'conflict' | 'none'; renameLimit: string };
  /** Those that decide how content is stored and merged, as `key=value`. None names a program. */
  contentSettings: string[];
}

const CONTENT_KEYS = [
  'core.(autocrlf|eol|ignorecase)',
  'merge.(default|renames|directoryrenames|renamelimit|renormalize)',
  'diff.(renames|renamelimit)',
];

/** Only these are read, and no address is kept: settings can hold credentials. */
const KEYS = [
  ...CONTENT_KEYS,
  'core.(filemode|excludesfile|attributesfile|sparsecheckout)',
  'extensions.(objectformat|partialclone)',
  'index.sparse',
  'filter..*.(clean|process)',
  'merge..*.driver',
  'remote..*.(fetch|promisor|url)',
  'include(if..*)?.path',
];

const IS_CONTENT_KEY = new RegExp(`^(${CONTENT_KEYS.join('|')})$`);
export const TRUE = /^(true|yes|on|1)$/i;
const FALSE = /^(false|no|off|0|)$/i;
const MERGE_RENAME_LIMIT = '7000';

interface Setting {
  file: string;
  key: string;
  value: string;
}

const known = new WeakMap<Checkout, { files: string[]; stamp: string; config: GitConfig }>();

/** The same object, at no cost of a process, until a configuration file changes. */
export async function readConfig(checkout: Checkout): Promise<GitConfig> {
  const last = known.get(checkout);
  const files = last?.files ?? configFiles(checkout);
  const stamp = stampFiles(files);
  if (last?.stamp === stamp) return last.config;
  const args = ['config', '-z', '--show-origin', '--get-regexp', `^(${KEYS.join('|')})$`];
  const records = inRecords(await gitFields(checkout, args, { answers: [1] }), 2);
  const settings = records.map(([origin = '', entry = '']) => {
    return { file: resolve(checkout.root, origin.replace(/^file:/, '')), ...parseSetting(entry) };
  });
  const config = configOf(checkout, settings);
  // With other files than were stamped, the next call finds another stamp and reads again.
  known.set(checkout, { files: filesBehind(checkout, settings), stamp, config });
  return config;
}

export function configFiles({ commonDir, gitDir }: Checkout): string[] {
  return [
    join(commonDir, 'config'),
    join(gitDir, 'config.worktree'),
    process.env.GIT_CONFIG_GLOBAL ?? join(homedir(), '.gitconfig'),
    userFile('config'),
    process.env.GIT_CONFIG_SYSTEM ?? '/etc/gitconfig',
  ];
}

/** A filter that an included file gains must be turned off too. */
function filesBehind(checkout: Checkout, settings: Setting[]): string[] {
  const included = settings.flatMap(({ file, key, value }) => {
    if (!key.startsWith('include')) return [];
    const head = key.startsWith('includeif.onbranch:') ? [join(checkout.gitDir, 'HEAD')] : [];
    return [resolve(dirname(file), expandHome(value)), ...head];
  });
  return [...new Set([...configFiles(checkout), ...settings.map(({ file }) => file), ...included])];
}

function userFile(name: string): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git', name);
}

function expandHome(path: string): string {
  return path.replace(/^~(?=\/)/, homedir);
}

/** A key and, after a line break, its value. */
export function parseSetting(entry: string): Omit<Setting, 'file'> {
  const [key = '', value = 'true'] = entry.split('\n');
  return { key, value };
}

/** Fetched into `refs/heads`, they would pass for this clone's own. */
function fetchesAllBranches(refspecs: string[]): boolean {
  const hasAll = refspecs.some((one) => /^\+?refs\/(heads\/)?\*:(?!refs\/heads\/)/.test(one));
  return hasAll && !refspecs.some((one) => one.startsWith('^refs/heads/'));
}

function configOf(checkout: Checkout, settings: Setting[]): GitConfig {
  const values = new Map(settings.map(({ key, value }) => [key, value]));
  const isOn = (key: string, usual = 'false'): boolean => TRUE.test(values.get(key) ?? usual);
  const named = (pattern: RegExp): Set<string> =>
    new Set(settings.flatMap(({ key }) => pattern.exec(key)?.[1] ?? []));
  const fileAt = (key: string, usual: string): string =>
    resolve(checkout.root, expandHome(values.get(key) ?? userFile(usual)));
  const refspecsOf = (remote: string): string[] =>
    settings.flatMap(({ key, value }) => (key === `remote.${remote}.fetch` ? value : []));
  const ofMerge = (name: string): string | undefined =>
    values.get(`merge.${name}`) ?? values.get(`diff.${name}`);
  const remotes = [...named(/^remote\.(.*)\.fetch$/)];
  const info = join(checkout.commonDir, 'info');
  const attributesFile = fileAt('core.attributesfile', 'attributes');
  const directoryRenames = values.get('merge.directoryrenames') ?? 'conflict';
  return {
    objectFormat: values.get('extensions.objectformat') === 'sha256' ? 'sha256' : 'sha1',
    ignoreCase: isOn('core.ignorecase'),
    fileMode: isOn('core.filemode', 'true'),
    isSparse: isOn('core.sparsecheckout'),
    sparseIndex: isOn('index.sparse'),
    convertsLineEnds: !FALSE.test(values.get('core.autocrlf') ?? 'false'),
    isPartial: values.has('extensions.partialclone') || named(/^remote\.(.*)\.promisor$/).size > 0,
    narrowRemote: remotes.find((remote) => !fetchesAllBranches(refspecsOf(remote))),
    unmappedRemote: remotes.length === 0 ? [...named(/^remote\.(.*)\.url$/)][0] : undefined,
    remotes,
    mainRemote: remotes.find((remote) => remote === 'origin') ?? remotes[0] ?? 'origin',
    excludeFiles: [join(info, 'exclude'), fileAt('core.excludesfile', 'ignore')],
    attributeFiles: [join(info, 'attributes'), attributesFile],
    filters: named(/^filter\.(.*)\./),
    drivers: new Map(
      Array.from(named(/^merge\.(.*)\.driver$/), (name) => [
        name,
        sideKeptBy(values.get(`merge.${name}.driver`)),
      ]),
    ),
    defaultDriver: values.get('merge.default') ?? 'text',
    merge: {
      renames: !FALSE.test(ofMerge('renames') ?? 'true'),
      directoryRenames:
        TRUE.test(directoryRenames) || FALSE.test(directoryRenames) ? 'none' : 'conflict',
      renameLimit: /^\d+$/.exec(ofMerge('renamelimit') ?? '')?.[0] ?? MERGE_RENAME_LIMIT,
    },
    contentSettings: [
      `core.attributesFile=${attributesFile}`,
      ...[...values].filter(([key]) => IS_CONTENT_KEY.test(key)).map((pair) => pair.join('=')),
    ],
  };
}

/** Settings that turn every clean filter off. LFS's would copy each scanned edit into `.git`. */
export function withoutFilters({ filters }: GitConfig): string[] {
  return [...filters].flatMap((name) => {
    if (name.includes('=')) {
      const message = `git's filter ${quoted(name)} has "=" in its name, so Runi cannot turn it off.`;
      throw new RuniError(message, 'Rename the filter.');
    }
    return ['clean=', 'process=', 'required=false'].map((setting) => `filter.${name}.${setting}`);
  });
}
