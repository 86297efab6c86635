import type { VNode } from 'preact';
import { formatSpans, KIND_MEANINGS, REASON_MEANINGS } from '../../../shared/advice.js';
import type { OverlapStatus, SessionStatus } from '../../../shared/status.js';
import { inert } from '../../../shared/text.js';
import { isQuiet, KIND_LABELS, KIND_TONES } from '../rules/severity.js';
import { usePage } from '../ui/paging.js';
import { type Compose, MessageSession } from '../ui/people.js';
import { Branch, Path } from '../ui/text.js';
import { FileStrip } from './file-strip.js';

interface OverlapRowProps {
  overlap: OverlapStatus;
  holders: SessionStatus[];
  compose: Compose;
}

function nameOf(session: SessionStatus): string {
  return session.own ? 'you' : session.member;
}

/** By what the row shows of a session, where that differs from the others. */
function tellingApart(session: SessionStatus, holders: SessionStatus[]): string {
  const others = holders.filter((other) => other !== session);
  const isUnique = (key: 'member' | 'agent' | 'branch'): boolean =>
    others.every((other) => other[key] !== session[key]);
  if (isUnique('member')) return nameOf(session);
  if (isUnique('agent')) return session.agent;
  return isUnique('branch') && session.branch ? inert(session.branch) : `session ${session.id}`;
}

function Explanation({ overlap, holders }: Omit<OverlapRowProps, 'compose'>): VNode {
  const { kind, reason, lines } = overlap;
  const [owner] = holders;
  const starter = holders.find(({ id }) => id === overlap.first);
  const facts = [];
  if (kind === 'conflict' && lines?.length && owner) {
    facts.push(`${owner.own ? 'your' : `${owner.member}’s`} lines ${formatSpans(lines)}`);
  }
  if (starter) {
    facts.push(`${tellingApart(starter, holders)} started first`);
  }
  if (overlap.generated) facts.push('generated file');
  if (overlap.muted) facts.push('muted');
  return (
    <p class="note">
      {[reason ? REASON_MEANINGS[reason] : KIND_MEANINGS[kind], ...facts].join(' · ')}
    </p>
  );
}

export function OverlapRow({ overlap, holders, compose }: OverlapRowProps): VNode {
  const { shown, more } = usePage(holders, 3, 50);
  const tone = isQuiet(overlap) ? 'calm' : KIND_TONES[overlap.kind];
  return (
    <li class="row overlap" tabIndex={-1}>
      <span class="badge" data-tone={tone}>
        {KIND_LABELS[overlap.kind]}
      </span>
      <div>
        <h3>
          <Path path={overlap.path} />
          {overlap.otherPath && <Path path={overlap.otherPath} />}
        </h3>
        <Explanation overlap={overlap} holders={holders} />
      </div>
      <div class="lanes">
        {shown.map((session, side) => (
          <div key={session.id} class={session.own ? 'lane own' : 'lane'}>
            <p class="lane-holder">
              <strong>{nameOf(session)}</strong>
              <span class="note">{session.agent}</span>
              <Branch name={session.branch} />
            </p>
            <FileStrip overlap={overlap} side={side} />
            <MessageSession session={session} compose={compose} />
          </div>
        ))}
        {more}
      </div>
    </li>
  );
}
