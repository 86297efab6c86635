/** What trials mean for the forecast: findings and gaps, and passes that outrank the name rules. */

import { quote } from 'shlex';
import { sortedBy, uniqueBy } from '../../../shared/collections.js';
import { names } from '../../../shared/detectors/names.js';
import type { Finding } from '../../../shared/finding.js';
import { type Gap, INTEGRATION } from '../../../shared/gaps.js';
import { coveredLanguageOf } from '../../../shared/names/languages.js';
import type { Grade } from '../../../shared/overlap-kinds.js';
import type { Problem } from '../../../shared/status.js';
import { quoted } from '../../../shared/text.js';
import type { WorkFile } from '../../../shared/work.js';
import { isContainedIn, isOfThisMachine, nameOfPiece, type Piece } from './piece.js';
import { findingOf } from './sides.js';
import {
  areOfSameWork,
  failureAlone,
  includesAll,
  isFailure,
  passesIn,
  type Tried,
} from './tried.js';

const TRIAL = 'trial';

/** The file under which a side's break is listed: one that the log names, or else a source file. */
export function fileToBlame({ work }: Piece, output?: string): string {
  const rank = ({ path, hidden, change }: WorkFile): number => {
    if (hidden) return 4;
    if (output?.includes(path)) return 0;
    // A teammate's trial, which comes with no output, saw only commits.
    if (output === undefined && !change?.firstCommit) return 3;
    return coveredLanguageOf(path) ? 1 : 2;
  };
  const [first] = sortedBy(work.files.values(), (file) => `${rank(file)}${file.path}`);
  return first?.path ?? '';
}

/** What it takes to break: the last side with each other one, or else with the integration branch. */
export function breaksIn(tried: Tried[], integrationBeside: (piece: Piece) => Piece): Finding[] {
  const findings = tried.flatMap(({ result, isCurrent, pieces, own }) => {
    if (result !== 'breaks' || !isCurrent) return [];
    const sides = (pieces as Piece[]).map((piece, place) => {
      const path = own?.paths[place] ?? fileToBlame(piece);
      return { piece, file: piece.work.files.get(path) ?? { path } };
    });
    const last = sides.pop() as (typeof sides)[number];
    const others =
      sides.length > 0
        ? sides
        : [{ piece: integrationBeside(last.piece), file: { path: last.file.path } }];
    const grade: Grade = { kind: 'breaks', reason: 'trial', output: own?.output };
    return others.map(({ piece, file }) =>
      findingOf([last.piece, piece], { detector: TRIAL, files: [last.file, file], grade }),
    );
  });
  return uniqueBy(findings, ({ sides }) =>
    sides
      .map(({ work }) => work)
      .sort()
      .join(),
  );
}

/** A side that has landed takes its part of the break into the integration branch. */
function isWithTarget({ sides, pieces }: Tried): boolean {
  return sides.length === 1 || pieces.includes(undefined);
}

function sameCommand({ own }: Tried): string {
  return own?.isTyped ? ', with the same --run' : '';
}

function howToTryAgain(broken: Tried, standing: Piece[]): string {
  const { member } = broken;
  const isTheirs = member && !(isWithTarget(broken) && standing.some(isOfThisMachine));
  const withCommand = sameCommand(broken);
  const here = standing.find(({ checkout }) => checkout);
  if (!here) return isTheirs ? `Ask ${member} to try it again.` : `runi plan --try${withCommand}`;
  const nameOf = ({ branch, entries }: Piece): string =>
    quote(branch ?? entries[0]?.info.id ?? 'HEAD');
  const others = standing.filter((one) => one !== here).map((one) => ` --with ${nameOf(one)}`);
  const orAsk = isTheirs ? `. Or push, and ask ${member} to try it again.` : '';
  return `In the worktree of ${nameOf(here)}: runi try${others.join('')}${withCommand}${orAsk}`;
}

function whyStillOpen(broken: Tried, tried: Tried[]): string {
  const labels = broken.sides.map(({ branch }) => quoted(branch ?? '(detached)'));
  if (broken.result === 'fails-alone')
    return `${labels} failed a trial alone, and has changed since: it is to be tried again.`;
  if (labels.length === 1) labels.push('its target');
  const [only, another] = broken.pieces.filter(Boolean);
  const outlook =
    !another && failureAlone(tried, only)
      ? 'now the work fails alone: it is to be mended'
      : 'a side has changed since: it is to be tried again';
  return `A trial of ${labels.join(' with ')} failed, and ${outlook}.`;
}

