import { RuniError } from '../shared/errors.js';
import { COPIED, REPLACED, REVOKED } from '../shared/protocol.js';

/** The same request may succeed later. */
export class TryLater extends RuniError {}

/** The same invite, token or protocol is refused again until a person does something. */
export class Fatal extends RuniError {}

export function revoked(): Fatal {
  return new Fatal(REVOKED, 'Ask an admin for a new invite, then run: runi join LINK');
}

export function replaced(): TryLater {
  return new TryLater(REPLACED);
}

export function copied(): Fatal {
  return new Fatal(COPIED.message, COPIED.fix);
}
