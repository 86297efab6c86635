import { RuniError, UsageError } from '../../shared/errors.js';

export function canAsk(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

export async function ask(message: string, initialValue: boolean): Promise<boolean> {
  const { confirm } = await import('@clack/prompts');
  const answer = await confirm({ message, initialValue, output: process.stderr });
  if (typeof answer !== 'boolean') throw new RuniError('Cancelled. Nothing has changed.');
  return answer;
}

/** Returns only with the person's agreement to the changes that were just shown. */
export async function requireConsent(yes: boolean | undefined): Promise<void> {
  if (yes) return;
  if (!canAsk()) {
    throw new UsageError(
      'There is no terminal to ask on, so nothing has changed.',
      'Add --yes to make these changes.',
    );
  }
  if (!(await ask('Make these changes?', true))) throw new RuniError('Nothing has changed.');
}