/** The files that passed can come back without a trial, as from a stash. */
function isBackToPass(failure: Tried, tried: Tried[]): boolean {
  const isThatPass = (pass: Tried): boolean =>
    pass.own?.command === failure.own?.command && areOfSameWork(pass, failure);
  return failure.result === 'fails-alone' && passesIn(tried).some(isThatPass);
}

export function toBeTriedAgain(tried: Tried[]): Gap[] {
  const outdated = tried.filter(
    (one) => !one.isCurrent && isFailure(one) && !isBackToPass(one, tried),
  );
  return outdated.flatMap((broken) => {
    const standing = broken.pieces.filter((piece) => piece !== undefined);
    const keys = [...broken.sides, ...standing].map(({ key }) => key);
    if (isWithTarget(broken)) keys.push(INTEGRATION);
    const problem = { message: whyStillOpen(broken, tried), fix: howToTryAgain(broken, standing) };
    return standing.map(({ key }): Gap => {
      const others = new Set(keys.filter((other) => other !== key));
      return { ...problem, of: key, with: others, isOfNames: true };
    });
  });
}

/** A checked-out branch that has all of a failed side may fail too, until it passes with the rest. */
export function inheritedBreaks(tried: Tried[], checkedOut: Piece[]): Gap[] {
  const broken = tried.filter((one) => one.isCurrent && isFailure(one));
  return broken.flatMap((trial) => {
    const pieces = trial.pieces as Piece[];
    const uppers = checkedOut.filter((piece) => !pieces.includes(piece));
    return uppers.flatMap((upper): Gap[] => {
      const lower = pieces.find((piece) => isContainedIn(piece, upper));
      const rest = pieces.filter((piece) => !isContainedIn(piece, upper));
      const keys = rest.length > 0 ? rest.map(({ key }) => key) : [INTEGRATION];
      const hasPassed = (later: Tried): boolean =>
        later.result === 'passes' &&
        (later.at > trial.at || (later.isCurrent && trial.result === 'fails-alone')) &&
        includesAll(later, [upper.key, ...keys]);
      if (!lower || tried.some(hasPassed)) return [];
      const message = `${quoted(nameOfPiece(upper))} has the commits of ${quoted(nameOfPiece(lower))}, of which a trial failed.`;
      const fix = howToTryAgain({ ...trial, member: undefined }, [upper, ...rest]);
      return [{ message, fix, of: upper.key, with: new Set(keys), isOfNames: true }];
    });
  });
}

/** Without the breaks that the name rules foresee, and the doubt about a merge driver, in merges that were built. */
export function withoutDisproved(findings: Finding[], passes: Tried[]): Finding[] {
  if (passes.length === 0) return findings;
  return findings.filter(({ kind, detector, sides }) => {
    const needsDriver =
      kind === 'same-file' && sides.some(({ file }) => file.change?.merge === 'custom');
    const isForeseen = detector === names.name || needsDriver;
    return (
      !isForeseen ||
      !passes.some((pass) =>
        includesAll(
          pass,
          sides.map(({ work }) => work),
        ),
      )
    );
  });
}

/** What the parser has not read matters no more between sides that were built together. */
export function withoutBuiltPairs(gaps: Gap[], passes: Tried[]): Gap[] {
  if (passes.length === 0) return gaps;
  return gaps.flatMap((gap) => {
    const { of = '', isOfNames } = gap;
    if (!isOfNames || !gap.with) return gap;
    const open = [...gap.with].filter(
      (other) => other !== of && !passes.some((pass) => includesAll(pass, [of, other])),
    );
    return open.length > 0 ? { ...gap, with: new Set(open) } : [];
  });
}

/** For the work that is checked out in a worktree. */
export function problemOfFailure(
  { tried, pieces }: { tried: Tried[]; pieces: Piece[] },
  checkout: string,
): Problem[] {
  const own = pieces.find((piece) => piece.checkout === checkout);
  const failure = failureAlone(tried, own);
  if (!failure) return [];
  return [
    {
      message: 'This worktree fails its trial alone.',
      fix: `See why with: runi try${sameCommand(failure)}`,
    },
  ];
}
