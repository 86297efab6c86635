import type { VNode } from 'preact';
import { uniqueBy } from '../../../shared/collections.js';
import { isMinor } from '../../../shared/finding.js';
import { shortestEnds } from '../../../shared/folder-names.js';
import type { Listed } from '../../../shared/status-rows.js';
import { inert } from '../../../shared/text.js';
import type { WhyOther } from '../../../shared/why.js';
import { type Action, useAction } from '../data/use-answer.js';
import type { Place, Scene } from '../data/use-live.js';
import { nearSide, pathOn } from '../rules/findings.js';
import { describeSide, recipientOf, shortName } from '../rules/sides.js';
import { Failure } from '../ui/blocks.js';
import { Button } from '../ui/button.js';
import { CopyButton } from '../ui/copy-button.js';
import type { Compose } from '../ui/people.js';

interface ActionsProps {
  scene: Scene;
  finding: Listed;
  /** For each side, the finding as `runi why` gives it in that side's worktree. */
  standings: (WhyOther | undefined)[];
  compose: Compose;
}

/** A worktree of this machine that is a side of the finding. */
interface Party {
  place: Place;
  name: string;
  path: string;
  standing: WhyOther;
}

function partiesTo({ scene, finding, standings }: ActionsProps): Party[] {
  const { checkouts } = scene.repository;
  const names = shortestEnds(checkouts.map(({ root }) => root));
  const parties = finding.sides.flatMap(({ checkout }, index) => {
    const name = names[checkouts.findIndex(({ id }) => id === checkout)];
    const standing = standings[index];
    if (!name || !standing) return [];
    const place = { ...scene.place, worktree: checkout };
    return { place, name: inert(name), path: `./${pathOn(finding, index)}`, standing };
  });
  return uniqueBy(parties, ({ place }) => place.worktree);
}

function Choices({ party, run }: { party: Party; run: Action['run'] }): VNode {
  const { place, name, path, standing } = party;
  const { accepted, failsCheck, mutedBy: [mute] = [] } = standing;
  const ofMute = mute ? 'Its agents are not told of this.' : 'Mute stops warning its agents.';
  const ofAccept = accepted
    ? 'This file does not fail its check until it gets worse.'
    : 'Accept stops this file from failing its check.';
  return (
    <div class="form-foot">
      <p class="note">
        <strong>Worktree {name}.</strong> {failsCheck && ofAccept} {ofMute}
      </p>
      {failsCheck && (
        <Button
          label={`${accepted ? 'Undo accept' : 'Accept'} in ${name}`}
          onClick={() => run('accept', { ...place, path, undo: accepted })}
        />
      )}
      <Button
        label={`${mute ? `Unmute ${inert(mute.replace(/^\.\//, ''), 40)}` : 'Mute'} in ${name}`}
        onClick={() => run(mute ? 'unmute' : 'mute', { ...place, target: mute ?? path })}
      />
    </div>
  );
}

export function Actions(props: ActionsProps): VNode {
  const { finding, compose } = props;
  const { sides } = finding;
  const { run, failure } = useAction();
  const parties = isMinor(finding) ? [] : partiesTo(props);
  const near = nearSide(finding);
  const recipients = sides.length > 2 ? [] : sides.filter((_, index) => index !== near);

  return (
    <div class="dialog-part finding-actions">
      <Failure error={failure} />
      {parties.map((party) => (
        <Choices key={party.place.worktree} party={party} run={run} />
      ))}
      <div class="form-foot">
        {recipients.map((side, index) => {
          const to = recipientOf(side);
          const label = `Message ${side.own ? describeSide(side, sides) : shortName(side, sides)}`;
          return to && <Button key={index} label={label} onClick={() => compose(to)} />;
        })}
        <CopyButton label="Copy link" text={location.href} />
      </div>
    </div>
  );
}
