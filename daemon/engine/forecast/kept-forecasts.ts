/** A forecast is kept for as long as its pieces stay the same, since most prompts find no change. */
import { areSame } from '../../../shared/collections.js';
import { isLive } from '../../../shared/roster.js';
import type { Forecast } from '../../model/findings/find.js';
import type { Piece } from '../../model/findings/piece.js';
import type { Tree } from '../../model/tree.js';
import { type CloneReader, isOwn } from './clone-reader.js';
import type { Listed } from './pieces.js';

/** All that findings are made from, but for a live session's time, which every hook moves. */
function inputsOf(piece: Piece): unknown[] {
  const { key, member, branch, checkout, upstream, isCopy, work, lineage, entries } = piece;
  return [
    ...[key, member, branch, checkout, upstream, isCopy, work, lineage],
    ...(isOwn(piece) ? [piece.read.work, piece.read.tree] : []),
    !entries.some(isLive) && piece.changedAt,
    ...entries.flatMap((entry) => [entry, entry.files, isLive(entry)]),
  ];
}

interface Kept {
  inputs: unknown[];
  wasParsing: boolean;
  forecast: Forecast;
}

export class KeptForecasts {
  private readonly kept = new Map<string, Kept>();
  private readonly byWorktree = new Map<string, Omit<Kept, 'wasParsing'>>();

  constructor(private readonly isParsing: (tree: Tree) => boolean) {}

  /** The very same object while nothing has changed. */
  get(
    clone: CloneReader,
    { pieces, isReading, leftOut }: Listed,
    { focus, all }: { focus: Piece[]; all: boolean },
    make: () => Forecast,
  ): Forecast {
    const question = [all, pieces.length, ...focus.map(({ key }) => key)].join('\0');
    const inputs = [clone, clone.branches.refs, isReading, leftOut, ...pieces.flatMap(inputsOf)];
    const known = this.kept.get(question);
    const isCurrent =
      known?.wasParsing === this.isParsing(clone.tree) && areSame(known.inputs, inputs);
    if (isCurrent) return known.forecast;
    const forecast = make();
    // Asked again, since making a forecast can set off a parse.
    const wasParsing = this.isParsing(clone.tree);
    if (forecast.unsettled.size === 0) this.kept.set(question, { inputs, wasParsing, forecast });
    return forecast;
  }

  /** Spares a prompt even the listing of the pieces, which takes as long as the team is large. */
  forWorktree(tree: Tree, clone: CloneReader, trees: Tree[], look: () => Forecast): Forecast {
    const { workspace, repository } = tree;
    const inputs = [
      ...[clone, clone.branches.isReading, clone.branches.refs, this.isParsing(tree)],
      ...[workspace, workspace.roster.edition, workspace.replica.members, repository],
      ...trees.flatMap((one) => [one, one.worktree.work, one.worktree.parked]),
    ];
    const known = this.byWorktree.get(tree.id);
    if (known && areSame(known.inputs, inputs)) return known.forecast;
    const forecast = look();
    const isSettled = forecast.unsettled.size === 0 && !forecast.isReading && !this.isParsing(tree);
    if (isSettled && !forecast.isParsing) this.byWorktree.set(tree.id, { inputs, forecast });
    else this.byWorktree.delete(tree.id);
    return forecast;
  }

  /** For when git has answered, which the pieces do not show. */
  forget(): void {
    this.kept.clear();
    this.byWorktree.clear();
  }
}
