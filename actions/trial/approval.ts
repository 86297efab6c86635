/** The commands of a repository's policy run only once this machine's owner has approved each. */

import { join } from 'node:path';
import { z } from 'zod';
import type { Place } from '../../shared/actions-api.js';
import type { Home } from '../../shared/node/home.js';
import { StoredFile } from '../../shared/node/stored-file.js';
import type { Policy } from '../../shared/policy.js';

/** By the clone's git directory. */
const FORMAT = { version: 1, schema: z.record(z.string(), z.array(z.string())) };

/** A damaged file approves nothing. */
function approvals(home: Home): StoredFile<Record<string, string[]>> {
  return new StoredFile(join(home.state, 'approved.json'), FORMAT, () => {});
}

/** Each with what it is for. */
export function commandsIn({
  try: trial = {},
  regenerate = {},
}: Policy): [use: string, command: string][] {
  const uses = [
    ['setup', trial.setup],
    ['run', trial.run],
    ...Object.entries(regenerate).map(([path, command]) => [`regenerate ${path}`, command]),
  ];
  return uses.filter((one): one is [string, string] => one[1] !== undefined);
}

export function isApproved(
  home: Home,
  { commonDir }: Pick<Place, 'commonDir'>,
  command: string,
): boolean {
  return approvals(home).read()?.[commonDir]?.includes(command) ?? false;
}

/** In place of those that were approved before. */
export function approve(home: Home, { commonDir, policy }: Place): void {
  const file = approvals(home);
  file.write({ ...file.read(), [commonDir]: commandsIn(policy).map(([, command]) => command) });
}
