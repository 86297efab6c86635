/** The one writer of this machine's verdicts of trials. */

import { areSame } from '../../shared/collections.js';
import { type Trial, trialSchema } from '../../shared/trials.js';
import type { Forecast } from '../model/findings/find.js';
import { followedTrials, withTrial } from '../model/findings/kept-trials.js';
import { digestsOf } from '../model/findings/mends.js';
import { type Piece, pieceFor } from '../model/findings/piece.js';
import { fileToBlame } from '../model/findings/trials.js';
import { differingSides } from '../model/findings/tried.js';
import type { StateFiles } from '../platform/state-files.js';
import { ByRepository } from '../store/by-repository.js';

export class Trials {
  private readonly kept: ByRepository<Trial>;

  constructor(files: StateFiles, changed: () => void) {
    this.kept = new ByRepository(files, 'trials.json', trialSchema, changed);
  }

  of(repository: string): readonly Trial[] | undefined {
    return this.kept.of(repository);
  }

  add(repository: string, verdict: Omit<Trial, 'paths'>, forecast: Forecast): void {
    const pieces = forecast.pieces.filter(forecast.isUnlanded);
    const sides = verdict.sides.filter((side) => pieceFor(pieces, side));
    if (sides.length === 0 && verdict.result === 'passes') return;
    const tried = sides.map((side) => pieceFor(pieces, side) as Piece);
    const paths = tried.map((piece) => fileToBlame(piece, verdict.output));
    const isPartial = differingSides(sides, pieces).some(({ pushed }) => pushed) || undefined;
    const files =
      verdict.result === 'passes'
        ? undefined
        : tried.map((piece, place) => digestsOf(piece, paths[place] ?? ''));
    const fresh = { ...verdict, sides, paths, files, isPartial };
    this.kept.set(repository, withTrial(this.of(repository) ?? [], forecast.tried, fresh, pieces));
  }

  follow(repository: string, { tried }: Forecast, now: number): void {
    const trials = this.of(repository) ?? [];
    const followed = followedTrials(trials, tried, now);
    if (!areSame(followed, trials)) this.kept.set(repository, followed);
  }
}
