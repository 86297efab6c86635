import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { stampFiles } from '../platform/stamp.js';
import type { Checkout } from './checkout.js';
import { gitFields } from './run.js';

export type ObjectFormat = 'sha1' | 'sha256';

export interface GitConfig {
  objectFormat: ObjectFormat;
  ignoreCase: boolean;
  /** Whether the executable bit on this disk means anything. */
  fileMode: boolean;
  sparseIndex: boolean;
  /** Files outside the tree that hold ignore rules, whether or not they exist. */
  excludeFiles: string[];
  attributeFiles: string[];
  filters: ReadonlySet<string>;
  /** Settings that turn every clean filter off. LFS's would copy each scanned edit into `.git`. */
  withoutFilters: string[];
}

/** Only these are read: other keys hold credentials. */
const KEYS = [
  'core.(ignorecase|filemode|excludesfile|attributesfile)',
  'extensions.objectformat',
  'index.sparse',
  'filter..*.(clean|process)',
];

const TRUE = /^(true|yes|on|1)$/i;

const cache = new WeakMap<Checkout, { stamp: string; config: GitConfig }>();

/** The same object, at no cost of a process, until a configuration file changes. */
export async function readConfig(checkout: Checkout): Promise<GitConfig> {
  const stamp = stampFiles(configFiles(checkout));
  const cached = cache.get(checkout);
  if (cached?.stamp === stamp) return cached.config;
  const args = ['config', '-z', '--get-regexp', `^(${KEYS.join('|')})$`];
  const config = parseConfig(checkout, await gitFields(checkout, args, { answers: [1] }));
  cache.set(checkout, { stamp, config });
  return config;
}

export function configFiles({ commonDir, gitDir }: Checkout): string[] {
  return [
    join(commonDir, 'config'),
    join(gitDir, 'config.worktree'),
    process.env.GIT_CONFIG_GLOBAL ?? join(homedir(), '.gitconfig'),
    userFile('config'),
  ];
}

function userFile(name: string): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git', name);
}

function parseConfig(checkout: Checkout, entries: string[]): GitConfig {
  const values = new Map<string, string>();
  for (const entry of entries) {
    const [key = '', value = 'true'] = entry.split('\n');
    values.set(key, value);
  }
  const fileAt = (key: string, usual: string): string =>
    resolve(checkout.root, values.get(key)?.replace(/^~(?=\/)/, homedir) ?? userFile(usual));
  const filters = new Set(
    [...values.keys()].flatMap((key) => /^filter\.(.*)\./.exec(key)?.[1] ?? []),
  );
  const info = join(checkout.commonDir, 'info');
  return {
    objectFormat: values.get('extensions.objectformat') === 'sha256' ? 'sha256' : 'sha1',
    ignoreCase: TRUE.test(values.get('core.ignorecase') ?? 'false'),
    fileMode: TRUE.test(values.get('core.filemode') ?? 'true'),
    sparseIndex: TRUE.test(values.get('index.sparse') ?? 'false'),
    excludeFiles: [join(info, 'exclude'), fileAt('core.excludesfile', 'ignore')],
    attributeFiles: [join(info, 'attributes'), fileAt('core.attributesfile', 'attributes')],
    filters,
    withoutFilters: [...filters].flatMap((name) =>
      ['clean=', 'process=', 'required=false'].map((setting) => `filter.${name}.${setting}`),
    ),
  };
}
