import type { Results } from '../../shared/local-api.js';
import type { MachineStatus } from '../../shared/status.js';
import { counted, inert } from '../../shared/text.js';
import { colors } from '../output.js';
import { ago, names, paragraphs, renderProblems, section, table } from './layout.js';

export function renderJoin({ workspace, member, tracked, local }: Results['join']): string[] {
  const lines = [`Joined ${colors.bold(inert(workspace))} as ${colors.bold(inert(member))}.`];
  if (tracked.length > 0) {
    lines.push(`Teammates see which files your sessions hold in: ${names(tracked)}`);
  } else {
    lines.push('It tracks no repository yet. In one, run: runi track');
  }
  if (local.length > 0) {
    lines.push(`Still on this machine only, until you run runi track there: ${names(local)}`);
  }
  return lines;
}

export function renderLeave({ workspace, revoked }: Results['leave']): string[] {
  const left = `Left ${colors.bold(inert(workspace))}.`;
  if (revoked) return [left];
  return [
    left,
    "This machine's token is deleted here, but the relay could not be told to revoke it.",
    'To revoke it from another machine: runi members remove MEMBER --machine NAME',
  ];
}

export function renderMembers(
  { workspace, relay, members, recommendedMode, problem }: Results['members'],
  now: number,
): string[] {
  const connected = relay === 'connected';
  const describeMachine = (machine: MachineStatus): string[] => {
    const { name, online, lastSeenAt, version = '', mode = '', hooksFired } = machine;
    if (!connected) return [inert(name)];
    const state = online ? colors.green('online') : colors.dim(`last seen ${ago(lastSeenAt, now)}`);
    const hooks = hooksFired ? 'hooks firing' : colors.yellow('no hook for a day');
    return [
      `${inert(name)} ${state}`,
      inert(version),
      inert(mode),
      hooksFired === undefined ? '' : hooks,
    ];
  };
  const rows = members.flatMap(({ name, own, admin, machines }) => {
    const member = [colors.bold(inert(name)) + (own ? ' (you)' : ''), admin ? 'admin' : ''];
    const [first = [colors.dim('no machine')], ...others] = machines.map(describeMachine);
    return [[...member, ...first], ...others.map((machine) => ['', '', ...machine])];
  });
  return paragraphs(
    section(`${inert(workspace)}: ${counted(members.length, 'member')}`, table(rows)),
    recommendedMode ? [`Recommended mode: ${recommendedMode}`] : [],
    problem ? ['This is the list as last known.', ...renderProblems([problem])] : [],
  );
}
