/** Holds a running daemon's findings against those of one that has just started on the same clone. */

import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import pino from 'pino';
import { systemWorld } from '../../daemon/engine/world.js';
import { createService } from '../../daemon/server/service.js';
import { homeOf } from '../../shared/node/home.js';
import type { Status } from '../../shared/status.js';
import type { Checkout } from '../support/checkout.js';
import { sharedParser } from '../support/parser.js';
import type { World } from '../support/world.js';
import { saidIn } from './judge.js';

/** The fresh one has no relay, so teammates' work is left out. */
function findingsAmong(status: Status, branches: string[], withPushed = false): string[] {
  const isLocal = (branch: string | null | undefined) =>
    [...branches, 'main'].includes(branch ?? '');
  const lines = saidIn(status)
    .filter(
      (said) => said.branches.every(isLocal) && (withPushed || !said.sources.includes('pushed')),
    )
    .map(({ kind, paths, branches }) => `${kind} ${paths.toSorted()} ${branches.toSorted()}`);
  return [...new Set(lines)].sort();
}

/** `branches` are those that are checked out in the clone. */
export async function differencesFromFresh(
  world: World,
  repo: Checkout,
  running: Status,
  branches: string[],
): Promise<string[]> {
  const home = homeOf(join(world.root, 'fresh'));
  mkdirSync(home.root, { recursive: true });
  const system = systemWorld(home, pino({ enabled: false }));
  const service = createService({ ...system, parser: sharedParser });
  try {
    await service.call('track', { cwd: repo.root });
    const fresh = await service.call('status', { cwd: repo.root });
    // With no session on a branch, a finding that its pushed copy has too is listed under that copy.
    const onlyIn = (one: Status, other: Status): string[] => {
      const known = findingsAmong(other, branches, true);
      return findingsAmong(one, branches).filter((line) => !known.includes(line));
    };
    const differences = [
      ...onlyIn(fresh, running).map((line) => `only a fresh daemon has ${line}`),
      ...onlyIn(running, fresh).map((line) => `only the running daemon has ${line}`),
    ];
    // One that depends on timing cannot be replayed, and a gap may explain it.
    const gaps = [running, fresh].map(({ problems }) => problems.map(({ message }) => message));
    return differences.map((line) => `${line}, with the gaps ${JSON.stringify(gaps)}`);
  } finally {
    await service.stop();
    rmSync(home.user, { recursive: true, force: true });
  }
}
