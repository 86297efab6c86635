/** What keeps a forecast from being whole, so that it is not taken for an all-clear. */
import { join } from 'node:path';
import { LIMITS } from '../../../shared/limits.js';
import type { Problem } from '../../../shared/status.js';
import { counted, quoted } from '../../../shared/text.js';
import type { Forecast } from '../../model/findings/find.js';
import type { Piece } from '../../model/findings/piece.js';
import { look } from '../../platform/stamp.js';
import { type CloneReader, isOwn } from './clone-reader.js';

const MOST_NAMED = 3;

function some(names: string[]): string {
  const distinct = [...new Set(names)];
  const more = distinct.length > MOST_NAMED ? ` and ${distinct.length - MOST_NAMED} more` : '';
  return distinct.slice(0, MOST_NAMED).join(', ') + more;
}

function behindProblem(clone: CloneReader, pieces: Piece[]): Problem | undefined {
  const ahead = pieces.filter(({ origin, lineage, work }) => {
    const commit = lineage?.fetched ?? work.base;
    return origin === 'worktree' && commit !== undefined && clone.lacks(commit);
  });
  if (ahead.length === 0 || !clone.integration) return undefined;
  const branch = quoted(clone.integration.branch ?? '');
  const members = some(ahead.map(({ member }) => member));
  if (look(join(clone.tree.worktree.checkout.commonDir, 'shallow'))) {
    return {
      message: `This shallow clone lacks commits of ${branch} that a clone of ${members} has, so conflicts with them are unknown.`,
      fix: 'Unshallow this clone: fetch its whole history.',
    };
  }
  return {
    message: `A clone of ${members} has a newer ${branch} than this one, so conflicts with what has landed since are unknown.`,
    fix: 'Fetch in this clone, or let Runi do it: runi config fetch 5m',
  };
}

function hasUnnamedRename({ work }: Piece): boolean {
  for (const { change } of work.files.values())
    if (change?.renamed && !change.renamedTo) return true;
  return false;
}

export function problemsOf(
  clone: CloneReader,
  forecast: Omit<Forecast, 'problems'>,
  leftOut: number,
): Problem[] {
  const { pieces, unsettled, isReading, crowded } = forecast;
  const truncated = pieces.filter((piece) => isOwn(piece) && piece.read.work.truncated);
  const unnamed = pieces.filter((piece) => !piece.lineage && hasUnnamedRename(piece));
  const problems: (Problem | false | undefined)[] = [
    behindProblem(clone, pieces),
    (isReading || unsettled.size > 0) && {
      message: 'Runi is still reading branches, so findings may be missing.',
      fix: 'Ask again in a moment.',
    },
    clone.lookups.hasFailed && {
      message: 'git failed while Runi compared branches, so findings may be missing.',
      fix: 'Check that git log works in this clone, and ask again.',
    },
    clone.nameLacks.has('failed') && {
      message: 'Runi could not parse some changes, so merges that would not build may be missed.',
      fix: 'Check that git log works in this clone, and run: runi daemon restart',
    },
    clone.nameLacks.has('too-large') && {
      message: `A branch differs from its base in over ${counted(LIMITS.parsedFilesPerWork, 'source file')}, so merges with it that would not build are missed.`,
      fix: 'If yours is far behind, rebase it. Otherwise build the merge.',
    },
    leftOut > 0 && {
      message: `Only the newest ${LIMITS.pushedBranches} branches are compared, which leaves out ${leftOut}.`,
      fix: "Delete merged branches on the remote, and prune this clone's copies of them.",
    },
    truncated.length > 0 && {
      message: `Only ${counted(LIMITS.filesPerHolder, 'file')} of a branch are compared: ${some(truncated.map(({ branch }) => quoted(branch ?? '')))}.`,
      fix: 'Try the merge with git.',
    },
    crowded && {
      message: `Over ${LIMITS.comparedInPairs} branches change one file, so only this worktree's pairs are compared there.`,
      fix: 'Ask from the worktree that you mean.',
    },
    unnamed.length > 0 && {
      message: `Files were renamed by ${some(unnamed.map(({ member }) => member))}, and an older Runi or relay does not say to what, so conflicts over names are unknown.`,
      fix: 'runi doctor names what to upgrade.',
    },
  ];
  return problems.filter((problem) => problem !== false && problem !== undefined);
}
