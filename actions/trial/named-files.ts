/** The files that a trial's commands name, themselves or through the scripts of `package.json`. */

import { existsSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { parse } from 'jsonc-parser';

const RUN_BY_INSTALL = ['preinstall', 'install', 'postinstall', 'prepare'];

export function scriptsIn(root: string): Record<string, unknown> {
  const manifest = join(root, 'package.json');
  if (!existsSync(manifest)) return {};
  return parse(new TextDecoder().decode(readFileSync(manifest)))?.scripts ?? {};
}

function wordsOf(commands: unknown[]): string[] {
  const words = commands.join(' ').split(/[\s;&|'"=]+/);
  return words.map((word) => posix.normalize(word));
}

export function namedFiles(
  root: string,
  { setup, run }: { setup: string | undefined; run: string | undefined },
): Record<'bySetup' | 'byRun', string[]> {
  const scripts = scriptsIn(root);
  return {
    bySetup: wordsOf([setup, ...RUN_BY_INSTALL.map((name) => scripts[name])]),
    byRun: wordsOf([run, ...Object.values(scripts)]),
  };
}
