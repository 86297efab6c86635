import type { VNode } from 'preact';
import type {
  MachineStatus,
  MemberStatus,
  SessionStatus,
  UnmergedStatus,
} from '../../../shared/status.js';
import { inert } from '../../../shared/text.js';
import type { FindingIndex } from '../rules/severity.js';
import { Claims } from '../ui/claims.js';
import { Files } from '../ui/files.js';
import { Icon } from '../ui/icon.js';
import { usePage } from '../ui/paging.js';
import {
  Avatar,
  type Compose,
  MessageButton,
  SessionState,
  SharingMode,
  You,
} from '../ui/people.js';
import { Age, Branch } from '../ui/text.js';

interface MemberRowProps {
  member: MemberStatus;
  sessions: SessionStatus[];
  unmerged: UnmergedStatus[];
  index: FindingIndex;
  /** The relay is out of reach, so nobody else can be called online or offline. */
  blind: boolean;
  narrowed: boolean;
  compose: Compose;
}

function Machine({ machine, blind }: { machine: MachineStatus; blind: boolean }): VNode {
  return (
    <li>
      <Icon name="machine" />
      {machine.name}
      {machine.online ? (
        <span class="state on">Online</span>
      ) : (
        <span class="state">
          {blind ? 'Unknown' : 'Offline'}, seen <Age time={machine.lastSeenAt} />
        </span>
      )}
    </li>
  );
}

export function MemberRow(props: MemberRowProps): VNode {
  const { name, own, admin, machines } = props.member;
  const machinePage = usePage(machines, 3, 50);
  const sessionPage = usePage(props.sessions, 4, 50);
  const unmergedPage = usePage(props.unmerged, 2, 50);
  return (
    <li class="row member" tabIndex={-1}>
      <div class="who">
        <Avatar name={name} own={own} />
        <div>
          <h3>
            {name} {own && <You />} {admin && <span class="tag">admin</span>}
          </h3>
          <ul class="machines note">
            {machinePage.shown.map((machine, index) => (
              <Machine key={index} machine={machine} blind={props.blind} />
            ))}
            {machinePage.more && <li>{machinePage.more}</li>}
            {machines.length === 0 && <li>No machine has joined yet</li>}
          </ul>
        </div>
        <MessageButton to={name} name={own ? 'your next session' : name} compose={props.compose} />
      </div>
      {sessionPage.shown.map((session) => (
        <div key={session.id} class="work">
          <p class="work-title">
            <Branch name={session.branch} />
            <span class="note clip">
              {session.agent} on {session.machine}, in {inert(session.worktree)} · {session.id}
            </span>
            <SharingMode sharing={session.sharing} />
            <SessionState session={session} />
          </p>
          <Files work={session} kinds={props.index.get(session.id)} narrowed={props.narrowed} />
          {session.claims.length > 0 && <Claims claims={session.claims} />}
        </div>
      ))}
      {sessionPage.more}
      {unmergedPage.shown.map((work) => (
        <div key={[work.machine, work.worktree, work.branch].join('\0')} class="work unmerged">
          <p class="work-title">
            <Branch name={work.branch} />
            <span class="note clip">
              on {work.machine}, <Age time={work.lastActiveAt} />
            </span>
            <span class="tag">unmerged</span>
          </p>
          <Files work={work} narrowed={props.narrowed} />
        </div>
      ))}
      {unmergedPage.more}
    </li>
  );
}
