/**
 * Rules out, without a process, that git ignores a path. It never says that git does: a pattern
 * can match only a path that holds all of its plain text, and anything closer is git's to judge.
 */

import { join } from 'node:path';
import { directoriesAbove } from '../../shared/paths.js';
import { readRuleFile } from './rule-file.js';

const NO_PATTERN = /^(?:[#!]| *$)/;
const SIMPLE_BRACKETS = /\[[!^]?[\w-]+\]/g;
/** Wildcards, slashes, all but visible ASCII, and everything from another bracket or an escape on. */
const NOT_PLAIN = /[*?/]|[^!-~]|[[\\].*/s;
/** git expands `~user/` and `%(prefix)/` in the name of an excludes file, and Runi does not. */
const UNEXPANDED = /[~%]/;

export function mightMatch(line: string, path: string): boolean {
  if (NO_PATTERN.test(line)) return false;
  const lowerPath = path.toLowerCase();
  const plainTexts = line.replace(SIMPLE_BRACKETS, '?').split(NOT_PLAIN);
  return plainTexts.every((text) => lowerPath.includes(text.toLowerCase()));
}

export function mightBeIgnored(root: string, excludeFiles: string[], path: string): boolean {
  if (excludeFiles.some((name) => UNEXPANDED.test(name))) return true;
  const inTree = [...directoriesAbove(path), ''].map((folder) => join(root, folder, '.gitignore'));
  return [...excludeFiles, ...inTree].some((name) => {
    const file = readRuleFile(name);
    return 'unreadable' in file || file.lines.some((line) => mightMatch(line, path));
  });
}
