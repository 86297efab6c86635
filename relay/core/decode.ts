import { z } from 'zod';
import { RuniError } from '../../shared/errors.js';
import { type DaemonFrame, daemonFrameSchema, PROTOCOL_VERSION } from '../../shared/protocol.js';
import { Fatal } from '../errors.js';
import { passedPresenceSchema } from './passed-presence.js';

/** A request that the relay cannot read fails alone, or its daemon would resend it for ever. */
export type Incoming = DaemonFrame | { type: 'unreadable'; id: number; error: RuniError };

const UPGRADE = 'Use the same version of Runi on this machine and on the relay.';

const presenceFrameSchema = z.object({
  type: z.literal('presence'),
  counter: z.int(),
  update: passedPresenceSchema,
});

export function decode(text: string): Incoming {
  const json = parseJson(text);
  const { type, protocol, id } = (json ?? {}) as Record<string, unknown>;
  // Another version's frames may have any shape, so this comes before the schema.
  if ((type === 'hello' || type === 'join') && typeof protocol === 'number') checkVersion(protocol);
  const parsed = (type === 'presence' ? presenceFrameSchema : daemonFrameSchema).safeParse(json);
  if (parsed.success) return parsed.data;
  if (type !== 'request' || !Number.isSafeInteger(id)) throw malformed('frame', parsed.error);
  return { type: 'unreadable', id: id as number, error: malformed('request', parsed.error) };
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new RuniError('The relay got a malformed frame: it is not JSON.', UPGRADE);
  }
}

function checkVersion(protocol: number): void {
  if (protocol === PROTOCOL_VERSION) return;
  const versions = `this machine speaks protocol ${protocol} and the relay ${PROTOCOL_VERSION}`;
  throw protocol < PROTOCOL_VERSION
    ? new Fatal(`Runi on this machine is too old: ${versions}.`, 'Upgrade Runi on this machine.')
    : new Fatal(`The relay is too old: ${versions}.`, 'Ask its operator to upgrade Runi there.');
}

function malformed(what: string, { issues: [issue] }: z.ZodError): RuniError {
  const place = issue?.path.join('.') || what;
  return new RuniError(`The relay got a malformed ${what}: ${place}: ${issue?.message}`, UPGRADE);
}

export function oversized(limit: number): RuniError {
  return new RuniError(`The relay got a frame that is too large: the limit is ${limit} bytes.`);
}
