import type { Restored } from '../../relay/index.js';
import { counted, inert } from '../../shared/text.js';
import { isoTime, shortAge } from '../../shared/timing.js';
import { paragraphs, section, table } from './layout.js';

const REMOVALS = [
  "Whoever was removed or revoked after the backup has access again, until an admin's daemon that",
  'heard of it connects and repeats the removal. Check then with: runi members',
];

function describeAge({ madeAt, lastActivityAt }: Restored, now: number): string {
  const when = (time: number): string => `${shortAge(now - time)} ago (${isoTime(time)})`;
  if (madeAt !== undefined) return `The backup was made ${when(madeAt)}.`;
  if (lastActivityAt === undefined) return 'The backup has no date.';
  return `The backup has no date. Its last activity was ${when(lastActivityAt)}.`;
}

function renderAccess({ workspace, members, invites }: Restored['workspaces'][number]): string[] {
  const row = (name: string, admin: boolean, means: string): string[] => [
    inert(name),
    admin ? 'admin' : '',
    means,
  ];
  const rows = [
    ...members.map(({ name, admin, machines }) =>
      row(name, admin, machines.map((machine) => inert(machine)).join(', ') || 'no machine'),
    ),
    ...invites.map(({ member, admin, reusable }) =>
      row(member, admin, reusable ? 'a reusable invite' : 'an unused invite'),
    ),
  ];
  return section(`Access to ${inert(workspace)}`, table(rows));
}

export function renderRestore(restored: Restored, now: number): string[] {
  const { workspaces } = restored;
  return paragraphs(
    [`Restored ${counted(workspaces.length, 'workspace')}. ${describeAge(restored, now)}`],
    ...workspaces.map(renderAccess),
    REMOVALS,
  );
}
