/** What trials mean for the forecast. A break stands until a later trial passes, and a pass outranks the name rules. */

import { quote } from 'shlex';
import { areSame, sortedBy, uniqueBy } from '../../../shared/collections.js';
import { names } from '../../../shared/detectors/names.js';
import type { Finding } from '../../../shared/finding.js';
import { type Gap, INTEGRATION, LOCAL } from '../../../shared/gaps.js';
import { LIMITS } from '../../../shared/limits.js';
import { coveredLanguageOf } from '../../../shared/names/languages.js';
import type { Grade } from '../../../shared/overlap-kinds.js';
import type { SharedTrial } from '../../../shared/presence.js';
import { quoted } from '../../../shared/text.js';
import { TIMING } from '../../../shared/timing.js';
import type { Trial, WorkVersion } from '../../../shared/trials.js';
import type { WorkFile } from '../../../shared/work.js';
import {
  type CloneFacts,
  isInWorktreeOf,
  isOfThisMachine,
  isUnlanded,
  keyOfWholeLoan,
  type Piece,
  pieceFor,
  versionOf,
} from './piece.js';
import { findingOf } from './sides.js';

const TRIAL = 'trial';

/** A trial of this machine's or of a teammate's, beside the work as it is now. */
export interface Tried {
  result: Trial['result'];
  at: number;
  sides: Omit<WorkVersion, 'version'>[];
  /** For each side, unless it has landed or gone. */
  pieces: (Piece | undefined)[];
  /** Nothing that it was about has changed. */
  isCurrent: boolean;
  own?: Trial;
  /** The teammate who ran it. */
  member?: string;
}

export function includesAll({ pieces }: Tried, keys: string[]): boolean {
  return keys.every((key) => key === INTEGRATION || pieces.some((piece) => piece?.key === key));
}

/** Of the pieces that are left, and of the work that they have borrowed as it is now. */
function keysOf({ pieces }: Pick<Tried, 'pieces'>): Set<string> {
  const keys = pieces.flatMap((piece) => piece && [piece.key, keyOfWholeLoan(piece)]);
  return new Set(keys.filter((key) => key !== undefined));
}

function isWithin(some: Pick<Tried, 'pieces'>, all: Pick<Tried, 'pieces'>): boolean {
  const keys = keysOf(all);
  return [...keysOf(some)].every((key) => keys.has(key));
}

function areOfSameWork(a: Pick<Tried, 'pieces'>, b: Pick<Tried, 'pieces'>): boolean {
  return isWithin(a, b) && isWithin(b, a);
}

/** Work goes along when its branch is renamed or, uncommitted, when its worktree changes branch. */
function movedOn(pieces: Piece[], side: WorkVersion, path = ''): Piece | undefined {
  return pieces.find(
    (piece) => piece.checkout && isInWorktreeOf(piece, side) && piece.work.files.has(path),
  );
}

/** `trials` under the names that their work has now, which it keeps when its worktree goes. */
export function renamedTrials(trials: readonly Trial[], tried: Tried[]): Trial[] {
  return trials.map((trial) => {
    const { pieces = [] } = tried.find(({ own }) => own === trial) ?? {};
    const sides = trial.sides.map((side, place) => {
      const piece = pieces[place];
      const isRenamed = piece?.checkout && piece.branch !== side.branch;
      return isRenamed ? { ...side, key: piece.key, branch: piece.branch } : side;
    });
    return areSame(sides, trial.sides) ? trial : { ...trial, sides };
  });
}

/** A side that was stashed looks like one that has landed or was given up. */
function hasSideBack({ own, pieces }: Tried): boolean {
  const isBack = (place: number): unknown => pieces[place]?.work.files.has(own?.paths[place] ?? '');
  return own?.mendedWithout?.some(isBack) ?? false;
}

function asMended(trial: Trial, { pieces }: Tried): Trial {
  const mendedWithout = pieces.flatMap((piece, place) => (piece ? [] : place));
  return { ...trial, isMended: true, mendedWithout };
}

