/** A failure that the user can act on: `message` names the cause, and `fix` what to do. */
export class RuniError extends Error {
  override readonly name = 'RuniError';
  readonly fix: string | undefined;
  readonly usage: boolean = false;
  constructor(message: string, fix?: string) {
    super(message);
    this.fix = fix;
  }
}

/** The request itself was wrong, which a command reports with exit code 2. */
export class UsageError extends RuniError {
  override readonly usage: boolean = true;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return (error as { code?: string } | undefined)?.code;
}

export function problemOf(error: unknown): { message: string; fix: string } {
  const fix = (error instanceof RuniError && error.fix) || 'runi doctor may say more.';
  return { message: messageOf(error), fix };
}
