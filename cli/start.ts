/** `npm start`: the demo or, given a repository, `runi setup` there. Flags pass through. */

import { resolve } from 'node:path';
import { codeOf, UsageError } from '../shared/errors.js';
import { runToExit } from './exit.js';
import { createProgram } from './program.js';

const TAKES_VALUE = /^--(agent|mode|unmerged|edit-notes)$/;

function enter(directory: string): void {
  try {
    process.chdir(directory);
  } catch (error) {
    throw new UsageError(
      `Cannot open the folder ${directory} (${codeOf(error)}).`,
      'Name a clone of a git repository: npm start -- ../api',
    );
  }
}

function prepareCommand(args: string[]): string[] {
  const isRepository = (arg: string, index: number): boolean =>
    !arg.startsWith('-') && !TAKES_VALUE.test(args[index - 1] ?? '');
  const at = args.findIndex(isRepository);
  if (at < 0) return ['demo', ...args];
  // npm runs scripts in the package's folder, and keeps the user's own in INIT_CWD.
  enter(resolve(process.env.INIT_CWD ?? '.', args[at] ?? ''));
  return ['setup', ...args.toSpliced(at, 1)];
}

void runToExit(async () => {
  await createProgram().parseAsync(prepareCommand(process.argv.slice(2)), { from: 'user' });
});
