import type { CommanderError } from 'commander';
import { codeOf, RuniError } from '../shared/errors.js';
import { printError } from './output.js';

const FAILURE = 1;
const WRONG_USAGE = 2;

/** By its code, since not every command loads Commander. */
function isFromCommander(error: unknown): error is CommanderError {
  return String(codeOf(error)).startsWith('commander.');
}

/** Runs the process's one job, and turns what it throws into a message and an exit code. */
export async function runToExit(job: () => Promise<unknown>): Promise<void> {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: Error): void => {
      // A reader such as `head` may leave early, which is no failure of the command.
      if (codeOf(error) === 'EPIPE') process.exit();
      if (stream === process.stdout) printError(error);
      process.exit(FAILURE);
    });
  }
  try {
    await job();
  } catch (error) {
    if (isFromCommander(error)) {
      // Commander has already printed the help, the version or the complaint.
      process.exitCode = error.exitCode === 0 ? 0 : WRONG_USAGE;
      return;
    }
    printError(error);
    process.exitCode = error instanceof RuniError && error.usage ? WRONG_USAGE : FAILURE;
  }
}
