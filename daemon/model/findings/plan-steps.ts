/** An order of merges as a reader gets it. The paths that their door hides are not named, and still decide it. */

import { groupBy } from '../../../shared/collections.js';
import { type Finding, type Side, spoilsMerge } from '../../../shared/finding.js';
import { isFault } from '../../../shared/finding-words.js';
import { coveredLanguageOf } from '../../../shared/names/languages.js';
import type { OtherStep, PlanConflict, PlanStep, StepName } from '../../../shared/plan.js';
import { inert } from '../../../shared/text.js';
import { isoTime } from '../../../shared/timing.js';
import type { Forecast } from './find.js';
import type { Piece } from './piece.js';
import { failureOf, isKnownByPaths, type Order, standsOn } from './plan.js';
import { present, type Reader } from './present.js';
import { failsIn, isUpToDate, sourceOf } from './sides.js';
import { includesAll, passesIn, type Tried } from './tried.js';

const FINDINGS_SHOWN = 5;

export interface PlanReader extends Reader {
  /** By the id of each worktree of this machine: the name that tells it from the others. */
  folders: ReadonlyMap<string, string>;
}

function nameOf({ member, branch, checkout, entries }: Piece, reader: PlanReader): StepName {
  if (branch !== null) return { member, branch };
  const folder = reader.folders.get(checkout ?? '') ?? entries[0]?.info.worktree;
  return { member, branch, worktree: folder && inert(folder) };
}

function filesOf(found: Finding[], reader: Reader): Pick<PlanConflict, 'paths' | 'findings'> {
  const named = found.filter(({ sides }) => !sides.some(({ file }) => file.hidden));
  const paths = reader.door.showAll([...new Set(named.map(({ sides }) => sides[0].path))]).sort();
  const toEdit = named.filter(
    (one) => one.kind === 'breaks' || one.kind === 'same-number' || isFault(one),
  );
  const findings = toEdit
    .slice(0, FINDINGS_SHOWN)
    .flatMap((finding) => present(finding, reader) ?? []);
  return { paths, findings: findings.length > 0 ? findings : undefined };
}

function insteadOfRebase(piece: Piece, other: Side, found: Finding[]): PlanConflict['instead'] {
  if (found.every(isFault)) return 'mend';
  const isEdit = (one: Finding): boolean => one.kind === 'same-number' || failsIn(one, piece.key);
  return found.every(isEdit) || isUpToDate(piece.work.base, other) ? 'edit' : undefined;
}

/** Of a step with the clean ones before it, of which a teammate's unpushed work cannot be built. */
function trialOf(
  forecast: Forecast,
  piece: Piece,
  before: Piece[],
  isClean: boolean,
): Tried | undefined {
  if (!isClean) return failureOf(forecast, piece);
  const keys = [piece, ...before.filter(({ teammate, snapshots }) => !teammate || snapshots)].map(
    ({ key }) => key,
  );
  const passes = passesIn(forecast.tried).filter((pass) => includesAll(pass, keys));
  // The fewer others it was built with, the more a pass says of the step itself.
  return passes.sort((a, b) => a.sides.length - b.sides.length)[0];
}

function basisOf(piece: Piece, trial: Tried | undefined): PlanStep['restsOn'] {
  if (trial) return 'trial';
  if (isKnownByPaths(piece)) return 'paths';
  const hasNames = !piece.namesLack && [...piece.work.files.keys()].some(coveredLanguageOf);
  return hasNames ? 'names' : 'lines';
}

export function stepsOf(
  forecast: Forecast,
  { pieces, targets, clean, trouble }: Order,
  reader: PlanReader,
): PlanStep[] {
  const steps = new Map(
    pieces.map((piece, step) => [piece.key, { ...nameOf(piece, reader), step }]),
  );
  const otherStep = ({ work, member, branch }: Side): OtherStep =>
    steps.get(work) ?? { member, branch };
  const routine = new Set(
    forecast.findings.flatMap(({ routine, sides }) =>
      routine ? sides.map(({ work }) => work) : [],
    ),
  );
  return pieces.map((piece, place) => {
    const { key, member, borrowed } = piece;
    const before = pieces.slice(0, place);
    const withEarlier = [...targets, ...before.map((one) => one.key)].flatMap(
      (other) => trouble.get(key)?.get(other) ?? [],
    );
    const conflictWith = (other: Side, found: Finding[]): PlanConflict => ({
      ...otherStep(other),
      ...filesOf(found, reader),
      instead: insteadOfRebase(piece, other, found),
    });
    const conflictsOf = (matters: (finding: Finding) => boolean): PlanConflict[] =>
      Array.from(
        groupBy(withEarlier.filter(matters), ({ sides }) => sides[1].work).values(),
        (found) => conflictWith(found[0].sides[1], found),
      );
    const uncompared = conflictsOf(({ kind }) => kind === 'same-file');
    const broken = withEarlier.filter(({ reason }) => reason === 'trial');
    const breaks = broken.map(({ sides: [, other], output }) => ({
      ...otherStep(other),
      output,
    }));
    const failedTrial = forecast.tried.find(
      (one) => one.result === 'breaks' && one.isCurrent && one.pieces.includes(piece),
    );
    const trial =
      breaks.length > 0 ? failedTrial : trialOf(forecast, piece, before, clean.has(key));
    const alongside = trial?.result === 'passes' ? trial.pieces : [];
    const passedWith = alongside
      .flatMap((other) => steps.get(other?.key ?? '') ?? [])
      .filter(({ step }) => step > place)
      .sort((a, b) => a.step - b.step);
    const lower = before.findLast((other) => standsOn(piece, other));
    const hasLenderMoved = borrowed?.state === 'changed' || borrowed?.state === 'gone';
    return {
      ...nameOf(piece, reader),
      target: piece.target === undefined ? null : inert(piece.target),
      bot: piece.isBot || undefined,
      needsSync: routine.has(key) || hasLenderMoved || undefined,
      borrows: borrowed && true,
      source: sourceOf(piece, piece.entries),
      own:
        (piece.origin !== 'pushed' && member === reader.tree.workspace.identity.member) ||
        undefined,
      clean: clean.has(key),
      unknown: (!clean.has(key) && withEarlier.length === 0 && !trial) || undefined,
      conflicts: conflictsOf((finding) => spoilsMerge(finding) && !broken.includes(finding)),
      uncompared: uncompared.length > 0 ? uncompared : undefined,
      breaks: breaks.length > 0 ? breaks : undefined,
      tried: trial?.result,
      triedAt: trial && isoTime(trial.at),
      passedWith: passedWith.length > 0 ? passedWith : undefined,
      output: trial?.result === 'fails-alone' ? trial.own?.output : undefined,
      restsOn: basisOf(piece, trial),
      changedAt: isoTime(piece.changedAt),
      stackedOn: lower?.branch,
      stackedOnStep: lower && before.indexOf(lower),
    };
  });
}