/** The newest first, and without the breaks that another machine has since seen pass. */
export function triedAmong(clone: CloneFacts, all: Piece[]): Tried[] {
  const published = all.flatMap(({ teammate, member, entries }) =>
    teammate
      ? entries.flatMap(({ info }) => info.trials ?? []).map((trial) => ({ ...trial, member }))
      : [],
  );
  if (clone.trials.length + published.length === 0) return [];
  const unlanded = all.filter((piece) => isUnlanded(clone, piece));
  // What is only in its author's worktree is no part of what was tried.
  const isStillPushed = ({ branch, pushed }: Tried['sides'][number]): boolean =>
    pushed !== undefined &&
    all.some((piece) => piece.branch === branch && piece.lineage?.head === pushed);
  const own = clone.trials.map((trial): Tried => {
    const { result, at, sides } = trial;
    const pieces = sides.map(
      (side, place) => pieceFor(unlanded, side) ?? movedOn(unlanded, side, trial.paths[place]),
    );
    const isOfSidesAlone = result === 'fails-alone' || (result === 'breaks' && sides.length > 1);
    const isCurrent = sides.every((side, place) => {
      const piece = pieces[place];
      if (!piece || (!isOfSidesAlone && clone.targetOf(piece)?.head !== trial.target)) return false;
      return versionOf(piece) === side.version || (result === 'breaks' && isStillPushed(side));
    });
    return { result, at, sides, pieces, isCurrent, own: trial };
  });
  const theirs = uniqueBy(published, ({ member, at }) => member + at).flatMap(
    ({ isStale, ...trial }): Tried[] => {
      const pieces = trial.sides.map((side) => pieceFor(unlanded, side));
      const isCurrent =
        !isStale &&
        trial.sides.every(
          (side, place) =>
            !side.pushed || (isStillPushed(side) && pieces[place]?.lineage?.head === side.pushed),
        );
      return pieces.includes(undefined) && !isStale ? [] : [{ ...trial, pieces, isCurrent }];
    },
  );
  const open = own.filter((one) => one.isCurrent || !one.own?.isMended || hasSideBack(one));
  const tried = [...open, ...theirs].sort((a, b) => b.at - a.at);
  const isMendedBy = (broken: Tried, later: Tried): boolean =>
    later.result === 'passes' &&
    later.member !== broken.member &&
    !later.own?.isTyped &&
    areOfSameWork(broken, later);
  return tried.filter(
    (one, place) =>
      one.result !== 'breaks' || !tried.slice(0, place).some((later) => isMendedBy(one, later)),
  );
}

/** This machine's trials with `fresh` in front, and without those that it replaces. */
export function withTrial(
  trials: readonly Trial[],
  tried: Tried[],
  fresh: Trial,
  pieces: Piece[],
): Trial[] {
  const now = { pieces: fresh.sides.map((side) => pieceFor(pieces, side)) };
  const hasPassed = fresh.result === 'passes';
  // A third side may be what makes it pass. Another command says nothing, unless it is the project's, on newer files.
  const mends = (old: Tried): boolean =>
    old.result === 'breaks' &&
    hasPassed &&
    areOfSameWork(old, now) &&
    (old.own?.command === fresh.command || (!old.isCurrent && !fresh.isTyped));
  const isReplaced = (old: Tried): boolean => {
    const isSame = areOfSameWork(old, now);
    if (old.result === 'breaks')
      return isSame && (fresh.result === 'breaks' || (old.isCurrent && mends(old)));
    // A build can depend on more than its files, so no pass outlasts a failure of a part of it.
    const isInDoubt = old.result === 'passes' && !hasPassed && old.own?.command === fresh.command;
    return isSame || (isInDoubt && isWithin(now, old)) || (!old.isCurrent && isWithin(old, now));
  };
  const outranks = (old: Tried): boolean =>
    old.result === 'fails-alone' && old.isCurrent && !old.own?.isTyped && isWithin(old, now);
  if (hasPassed && fresh.isTyped && tried.some(outranks)) return [...trials];
  const isRecent = (old: Tried): boolean =>
    keysOf(old).size > 0 || fresh.at - old.at < TIMING.pushedKept;
  const kept = tried
    .filter((old) => isRecent(old) && !isReplaced(old))
    .flatMap((old) => (old.own && mends(old) ? asMended(old.own, old) : (old.own ?? [])));
  const breaksFirst = kept.toSorted(
    (a, b) => Number(b.result === 'breaks') - Number(a.result === 'breaks'),
  );
  // Of a target that fails, there is no work to say it of.
  const added = fresh.sides.length > 0 ? [fresh] : [];
  const mended = trials.filter(
    (old) =>
      old.isMended &&
      fresh.at - old.at < TIMING.pushedKept &&
      !tried.some(({ own }) => own === old),
  );
  return [...added, ...breaksFirst, ...mended].slice(0, LIMITS.trialsKept);
}

