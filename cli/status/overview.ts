import type { Call } from '../../shared/local-api.js';
import type { Status } from '../../shared/status.js';
import { call, here, type JsonFlag, show } from '../ask.js';
import { paragraphs } from '../render/layout.js';
import { renderStatus } from '../render/status.js';

export interface StatusFlags extends JsonFlag {
  all?: boolean;
  watch?: boolean;
}

/** This repository's status and, for `--all`, that of every tracked one. */
export type Overview = Status & { repositories?: Status[] };

export async function readOverview(
  ask: Call,
  flags: StatusFlags,
  cached = false,
): Promise<Overview> {
  const readHere = (): Promise<Status> => ask('status', { ...here(), cached });
  if (!flags.all) return readHere();

  const tracked = (await ask('repos', {})).repositories;
  // Outside a repository there is no "here", and the first tracked one stands in for it.
  const status = await readHere().catch((error: unknown): Promise<Status> => {
    if (!tracked[0]) throw error;
    return ask('status', { repository: tracked[0].id, cached });
  });
  const repositories = await Promise.all(
    tracked.map(({ id }) =>
      id === status.repository.id ? status : ask('status', { repository: id, cached }),
    ),
  );
  return { ...status, repositories };
}

export function renderOverview({ repositories, ...status }: Overview): string[] {
  if (!repositories) return renderStatus(status);
  const shown = status.repository.tracked ? repositories : [...repositories, status];
  return paragraphs(...shown.map((one) => renderStatus(one, true)));
}

export async function printOverview(flags: StatusFlags): Promise<void> {
  show(await readOverview(call, flags), flags, renderOverview);
}
