/** Tells the conflicts that have a known way out from the rest. */
import type { Situation } from '../../../shared/advice.js';
import type { Finding, Side } from '../../../shared/finding.js';
import { editsOf } from '../../../shared/lines/hunks.js';

function onlyAdds({ file, lines = [] }: Side): boolean {
  const starts = new Set(lines.map(([first]) => first));
  const clashing = editsOf(file.change?.hunks ?? []).filter((edit) => starts.has(edit.lines[0]));
  return clashing.length > 0 && clashing.every(({ start, end }) => start === end);
}

export function situationOf({ kind, reason, sides }: Finding): Situation | undefined {
  if (kind !== 'conflict' || reason !== undefined) return undefined;
  const [own, theirs] = sides;
  if (theirs.file.change?.reformat) return 'their-reformat';
  if (own.file.change?.reformat) return 'own-reformat';
  if (sides.every(onlyAdds)) return 'both-add';
  // Of two pushed branches neither is first.
  return theirs.isPushed && !own.isPushed ? 'pushed' : undefined;
}
