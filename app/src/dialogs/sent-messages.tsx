import type { VNode } from 'preact';
import type { SentMessage } from '../../../shared/local-api.js';
import { inert, inertLines } from '../../../shared/text.js';
import type { Tone } from '../rules/severity.js';
import { usePage } from '../ui/paging.js';
import { Age } from '../ui/text.js';

const STATES: Record<SentMessage['state'], { label: string; tone: Tone; detail?: string }> = {
  queued: { label: 'Queued', tone: 'warning', detail: 'Kept here until the relay is in reach.' },
  waiting: { label: 'Waiting', tone: 'calm', detail: 'It arrives with their next prompt.' },
  delivered: { label: 'Delivered', tone: 'good' },
  declined: { label: 'Declined', tone: 'warning', detail: 'Their inbox setting turned it away.' },
  expired: { label: 'Expired', tone: 'warning', detail: 'No prompt came in time, or they left.' },
  refused: { label: 'Refused', tone: 'danger' },
};

function Sent({ message }: { message: SentMessage }): VNode {
  const { label, tone, detail } = STATES[message.state];
  const explanation = message.reason ?? detail;
  return (
    <li>
      <p class="sent-title">
        <strong class="clip">To {inert(message.to)}</strong>
        <span class="note">
          <Age time={message.sentAt} />
        </span>
        <span class="badge" data-tone={tone}>
          {label}
        </span>
      </p>
      <p class="sent-text">{inertLines(message.text)}</p>
      {explanation && <p class="note">{inert(explanation)}</p>}
    </li>
  );
}

export function SentMessages({ messages }: { messages: SentMessage[] }): VNode {
  const newestFirst = messages.toSorted((a, b) => b.sentAt.localeCompare(a.sentAt));
  const { shown, more } = usePage(newestFirst, 5, 50);
  return (
    <section class="dialog-part" aria-label="Sent">
      <h3>Sent from this machine</h3>
      <ul class="sent" aria-live="polite">
        {shown.map((message) => (
          <Sent key={message.id} message={message} />
        ))}
        {messages.length === 0 && <li class="note">Nothing yet.</li>}
      </ul>
      {more}
    </section>
  );
}
