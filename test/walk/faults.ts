/** What goes wrong around a step. Each fault begins before the move, and gives the way to end it. */

import type { Chance } from '../simulation/chance.js';
import type { Misbehaviour } from '../support/faulty-git.js';
import type { Host, Stage } from './stage.js';

export interface Fault {
  /** Among a thousand steps. Those that make an answer wait for seconds are rare. */
  weight: number;
  begin(stage: Stage, host: Host, chance: Chance): Promise<() => unknown>;
}

const COMMANDS = [
  'status',
  'for-each-ref',
  'merge-base',
  'merge-tree',
  'diff-tree',
  'log',
  'rev-list',
  'check-attr',
  'cat-file',
  'ls-tree',
];

function faultyGit(how: Misbehaviour, patterns: string[]): Fault['begin'] {
  return async (_stage, { git }, chance) => {
    git.misbehave(how, chance.pick(patterns));
    return () => git.remove();
  };
}

const ANY = COMMANDS.map((command) => `*${command}*`);

export const FAULTS: Record<string, Fault> = {
  'git fails': { weight: 30, begin: faultyGit('fails', ANY) },
  'git is killed': { weight: 20, begin: faultyGit('is killed', ANY) },
  'git hangs': { weight: 4, begin: faultyGit('hangs', ANY) },
  'the parser stalls': { weight: 4, begin: faultyGit('hangs', ['*--batch']) },
  'the daemon is killed': {
    weight: 10,
    async begin(_stage, { machine }) {
      // The next call starts another.
      await machine.killDaemon();
      return () => {};
    },
  },
  'the relay restarts': {
    weight: 6,
    async begin({ relay }) {
      await relay.kill();
      await relay.start();
      return () => {};
    },
  },
};
