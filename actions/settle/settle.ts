/** The conflicts in a file's lines whose result can be proved. */

import { isRoutine, type Policy } from '../../shared/policy.js';
import type { ConflictHunk, Settled } from '../../shared/syncs.js';
import { spelled } from '../git.js';
import { bindsTwice, isInString, joinImports } from './imports.js';
import { JSON_MANIFEST, mergeManifest } from './manifest.js';
import {
  type Clash,
  commonStart,
  isClash,
  linesOf,
  type Region,
  regionsOf,
  type Versions,
} from './regions.js';

const HUNKS_SHOWN = 5;
const HUNK_LENGTH = 1_500;

export interface Settlement {
  how: Settled['how'];
  text: string;
}

function joined(
  regions: Region[],
  settleClash: (clash: Clash) => string | undefined,
): string | undefined {
  const parts = regions.map((region) => {
    if (!isClash(region)) return region.join('');
    return region.base.length === 0 ? settleClash(region) : undefined;
  });
  return parts.includes(undefined) ? undefined : parts.join('');
}

/** A heading that both have added stays one. */
function bothAdditions({ yours, theirs }: Clash): string {
  return [...yours, ...theirs.slice(commonStart([yours, theirs]))].join('');
}

function hasAllOf(text: string, base: string): boolean {
  const wanted = linesOf(base);
  return (
    linesOf(text).reduce((found, line) => found + Number(line === wanted[found]), 0) ===
    wanted.length
  );
}

export function settle(policy: Policy, path: string, versions: Versions): Settlement | undefined {
  const byKey = JSON_MANIFEST.test(path) ? mergeManifest(versions) : undefined;
  if (byKey !== undefined) return { how: 'by-key', text: byKey };
  const regions = regionsOf(versions) ?? [];
  const clashes = regions.filter(isClash);
  const { base, yours, theirs } = versions;
  // Lines can be aligned in several ways. Where this way has no clash and git's has, only additions are certain.
  const isCertain =
    clashes.length > 0 || (regions.length > 0 && hasAllOf(yours, base) && hasAllOf(theirs, base));
  const both = isCertain && isRoutine(policy, path) ? joined(regions, bothAdditions) : undefined;
  if (both !== undefined) return { how: 'both-added', text: both };
  const importsOf = (clash: Clash): string | undefined =>
    joinImports(path, clash.yours.join(''), clash.theirs.join(''));
  const areInCode = clashes.length > 0 && !clashes.some(({ line }) => isInString(yours, line));
  const text = areInCode ? joined(regions, importsOf) : undefined;
  return text === undefined || bindsTwice(path, text, clashes.map(importsOf).join(''))
    ? undefined
    : { how: 'imports', text };
}

export function hunksOf(versions: Versions): ConflictHunk[] {
  const shown = (lines: string[]): string => {
    const text = spelled(lines.join(''));
    return text.length > HUNK_LENGTH ? `${text.slice(0, HUNK_LENGTH)}…\n` : text;
  };
  const clashes = regionsOf(versions)?.filter(isClash) ?? [];
  return clashes.slice(0, HUNKS_SHOWN).map(({ line, base, yours, theirs }) => ({
    line,
    base: shown(base),
    yours: shown(yours),
    theirs: shown(theirs),
  }));
}
