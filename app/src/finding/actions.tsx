import type { VNode } from 'preact';
import { inert } from '../../../shared/text.js';
import { useAction, useAnswer } from '../data/use-answer.js';
import type { Place } from '../data/use-live.js';
import { type Finding, mutesOn, pathOn } from '../rules/findings.js';
import { recipientOf, shortName } from '../rules/sides.js';
import { Failure } from '../ui/blocks.js';
import { CopyButton } from '../ui/copy-button.js';
import { Link } from '../ui/link.js';
import type { Compose } from '../ui/people.js';

interface ActionsProps {
  place: Place;
  finding: Finding;
  /** The side that is on this machine, or -1. */
  near: number;
  compose: Compose;
}

function Button({ label, onClick }: { label: string; onClick: () => void }): VNode {
  return (
    <button type="button" class="button" onClick={onClick}>
      {label}
    </button>
  );
}

export function Actions({ place, finding, near, compose }: ActionsProps): VNode {
  const { sides, accepted, muted } = finding;
  const { run, failure } = useAction();
  const mutes = useAnswer('mute', muted ? place : undefined).value;
  const [mutedBy] = mutes ? mutesOn(finding, mutes) : [];
  const nearSide = sides[near];
  const isHere = nearSide !== undefined && nearSide.checkout === place.worktree;
  // Without the dot, a path could be taken for a session's id.
  const path = `./${pathOn(finding, near)}`;
  const recipients = sides.length > 2 ? [] : sides.filter((side) => side !== nearSide);

  return (
    <div class="dialog-part finding-actions">
      <Failure error={failure} />
      <div class="form-foot">
        <p class="note">
          {isHere && 'Accept: known, so it fails no check until it gets worse. '}
          Mute: this worktree’s agents are not told of the file.
        </p>
        {nearSide && !isHere && (
          <Link to={{ worktree: nearSide.checkout }} class="button">
            Switch to {inert(nearSide.worktree ?? 'its worktree')} to accept
          </Link>
        )}
        {isHere && (
          <Button
            label={accepted ? 'Undo accept' : 'Accept'}
            onClick={() => run('accept', { ...place, path, undo: accepted })}
          />
        )}
        <Button
          label={mutedBy ? `Unmute ${inert(mutedBy, 40)}` : 'Mute'}
          onClick={() => run(mutedBy ? 'unmute' : 'mute', { ...place, target: mutedBy ?? path })}
        />
        {recipients.map((side, index) => {
          const to = recipientOf(side);
          const label = `Message ${shortName(side, sides)}`;
          return to && <Button key={index} label={label} onClick={() => compose(to)} />;
        })}
        <CopyButton label="Copy link" text={location.href} />
      </div>
    </div>
  );
}
