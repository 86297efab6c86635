/** The files that a trial's commands name, themselves or through the scripts that they run. */

import { existsSync, readFileSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { parse } from 'jsonc-parser';
import { isScript } from './outdated.js';

const RECIPES = new Map([
  ['make', 'Makefile'],
  ['just', 'justfile'],
]);
const RUN_BY_INSTALL = ['preinstall', 'install', 'postinstall', 'prepare'];

export function scriptsIn(root: string): Record<string, unknown> {
  const manifest = join(root, 'package.json');
  if (!existsSync(manifest)) return {};
  return parse(new TextDecoder().decode(readFileSync(manifest)))?.scripts ?? {};
}

function wordsOf(commands: unknown[]): string[] {
  const words = commands.join(' ').split(/[\s;&|'"=@()]+/);
  return words.map((word) => posix.normalize(word));
}

/** `words`, and the scripts that they lead to. A recipe also names sources, which only its other targets use. */
function withScriptsBehind(
  root: string,
  words: string[],
  scripts: Record<string, unknown>,
): string[] {
  const reached = new Set(words);
  for (const word of reached) {
    const file = join(root, RECIPES.get(word) ?? word);
    const isRun =
      (RECIPES.has(word) || isScript(word)) && existsSync(file) && statSync(file).isFile();
    const inFile = isRun ? wordsOf([readFileSync(file)]).filter(isScript) : [];
    const inScript = Object.hasOwn(scripts, word) ? wordsOf([scripts[word]]) : [];
    for (const next of [...inFile, ...inScript]) reached.add(next);
  }
  return [...reached];
}

export function namedFiles(
  root: string,
  { setup, run }: { setup: string | undefined; run: string | undefined },
): Record<'bySetup' | 'byRun', string[]> {
  const scripts = scriptsIn(root);
  const ofSetup = wordsOf([setup, ...RUN_BY_INSTALL.map((name) => scripts[name])]);
  return {
    bySetup: withScriptsBehind(root, ofSetup, scripts),
    byRun: wordsOf([run, ...Object.values(scripts)]),
  };
}
