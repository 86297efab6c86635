/** A message arrives as it was written, or is refused. Nothing in it is dropped or joined up. */
import { RuniError, UsageError } from './errors.js';
import { LIMITS } from './limits.js';
import { quotedWhole } from './text.js';

/** Leaves room in one answer for the heading, the worst overlap and the last line. */
const MESSAGE_ROOM = 1_200;

/** How many more plain characters fit. Negative for a text that is too long. */
export function roomLeft(text: string): number {
  return Math.min(LIMITS.messageLength - text.length, MESSAGE_ROOM - quotedWhole(text).length);
}

/** The text to send. */
export function checkMessage(text: string): string {
  if (text.trim() === '') throw new UsageError('The message is empty.', 'Give some text.');
  if (roomLeft(text) < 0) {
    throw new RuniError(
      `A message may have ${LIMITS.messageLength} characters, fewer if many are quotes, tags or line breaks, and this is too long at ${text.length}.`,
      'Shorten it.',
    );
  }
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
