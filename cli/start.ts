/** `npm start`: the demo or, given a repository, `runi setup` there. Flags pass through. */
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { codeOf, RuniError } from '../shared/errors.js';
import { homeOf } from '../shared/node/home.js';
import { launcherPathOf } from '../shared/node/launcher.js';
import { runToExit } from './exit.js';
import { note } from './output.js';
import { createProgram } from './program.js';

const TAKES_VALUE = /^--(agent|mode|unmerged|edit-notes)$/;

function enter(directory: string): void {
  try {
    process.chdir(directory);
  } catch (error) {
    throw new RuniError(
      `Cannot open the folder ${directory} (${codeOf(error)}).`,
      'Name a clone of a git repository: npm start -- ../api',
      { usage: true },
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
  const command = prepareCommand(process.argv.slice(2));
  await createProgram().parseAsync(command, { from: 'user' });
  const launcher = launcherPathOf(homeOf());
  if (command[0] === 'setup' && existsSync(launcher)) {
    note(`Until runi is installed on your PATH, run it as ${launcher}`);
  }
});
