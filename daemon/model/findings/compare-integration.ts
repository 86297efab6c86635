import { dropsASide } from '../../../shared/finding.js';
import { INTEGRATION } from '../../../shared/gaps.js';
import { isLockfile } from '../../../shared/lockfiles.js';
import { coveredLanguageOf } from '../../../shared/names/languages.js';
import { directoriesAbove } from '../../../shared/paths.js';
import { isRoutine } from '../../../shared/policy.js';
import type { Work, WorkFile } from '../../../shared/work.js';
import type { AgainstIntegration } from '../../work/against-integration.js';
import { snapshotOf } from '../../work/snapshot.js';
import {
  compare,
  doubted,
  doubtedIfStale,
  hasLanded,
  type Judged,
  type Pairing,
  regraded,
} from './compare-by-rule.js';
import { namesGaps } from './names-gaps.js';
import { PENDING } from './piece.js';
import { withGitsVerdict } from './verdict.js';

/** Whether anything but a version number has landed, which a squash merge of the branch explains. */
function wasMerged(against: AgainstIntegration): boolean {
  const landed = [...against.whole.files.values()].filter((file) => hasLanded(against, file));
  const isRelease = ({ path, change }: WorkFile): boolean =>
    Boolean(change?.version) || isLockfile(path);
  return against.unlanded.files.size === 0 || !landed.every(isRelease);
}

/** The landing goes by the integration branch's attributes, and Runi has read the worktree's. */
function hasNewAttributes({ files }: Work, { path }: WorkFile): boolean {
  const folders = ['', ...directoriesAbove(path).map((folder) => `${folder}/`)];
  return folders.some((folder) => files.has(`${folder}.gitattributes`));
}

/** What is wrong between a piece and the integration branch, which is the second. */
export function compareWithIntegration(pairing: Pairing): Judged {
  const { clone, pieces, gaps } = pairing;
  const [piece] = pieces;
  const against = clone.against(piece);
  if (!against || against === PENDING) return against ?? [];
  const { tip, outline } = against.landed;
  const named = clone.withNames(piece, against);
  const hasSources = [...outline.files.keys()].some(coveredLanguageOf);
  const landed = { key: INTEGRATION, work: named.work, namesLack: named.lack };
  gaps.push(...namesGaps([landed], [piece]));
  // Where the piece itself is not read, any source that has landed may break it.
  if (hasSources && !piece.teammate)
    gaps.push(...namesGaps([piece], [{ ...landed, namesLack: 'reading' }]));
  const other = { ...pieces[1], snapshots: tip === undefined ? undefined : [snapshotOf(tip)] };
  const atTip: Pairing = { ...pairing, pieces: [piece, other] };
  const byRule = compare(atTip, [against.whole, named.work]);
  const judgements = withGitsVerdict(atTip, [against.whole, outline], byRule);
  if (judgements === PENDING) return PENDING;
  return judgements.flatMap((one) => {
    const { kind, reason } = one.grade;
    if (reason === 'version') return wasMerged(against) ? [] : [one];
    // At the landing, the integration branch is git's "ours".
    if (dropsASide(one.grade)) return [regraded(one, { actor: reason === 'keeps-ours' ? 0 : 1 })];
    const isUnion =
      one.files[0].change?.merge === 'union' && isRoutine(clone.policy, one.files[0].path);
    if (isUnion && kind === 'apart' && !hasLanded(against, one.files[0])) return [one];
    if (
      kind === 'apart' &&
      hasNewAttributes(outline, one.files[0]) &&
      !hasLanded(against, one.files[0])
    )
      return [doubted(one, ['apart'], 'lines-unknown')];
    if (kind === 'apart' || kind === 'identical') return [];
    const judged = doubtedIfStale(clone, [piece], one);
    if (!hasLanded(against, one.files[0])) return [judged];
    if (judged.grade.kind !== 'conflict') return [];
    return [regraded(one, { reason: 'already-landed', actor: 0 })];
  });
}
