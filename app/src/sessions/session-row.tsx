import type { VNode } from 'preact';
import type { OverlapKind } from '../../../shared/overlap-kinds.js';
import type { SessionStatus } from '../../../shared/status.js';
import { sideOfSession } from '../../../shared/status-rows.js';
import { inert } from '../../../shared/text.js';
import { Claims } from '../ui/claims.js';
import { Files } from '../ui/files.js';
import { Link } from '../ui/link.js';
import { Avatar, type Compose, MessageSide, SessionState, SharingMode, You } from '../ui/people.js';
import { Age, Branch } from '../ui/text.js';

interface SessionRowProps {
  session: SessionStatus;
  kinds: Map<string, OverlapKind> | undefined;
  narrowed: boolean;
  compose: Compose;
}

export function SessionRow({ session, kinds, narrowed, compose }: SessionRowProps): VNode {
  const { member, own } = session;
  return (
    <li class="row session" tabIndex={-1}>
      <div class="who">
        <Avatar name={member} own={own} />
        <div>
          <h3>
            <Link to={{ filter: `@${member}` }}>{member}</Link> {own && <You />}
          </h3>
          <p class="note">
            {session.agent} on {session.machine}
          </p>
        </div>
      </div>
      <div class="session-work">
        <p class="session-place">
          <Branch name={session.branch} />
          <span class="note">
            in {inert(session.worktree)} · {session.id}
          </span>
        </p>
        {session.prompt && <q class="prompt">{inert(session.prompt)}</q>}
        <Files work={session} kinds={kinds} narrowed={narrowed} />
        {session.claims.length > 0 && <Claims claims={session.claims} />}
      </div>
      <div class="session-meta">
        <p>
          <SessionState session={session} /> <Age time={session.lastActiveAt} />
        </p>
        <SharingMode sharing={session.sharing} />
      </div>
      <MessageSide side={sideOfSession(session)} sides={[]} compose={compose} />
    </li>
  );
}
