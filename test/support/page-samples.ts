/** Small statuses for the tests of the page's rules. The reader is bo. */

import type { OverlapKind } from '../../shared/overlap-kinds.js';
import type { MemberStatus, OverlapStatus, SessionStatus } from '../../shared/status.js';
import { type Listed, listFindings } from '../../shared/status-rows.js';
import { sampleStatus } from './sample-status.js';

const TIME = '2026-01-01T00:00:00.000Z';

export function session(
  member: string,
  branch: string,
  paths: string[] = [],
  rest: Partial<SessionStatus> = {},
): SessionStatus {
  return {
    id: `${member}1`,
    member,
    machine: 'laptop',
    agent: 'claude',
    own: member === 'bo',
    state: 'idle',
    branch,
    worktree: 'api',
    lastActiveAt: TIME,
    sharing: { prompts: false, lines: true },
    files: paths.map((path) => ({ path })),
    claims: [],
    ...rest,
  };
}

export function member(name: string, online: boolean): MemberStatus {
  const machines = [{ name: 'laptop', online, lastSeenAt: TIME }];
  return { name, admin: false, own: name === 'bo', machines };
}

/** Between ana and bo, unless `rest` names cy. */
export function finding(
  path: string,
  kind: OverlapKind,
  rest: Partial<OverlapStatus> = {},
): Listed {
  const sessions = ['ana', 'bo', 'cy'].map((name) => session(name, `${name}-work`));
  const overlaps = [{ path, kind, sessions: ['ana1', 'bo1'], ...rest }];
  return listFindings(sampleStatus({ sessions, overlaps }))[0] as Listed;
}
