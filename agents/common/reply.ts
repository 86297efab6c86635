import type { Answer } from '../events.js';

/** `fields` without the empty ones, or undefined where that leaves nothing to print. */
export function spoken(fields: Record<string, unknown>): object | undefined {
  const entries = Object.entries(fields).filter(([, value]) => value);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

export function denial(reason: string | undefined): object | undefined {
  return reason ? { permissionDecision: 'deny', permissionDecisionReason: reason } : undefined;
}

export function goingOn(reason: string | undefined): object | undefined {
  return reason ? { decision: 'block', reason } : undefined;
}

/** The answer that several clients share. It has no other key, since one can void the whole. */
export function nestedReply(hookEventName: string, answer: Answer): object | undefined {
  const output = spoken({ additionalContext: answer.context, ...denial(answer.deny) });
  return spoken({
    systemMessage: answer.line,
    ...goingOn(answer.goOn),
    hookSpecificOutput: output && { hookEventName, ...output },
  });
}