/** Whether the piece as it is now fails with no other work to blame, whatever it passes with. */
export function failsAlone(tried: Tried[], piece: Piece | undefined): boolean {
  return tried.some(
    ({ result, isCurrent, pieces }) =>
      result === 'fails-alone' && isCurrent && pieces.includes(piece),
  );
}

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

function howToTryAgain(broken: Tried, standing: Piece[]): string {
  const { member, own } = broken;
  if (member && !(isWithTarget(broken) && standing.some(isOfThisMachine)))
    return `Ask ${member} to try it again.`;
  const withCommand = own?.isTyped ? ', with the same --run' : '';
  const here = standing.find(({ checkout }) => checkout);
  if (!here) return `runi plan --try${withCommand}`;
  const nameOf = ({ branch, entries }: Piece): string =>
    quote(branch ?? entries[0]?.info.id ?? 'HEAD');
  const others = standing.filter((one) => one !== here).map((one) => ` --with ${nameOf(one)}`);
  return `In the worktree of ${nameOf(here)}: runi try${others.join('')}${withCommand}`;
}

function whyStillOpen(broken: Tried, tried: Tried[]): string {
  const labels = broken.sides.map(({ branch }) => quoted(branch ?? '(detached)'));
  if (labels.length === 1) labels.push('its target');
  const [only, another] = broken.pieces.filter(Boolean);
  const outlook =
    !another && failsAlone(tried, only)
      ? 'now the work fails alone: it is to be mended'
      : 'a side has changed since: it is to be tried again';
  return `A trial of ${labels.join(' with ')} failed, and ${outlook}.`;
}

export function toBeTriedAgain(tried: Tried[]): Gap[] {
  const outdated = tried.filter(({ result, isCurrent }) => result === 'breaks' && !isCurrent);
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

/** Only this machine's own count, since a teammate's command may check less. */
export function passesIn(tried: Tried[]): Tried[] {
  return tried.filter(({ result, isCurrent, own }) => result === 'passes' && isCurrent && own);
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

/** A local branch is nothing that teammates know of. A break outlasts the landing of a side. */
function isOfKnownWork({ result, sides, pieces }: Tried): boolean {
  const isKnown = (piece: Piece | undefined, place: number): boolean =>
    piece ? piece.origin !== 'local' : result === 'breaks' && !sides[place]?.key.startsWith(LOCAL);
  return pieces.some(Boolean) && pieces.every(isKnown);
}

/** Those with a pushed branch, whose author may be a teammate. */
export function trialsToShare(tried: Tried[]): SharedTrial[] {
  const shared = tried.filter(isOfKnownWork).flatMap((one): SharedTrial[] => {
    const { own, result, at, sides, isCurrent } = one;
    const counts = result === 'breaks' || (result === 'passes' && !own?.isTyped);
    if (!own || !counts || !sides.some(({ pushed }) => pushed)) return [];
    const named = sides
      .slice(0, LIMITS.trialSidesShared)
      .map(({ key, branch, pushed }) => ({ key, branch, pushed }));
    return [{ result, at, sides: named, isStale: isCurrent ? undefined : true }];
  });
  return shared.slice(0, LIMITS.trialsShared);
}
