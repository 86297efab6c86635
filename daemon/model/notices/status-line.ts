/** The worst of a worktree's findings, for as long as it stands, in a few words. */

import { type Finding, failsCheck } from '../../../shared/finding.js';
import { isFault } from '../../../shared/finding-words.js';
import { type Gap, hidesFrom } from '../../../shared/gaps.js';
import type { FindingStatus } from '../../../shared/status.js';
import { inert } from '../../../shared/text.js';
import type { Door } from '../../privacy/reader-door.js';
import { idOfGap } from '../findings/accepted.js';
import { sideOfWorktree } from '../findings/piece.js';
import { isMuted, liveHoldings, present, readerIn, worstFirst } from '../findings/present.js';
import { problemOfFailure } from '../findings/trials.js';
import type { View } from '../model.js';
import type { Tree } from '../tree.js';
import type { BlindSpot } from './items.js';
import { isLeftAlone } from './person-lines.js';

const PATH_SHOWN = 36;
const NAME_SHOWN = 20;
const SIGHT = { team: 'offline', machine: 'see runi doctor', hidden: 'an ignored file collides' };

export interface Standing extends FindingStatus {
  /** The other side's member or, for the person's own work and for a ref, its branch. */
  other: string;
}

/** A session is not shown what only the others in its checkout hold. */
function concerns({ sides }: Finding, session: string | undefined): boolean {
  if (session === undefined || liveHoldings(sides[0]).length === 0) return true;
  return sides.flatMap(liveHoldings).some(({ entry }) => entry.info.session === session);
}

export function seriousFindings(view: View, tree: Tree, session: string | undefined): Finding[] {
  return view.findingsIn(tree).findings.filter((finding) => {
    const [own, other] = finding.sides;
    const isSerious = failsCheck(finding) || finding.kind === 'same-checkout';
    if (!isSerious || !concerns(finding, session)) return false;
    return !isMuted(view.mutesAt(tree.root), own.path, {
      holding: other.holdings[0],
      branch: other.branch,
    });
  });
}

export function showStanding(view: View, tree: Tree, findings: Finding[], door: Door): Standing[] {
  return findings.flatMap((finding) => {
    const shown = present(finding, readerIn(view, tree, door));
    if (!shown || isLeftAlone(shown)) return [];
    const { member, branch, holdings } = finding.sides[1];
    const isTeammate = holdings.length > 0 && member !== tree.workspace.identity.member;
    return { ...shown, other: isTeammate ? member : (branch ?? member) };
  });
}

function describeWorst(standing: Standing[]): string | undefined {
  const [worst] = standing.toSorted(worstFirst);
  if (!worst) return undefined;
  const { kind, path, other } = worst;
  const file = path.length > PATH_SHOWN ? `…${path.slice(1 - PATH_SHOWN)}` : path;
  const moreFiles = new Set(standing.map((one) => one.path)).size - 1;
  const where =
    kind === 'same-checkout' || isFault(worst) ? '' : ` with ${inert(other, NAME_SHOWN)}`;
  return `${kind} in ${inert(file)}${where}${moreFiles > 0 ? ` +${moreFiles}` : ''}`;
}

/** Whether a check fails for a cause that is no finding, and that does not pass by itself. */
export function isUnsettled(view: View, tree: Tree): boolean {
  const forecast = view.findingsIn(tree);
  const side = sideOfWorktree(tree);
  const accepted = view.acceptedAt(tree.root);
  const stands = (gap: Gap): boolean =>
    !gap.isPassing && hidesFrom(gap, side) && !accepted[idOfGap(gap)];
  return forecast.gaps.some(stands) || problemOfFailure(forecast, tree.id).length > 0;
}

/** Empty while nothing needs attention and Runi sees all. */
export function renderStatusLine(
  standing: Standing[],
  blindSpots: BlindSpot[],
  hasUnsettled: boolean,
): string {
  const blind = blindSpots.find(({ problem }) => problem);
  const sight = blind ? SIGHT[blind.of] : hasUnsettled && 'see runi check';
  const parts = [describeWorst(standing), sight].filter(Boolean);
  // tmux would read a number sign as the start of a format or a style.
  return parts.length > 0 ? `Runi: ${parts.join(', ').replaceAll('#', '♯')}` : '';
}
