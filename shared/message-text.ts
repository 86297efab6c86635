/** A message arrives as it was written, or is refused. Nothing in it is dropped or joined up. */
import { RuniError } from './errors.js';
import { LIMITS } from './limits.js';
import { quotedWhole } from './text.js';

/** Leaves room in one answer for the heading, the worst overlap and the last line. */
const MESSAGE_ROOM = 1_200;

/** Why the text is too long to send, if it is. */
export function whyTooLong(typed: string): RuniError | undefined {
  const text = typed.trim();
  if (text.length <= LIMITS.messageLength && fitsAnswer(text)) return undefined;
  return new RuniError(
    `A message may have ${LIMITS.messageLength} characters, fewer if many are quotes, tags or line breaks, and this is too long at ${text.length}.`,
    'Shorten it.',
  );
}

/** The text to send. */
export function checkMessage(typed: string): string {
  const text = typed.trim();
  if (text === '') throw new RuniError('The message is empty.', 'Give some text.', { usage: true });
  const excess = whyTooLong(text);
  if (excess) throw excess;
  return text;
}

function fitsAnswer(text: string): boolean {
  return quotedWhole(text).length <= MESSAGE_ROOM;
}

/** For a prompt. Only a sender that skipped `checkMessage` is cut, and the cut shows. */
export function quotedMessage(text: string): string {
  let kept = text;
  while (!fitsAnswer(kept)) kept = `${kept.slice(0, Math.floor(kept.length * 0.9))}…`;
  return quotedWhole(kept);
}
