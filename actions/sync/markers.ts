/** Conflict markers, which a file may also have of its own, as in a test's data or under a heading. */

import { asRaw, type RawPath, spelled } from '../git.js';
import type { Difference } from '../trees.js';
import type { Taken } from './checkout.js';
import { contentOf, inside, statOf } from './files.js';
import { Obstacle } from './obstacles.js';
import type { Stop } from './replay.js';

const MARKER = /^(?:<{7,} |\|{7,} |>{7,} |={7}\r?$)/gm;

function countMarkers(text: string): number {
  return text.match(MARKER)?.length ?? 0;
}

/** git labels the sides by their commits' ids. */
export function relabelled(text: string, [yours, theirs]: Stop['labels'], name: string): string {
  return text
    .replaceAll(`<<<<<<< ${yours}`, '<<<<<<< yours')
    .replaceAll(`>>>>>>> ${theirs}`, () => `>>>>>>> ${asRaw(name)}`);
}

/** Each file in conflict, with how many such lines its two sides have together. */
export function markersAllowed({ open }: Stop): [RawPath, number][] {
  return open.map(({ path, versions }) => {
    const [base = 0, yours = 0, theirs = 0] = [
      versions?.base,
      versions?.yours,
      versions?.theirs,
    ].map((text = '') => countMarkers(text));
    return [path, Math.max(yours, theirs, yours + theirs - base)];
  });
}

/** A file in conflict that is gone may be any of the new ones. */
export function withNewNames(
  allowed: [RawPath, number][],
  edits: Difference[],
): [RawPath, number][] {
  const deleted = new Set(edits.filter(({ after }) => !after).map(({ path }) => path));
  const ofGone = allowed.filter(([path]) => deleted.has(path)).map(([, most]) => most);
  const added = ofGone.length > 0 ? edits.filter(({ before }) => !before) : [];
  return [...allowed, ...added.map(({ path }): [RawPath, number] => [path, Math.max(...ofGone)])];
}

export function requireNoMarkers(root: string, allowed: [RawPath, number][]): void {
  for (const [path, most] of allowed) {
    const stats = statOf(inside(root, path));
    if (
      !stats?.isFile() ||
      countMarkers(contentOf(inside(root, path), stats).toString('latin1')) <= most
    )
      continue;
    throw new Obstacle(
      spelled(path),
      'FILE still has a conflict marker.',
      'Settle it, and then: runi sync --continue. To give up: runi sync --undo',
    );
  }
}

/** A binary or a deleted file has no markers, and to go on with it as it is would drop the other side unasked. */
export function requireChosen(
  { unmerged, unmergedSubmodules: [submodule] }: Taken,
  edited: RawPath[],
): void {
  if (submodule !== undefined)
    throw new Obstacle(
      spelled(submodule),
      'The submodule FILE is still unmerged.',
      'Check out the right commit in it, stage it, and then: runi sync --continue',
    );
  const settled = new Set(edited);
  const path = unmerged.find((one) => !settled.has(one));
  if (path === undefined) return;
  throw new Obstacle(
    spelled(path),
    'FILE is still in conflict, though it has no markers.',
    'Replace or delete it, or keep it as it is with git add. Then: runi sync --continue',
  );
}
