import type { Status } from '../../shared/status.js';
import { type LocalMachine, useLocalWorld } from './in-process.js';
import type { Machine } from './machine.js';
import { useWorld } from './use-world.js';

/** The files that sessions hold, by agent. An agent that holds none is left out. */
export function heldBy({ sessions }: Status): Record<string, string[]> {
  const held: Record<string, string[]> = {};
  for (const { agent, files } of sessions) {
    if (files.length > 0)
      held[agent] = [...(held[agent] ?? []), ...files.map(({ path }) => path)].sort();
  }
  return held;
}

async function soloOn<Kind extends Machine | LocalMachine>(machine: Kind, origin: string) {
  const repo = machine.clone(origin);
  repo.git('checkout', '-q', '-b', 'mine');
  await machine.call('track', { cwd: repo.root });
  return {
    machine,
    repo,
    mate: machine.clone(origin, 'mate'),
    session: await machine.session(repo),
    held: async () => heldBy(await machine.status(repo)),
  };
}

/** One machine with one session on the branch `mine`, and a teammate's clone that has no daemon. */
export function useSolo({ files }: { files?: Record<string, string> } = {}) {
  const world = useWorld();
  return soloOn(world.machine('ana'), world.origin(files));
}

/** The same, in the test's own process. */
export function useLocalSolo({ files }: { files?: Record<string, string> } = {}) {
  const { machine, origin } = useLocalWorld(files);
  return soloOn(machine('ana'), origin);
}
