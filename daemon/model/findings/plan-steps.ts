/** An order of merges as a reader gets it. The paths that their door hides are not named, and still decide it. */

import type { NonEmpty } from '../../../shared/collections.js';
import { groupBy } from '../../../shared/collections.js';
import type { Finding } from '../../../shared/finding.js';
import { spoilsMerge } from '../../../shared/finding.js';
import { INTEGRATION } from '../../../shared/gaps.js';
import { coveredLanguageOf } from '../../../shared/names/languages.js';
import type { PlanConflict, PlanStep } from '../../../shared/plan.js';
import { inert } from '../../../shared/text.js';
import { isoTime } from '../../../shared/timing.js';
import type { Forecast } from './find.js';
import type { Piece } from './piece.js';
import { isContainedIn } from './piece.js';
import { failureOf, type Order } from './plan.js';
import { present, type Reader } from './present.js';
import { sourceOf } from './sides.js';
import type { Tried } from './trials.js';
import { includesAll, passesIn } from './trials.js';

const FINDINGS_SHOWN = 5;

function conflictOf(found: NonEmpty<Finding>, reader: Reader): PlanConflict {
  const { branch, member } = found[0].sides[1];
  const named = found.filter(({ sides }) => !sides.some(({ file }) => file.hidden));
  const paths = reader.door.showAll([...new Set(named.map(({ sides }) => sides[0].path))]).sort();
  const broken = named.filter(({ kind }) => kind === 'breaks').slice(0, FINDINGS_SHOWN);
  const findings = broken.flatMap((finding) => present(finding, reader) ?? []);
  return { branch, member, paths, findings: findings.length > 0 ? findings : undefined };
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
  return passesIn(forecast.tried).find((pass) => includesAll(pass, keys));
}

export function stepsOf(
  forecast: Forecast,
  { pieces, clean, trouble }: Order,
  reader: Reader,
): PlanStep[] {
  const routine = new Set(
    forecast.findings.flatMap(({ routine, sides }) =>
      routine ? sides.map(({ work }) => work) : [],
    ),
  );
  return pieces.map((piece, place) => {
    const { key, member, borrowed } = piece;
    const [holder] = piece.entries;
    const before = pieces.slice(0, place);
    const withEarlier = [INTEGRATION, ...before.map((one) => one.key)].flatMap(
      (other) => trouble.get(key)?.get(other) ?? [],
    );
    const conflictsOf = (matters: (finding: Finding) => boolean): PlanConflict[] =>
      Array.from(
        groupBy(withEarlier.filter(matters), ({ sides }) => sides[1].work).values(),
        (found) => conflictOf(found, reader),
      );
    const uncompared = conflictsOf(({ kind }) => kind === 'same-file');
    const broken = withEarlier.filter(({ reason }) => reason === 'trial');
    const breaks = broken.map(({ sides: [, other], output }) => ({
      branch: other.branch,
      member: other.member,
      output,
    }));
    const failedTrial = forecast.tried.find(
      (one) => one.result === 'breaks' && one.isCurrent && one.pieces.includes(piece),
    );
    const trial =
      breaks.length > 0 ? failedTrial : trialOf(forecast, piece, before, clean.has(key));
    const hasNames = !piece.namesLack && [...piece.work.files.keys()].some(coveredLanguageOf);
    const lower = before.findLast(
      (other) => other.key === borrowed?.key || isContainedIn(other, piece),
    );
    return {
      member,
      branch: piece.branch,
      worktree: piece.branch === null && holder ? inert(holder.info.worktree) : undefined,
      target: piece.target === undefined ? null : inert(piece.target),
      bot: piece.isBot || undefined,
      needsSync: routine.has(key) || borrowed !== undefined || undefined,
      source: sourceOf(piece, piece.entries) as PlanStep['source'],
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
      restsOn: (trial && 'trial') ?? (hasNames ? 'names' : 'lines'),
      changedAt: isoTime(piece.changedAt),
      stackedOn: lower?.branch,
    };
  });
}
