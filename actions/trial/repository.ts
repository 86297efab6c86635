/** A repository of a trial's own, which borrows a clone's objects, and has copies of its refs and none of its remotes. */

import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { type Git, gitIn } from '../git.js';

export interface Source {
  /** The git directory whose settings for content apply. */
  commonDir: string;
  objects: string[];
  /** Any id of it, which shows the format. */
  commit: string;
}

/** The clone's settings that decide how files are merged and checked out. */
const CONTENT_KEYS =
  '^(filter\\.|merge\\.|lfs\\.storage|core\\.(autocrlf|eol|symlinks|filemode|ignorecase|precomposeunicode)$)';
const COPIED = ['shallow', 'info/attributes', 'info/exclude'];
const SHA1_LENGTH = 40;

function asSection(key: string, value: string): string {
  const [section, ...rest] = key.split('.');
  const name = rest.pop();
  const inQuotes = (text: string): string =>
    `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  return `[${section}${rest.length > 0 ? ` ${inQuotes(rest.join('.'))}` : ''}]\n${name} = ${inQuotes(value)}\n`;
}

async function settingsOf({ commonDir, commit }: Source, git: Git): Promise<string> {
  const args = [
    'config',
    '-z',
    '--includes',
    '--file',
    join(commonDir, 'config'),
    '--get-regexp',
    CONTENT_KEYS,
  ];
  const entries = (await git(args, { answers: [1] })).stdout.toString().split('\0').slice(0, -1);
  const copied = entries.map((entry): [string, string] => {
    const [key = '', ...lines] = entry.split('\n');
    return [key, lines.length > 0 ? lines.join('\n') : 'true'];
  });
  const settings: [string, string][] = [
    ['core.repositoryFormatVersion', '1'],
    ['extensions.objectFormat', commit.length === SHA1_LENGTH ? 'sha1' : 'sha256'],
    // LFS takes what the clone has downloaded, and has no remote to ask for the rest.
    ['lfs.storage', join(commonDir, 'lfs')],
    ['core.hooksPath', devNull],
    ['core.fsmonitor', 'false'],
    ['core.sparseCheckout', 'false'],
    ['core.splitIndex', 'false'],
    ['submodule.recurse', 'false'],
    ...copied,
  ];
  return settings.map((setting) => asSection(...setting)).join('');
}

/** A build may take its version from a tag, or check only what differs from `origin/main`. */
async function refsOf({ commonDir }: Source, git: Git): Promise<Buffer> {
  const list = ['for-each-ref', '--format=%(objectname) %(refname)'];
  const roots = ['refs/heads', 'refs/remotes', 'refs/tags'];
  return (await git([`--git-dir=${commonDir}`, ...list, ...roots])).stdout;
}

/** Only its index outlasts a trial, so that it takes no more room with each. */
export async function openRepository(
  tree: string,
  source: Source,
  env: NodeJS.ProcessEnv,
): Promise<Git> {
  const gitDir = join(tree, '.git');
  const at = (name: string): string => join(gitDir, name);
  for (const name of ['objects', 'refs', 'packed-refs', 'index.lock', 'config', ...COPIED])
    rmSync(at(name), { recursive: true, force: true });
  for (const name of ['objects/info', 'objects/pack', 'refs'])
    mkdirSync(at(name), { recursive: true });
  for (const name of COPIED) {
    if (existsSync(join(source.commonDir, name)))
      cpSync(join(source.commonDir, name), at(name), { dereference: true });
  }
  writeFileSync(at('HEAD'), `${source.commit}\n`);
  writeFileSync(
    at('objects/info/alternates'),
    source.objects.map((folder) => `${folder}\n`).join(''),
  );
  const git = gitIn(tree, env);
  const [settings, refs] = await Promise.all([settingsOf(source, git), refsOf(source, git)]);
  writeFileSync(at('config'), settings);
  writeFileSync(at('packed-refs'), refs);
  return git;
}
