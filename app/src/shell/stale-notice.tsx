import type { VNode } from 'preact';
import { RuniError } from '../../../shared/errors.js';
import type { Live } from '../data/use-live.js';
import { Notice } from '../ui/blocks.js';
import { Age } from '../ui/text.js';

export function isStale({ scene, failure }: Live): boolean {
  return failure !== undefined || scene?.status.relay === 'offline';
}

function Reason({ live: { scene, failure } }: { live: Live }): VNode | null {
  if (!scene) return null;
  const { asOf, relay, lastSeen } = scene.status;
  if (failure) {
    const fix = failure instanceof RuniError ? failure.fix : undefined;
    return (
      <Notice tone="danger" message={failure.message} fix={fix}>
        This page was last updated <Age time={asOf} />.
      </Notice>
    );
  }
  if (relay !== 'offline') return null;
  return (
    <Notice tone="warning" message="The relay is out of reach.">
      {lastSeen ? (
        <>
          Teammates are shown as they were last seen, <Age time={lastSeen.at} />.
        </>
      ) : (
        'Teammates’ work is not known.'
      )}
    </Notice>
  );
}

/** Why what the page shows is not the present, and how old it is. */
export function StaleNotice({ live }: { live: Live }): VNode {
  return (
    <div role="alert" class="stale-notice">
      <Reason live={live} />
    </div>
  );
}
