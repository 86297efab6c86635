/** What a finding's row and its dialog both show. */

import type { VNode } from 'preact';
import { meaningOf, REASON_MEANINGS } from '../../../shared/advice.js';
import { causeOf, marksOf } from '../../../shared/finding-words.js';
import type { Listed, ListedSide } from '../../../shared/status-rows.js';
import { inert } from '../../../shared/text.js';
import { KIND_LABELS, toneOf } from '../rules/severity.js';
import { distinction, originOf, ownerOf, shortName } from '../rules/sides.js';
import { Age, Branch, Path } from '../ui/text.js';

export function KindBadge({ finding }: { finding: Listed }): VNode {
  return (
    <span class="badge" data-tone={toneOf(finding)}>
      {KIND_LABELS[finding.kind]}
    </span>
  );
}

export function Paths({ finding: { path, otherPath } }: { finding: Listed }): VNode {
  return (
    <span class="paths">
      <Path path={path} />
      {otherPath && otherPath !== path && <Path path={otherPath} />}
    </span>
  );
}

/** Why it is grey, if it is. */
export function marksOn(finding: Listed): string[] {
  const { generated, muted } = finding;
  return [
    ...(generated ? ['generated file'] : []),
    ...marksOf(finding),
    ...(muted ? ['muted'] : []),
  ];
}

export function Explanation({ finding }: { finding: Listed }): VNode {
  const { reason, sides } = finding;
  const [first = '', second = ''] = sides.slice(0, 2).map((side) => shortName(side, sides));
  const starter = finding.first && sides.find(({ session }) => session === finding.first);
  const facts = [
    causeOf(finding, [first, second], inert) ??
      (reason ? REASON_MEANINGS[reason] : meaningOf(finding)),
    finding.function && `in ${inert(finding.function)}`,
    starter && `${shortName(starter, sides)} started first`,
    ...marksOn(finding),
  ];
  return (
    <p class="note">
      {facts.filter(Boolean).join(' · ')}
      {finding.asOf && (
        <>
          {' '}
          · as last seen <Age time={finding.asOf} />
        </>
      )}
    </p>
  );
}

export function SideName({ side, sides }: { side: ListedSide; sides: ListedSide[] }): VNode {
  const extra = distinction(side, sides);
  return (
    <p class="side-name">
      <strong>{ownerOf(side)}</strong> <span class="note">{originOf(side)}</span>{' '}
      {side.source !== 'integration' && <Branch name={side.branch} />}{' '}
      {extra && <span class="note">{extra}</span>}
    </p>
  );
}
