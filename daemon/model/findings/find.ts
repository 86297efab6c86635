/** The findings of a repository. Prompts, status, check, plan and the app all read these. */
import { groupBy } from '../../../shared/collections.js';
import type { Judgement } from '../../../shared/detectors/compare.js';
import type { Finding } from '../../../shared/finding.js';
import type { Problem } from '../../../shared/status.js';
import type { Work } from '../../../shared/work.js';
import { comparePieces, compareWithIntegration } from './compare-pieces.js';
import { isCopyOf } from './holder-pieces.js';
import { findingsWithin } from './one-checkout.js';
import { type Pairs, pairsThatMeet, pairsWith } from './pairs.js';
import { type CloneFacts, PENDING, type Piece } from './piece.js';
import { withoutRepeats } from './repeats.js';
import { findingOf } from './sides.js';

export interface Forecast {
  findings: Finding[];
  pieces: Piece[];
  /** The name of the integration branch. */
  integration: string | null;
  /** Keys of the pieces that git is still being asked about. They may have more findings. */
  unsettled: ReadonlySet<string>;
  /** Branches are still being read, so pieces may be missing. */
  isReading: boolean;
  /** Source files are still being parsed, or could not be, so `breaks` may be missing. */
  isParsing: boolean;
  /** Some pairs of other people's work were left out, for their number. */
  crowded: boolean;
  /** Whether this clone has proof that a piece's file has landed, whatever its owner knows. */
  hasLanded(piece: string | undefined, path: string): boolean;
  /** Whether a piece has anything left to land. */
  isUnlanded(piece: Piece): boolean;
  problems: Problem[];
}

function counts(piece: Piece, other: Piece): boolean {
  if (other.work.files.size === 0 && !other.lineage?.commits.length) return false;
  // Without lines, a teammate's work cannot be told from what they have pushed of it.
  const isBlindCopy = other.isTeammates && !other.work.base && other.branch === piece.branch;
  if (piece.origin === 'pushed' && isBlindCopy) return false;
  return !piece.isCopy || (other.upstream === piece.key && !isCopyOf(piece, other));
}

function unlandedOf(clone: CloneFacts, piece: Piece): Work {
  const against = clone.against(piece);
  return against && against !== PENDING ? against.unlanded : piece.work;
}

function pairsOf(clone: CloneFacts, pieces: Piece[], focus: Piece[], all: boolean): Pairs {
  const near = pairsWith(focus, pieces);
  if (!all) return { pairs: near, crowded: false };
  const { pairs, crowded } = pairsThatMeet(
    pieces.filter((piece) => !focus.includes(piece)),
    (piece) => unlandedOf(clone, piece),
  );
  return { pairs: [...near, ...pairs], crowded };
}

function withPushedMarked(findings: Finding[], pieces: Piece[]): Finding[] {
  const pushed = groupBy(
    pieces.filter(({ origin }) => origin === 'pushed'),
    ({ branch }) => branch,
  );
  for (const side of findings.flatMap(({ sides }) => sides)) {
    const digest = side.file.change?.digest;
    const hasIt = ({ work }: Piece): boolean =>
      work.files.get(side.path)?.change?.digest === digest;
    side.isPushed =
      side.source === 'pushed' || (digest !== undefined && pushed.get(side.branch)?.some(hasIt));
  }
  return findings;
}

function withIntegration(clone: CloneFacts, piece: Piece): Finding[] | typeof PENDING {
  if (!clone.integration) return [];
  const [judgements, undone = []] = [
    compareWithIntegration(clone, piece),
    clone.undone(piece),
  ] as const;
  if (judgements === PENDING || undone === PENDING) return PENDING;
  const { head, ...names } = clone.integration;
  const integration: Piece = {
    ...names,
    origin: 'integration',
    work: { base: piece.work.base, files: new Map() },
    lineage: { head, commits: [], replaced: [], clean: true },
    entries: [],
  };
  const undoing = undone.map((path): Judgement => {
    const file = piece.work.files.get(path) ?? { path };
    return { detector: 'undone', files: [file, { path }], grade: { kind: 'undoes', actor: 0 } };
  });
  // A branch that has landed whole is nobody's concern but that of whoever still has it checked out.
  const isOver = !piece.checkout && unlandedOf(clone, piece).files.size === 0;
  return [...(isOver ? [] : judgements), ...undoing].map((one) =>
    findingOf([piece, integration], one),
  );
}

/** Those of the `focus` pieces, which are then the first side, and with `all` those of the rest too. */
export function findingsOf(
  clone: CloneFacts,
  pieces: Piece[],
  { focus, all }: { focus: Piece[]; all: boolean },
): Omit<Forecast, 'isReading' | 'isParsing' | 'problems'> {
  const findings: Finding[][] = [];
  const unsettled = new Set<string>();
  for (const piece of (all ? pieces : focus).filter(({ isCopy }) => !isCopy)) {
    const found = withIntegration(clone, piece);
    if (found === PENDING) unsettled.add(piece.key);
    findings.push(findingsWithin(piece), found === PENDING ? [] : found);
  }
  const { pairs, crowded } = pairsOf(clone, pieces, focus, all);
  for (const [a, b] of pairs.filter(([a, b]) => counts(a, b) && counts(b, a))) {
    const judgements = comparePieces(clone, a, b);
    if (judgements === PENDING) unsettled.add(b.key);
    else findings.push(judgements.map((one) => findingOf([a, b], one)));
  }
  return {
    findings: withPushedMarked(withoutRepeats(findings.flat()), pieces),
    pieces,
    integration: clone.integration?.branch ?? null,
    unsettled,
    crowded,
    hasLanded(key, path): boolean {
      const piece = pieces.find((one) => one.key === key);
      return piece?.work.files.has(path) === true && !unlandedOf(clone, piece).files.has(path);
    },
    isUnlanded: (piece) => !piece.isCopy && unlandedOf(clone, piece).files.size > 0,
  };
}
