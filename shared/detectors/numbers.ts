/** Two sides that take one number. git merges them, and the trouble comes afterwards. */

import type { Grade } from '../overlap-kinds.js';
import type { WorkFile } from '../work.js';
import type { Detector, FileInWork } from './detector.js';
import { clashInSlot, numberedSlot } from './numbered-names.js';

const MANIFEST =
  /(?:^|\/)(?:(?:package|composer|deno|jsr)\.json|(?:Cargo|pyproject)\.toml|(?:pubspec|Chart)\.yaml|setup\.(?:py|cfg)|pom\.xml|gradle\.properties|build\.gradle(?:\.kts)?)$/;

/** A file that was retitled, or moved with its directory, had its number before. */
function takesNumber({ path, change }: WorkFile): boolean {
  if (change?.kind !== 'added') return false;
  return (
    change.renamedFrom === undefined || numberedSlot(change.renamedFrom) !== numberedSlot(path)
  );
}

function judgeNumbers(a: FileInWork, b: FileInWork): Grade | undefined {
  const oneHasBoth = a.work.files.has(b.file.path) || b.work.files.has(a.file.path);
  return !oneHasBoth && clashInSlot(a.file.path, b.file.path) ? { kind: 'same-number' } : undefined;
}

/** New files with one number in one directory, as migrations have. */
export const numbers: Detector = {
  name: 'numbers',
  keysOf(file) {
    const slot = takesNumber(file) ? numberedSlot(file.path) : undefined;
    return slot === undefined ? [] : [slot];
  },
  judge: judgeNumbers,
};

/** A package that both sides raise to the same version. */
export const versions: Detector = {
  name: 'versions',
  keysOf: ({ path, change }) => (change?.version && MANIFEST.test(path) ? [path] : []),
  judge({ file: mine }, { file: theirs }, { isSame }) {
    const isOneVersion = isSame(mine.change?.version ?? '', theirs.change?.version ?? '');
    return isOneVersion ? { kind: 'same-number', reason: 'version' } : undefined;
  },
};
