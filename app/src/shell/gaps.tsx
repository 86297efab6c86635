import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { uniqueBy } from '../../../shared/collections.js';
import type { Problem } from '../../../shared/status.js';
import { inert } from '../../../shared/text.js';
import { shareOffered } from '../data/api.js';
import type { Place } from '../data/use-live.js';
import { Failure, Section } from '../ui/blocks.js';
import { Button } from '../ui/button.js';
import { Icon } from '../ui/icon.js';
import { usePage } from '../ui/paging.js';
import { Prose } from '../ui/text.js';

function Offer({ workspace, place }: { workspace: string; place: Place }): VNode {
  const [failure, setFailure] = useState<Error>();
  return (
    <>
      <Button
        label={`Share with ${inert(workspace)}`}
        onClick={() => shareOffered(place).catch(setFailure)}
      />
      <Failure error={failure} />
    </>
  );
}

/** The one place for all that keeps the page from being the whole truth. */
export function Gaps({ problems, place }: { problems: Problem[]; place: Place }): VNode {
  const gaps = uniqueBy(problems, ({ message }) => message);
  const { shown, more } = usePage(gaps, 3, 50);
  return (
    <div role="status" class="gaps">
      {gaps.length > 0 && (
        <Section title="Gaps" count={gaps.length} aside="What Runi cannot see">
          <div class="card">
            <ul>
              {shown.map(({ message, fix, offeredBy }) => (
                <li key={message} class="gap">
                  <Icon name="alert" />
                  <div>
                    <p>
                      <strong>
                        <Prose text={message} />
                      </strong>
                    </p>
                    <p class="note">
                      <Prose text={fix} />
                    </p>
                  </div>
                  {offeredBy && <Offer workspace={offeredBy} place={place} />}
                </li>
              ))}
            </ul>
            {more}
          </div>
        </Section>
      )}
    </div>
  );
}
