/** How a daemon reads a relay's frames, which a newer relay or teammate may have had a hand in. */
import { z } from 'zod';
import { presenceUpdateSchema } from './presence.js';
import {
  claimSchema,
  memberSchema,
  type RelayFrame,
  relayFrameSchema,
  repositorySchema,
} from './protocol.js';

/** `partial`: something in it could not be read, so what it leaves out proves nothing. */
export type ReadFrame = RelayFrame & { partial?: true };

const KNOWN_TYPES = new Set<unknown>(
  relayFrameSchema.options.map((frame) => frame.shape.type.value),
);

/** No overlap rests on these, and the relay keeps a message for a daemon that can read it. */
const DISPENSABLE = new Set<unknown>([
  'message',
  'branch-messages',
  'receipt',
  'profile',
  'removal',
  'direct',
  'health',
]);

/** The entries of a list that one of the schemas can read, each by the first that can. */
function readable(...schemas: z.ZodType[]): z.ZodType {
  const entry = z.union(schemas);
  return z
    .array(z.unknown())
    .transform((entries) => entries.flatMap((value) => entry.safeParse(value).data ?? []));
}

const holder = presenceUpdateSchema.shape.holders.element;
const file = holder.shape.files.element;
const released = holder.shape.released.element;
const gone = presenceUpdateSchema.shape.gone.element;
const withdrawn = { reason: z.literal('withdrawn').catch('withdrawn') };

const readablePatch = holder.extend({
  // A file whose details cannot be read is still held.
  files: readable(file, file.pick({ path: true, since: true, editedAt: true })),
  released: readable(released, released.pick({ path: true }).extend(withdrawn)),
});

/** Leaves a frame's unreadable entries out, and the rest of it as it is. */
const readablePart = z.discriminatedUnion('type', [
  z.looseObject({
    type: z.literal('presence'),
    update: z.looseObject({
      holders: readable(readablePatch),
      gone: readable(gone, gone.pick({ id: true }).extend(withdrawn)),
    }),
  }),
  z.looseObject({ type: z.literal('claims'), added: readable(claimSchema) }),
  z.looseObject({
    type: z.literal('workspace'),
    members: readable(memberSchema),
    repositories: readable(repositorySchema),
  }),
]);

/** `unknown` is a frame of a newer relay, which is passed over. */
export function readFrame(text: string): ReadFrame | 'unknown' | 'malformed' {
  let value: { type?: unknown } | null;
  try {
    value = JSON.parse(text);
  } catch {
    return 'malformed';
  }
  if (typeof value?.type === 'string' && !KNOWN_TYPES.has(value.type)) return 'unknown';
  const whole = relayFrameSchema.safeParse(value).data;
  if (whole) return whole;
  if (DISPENSABLE.has(value?.type)) return 'unknown';
  const part = relayFrameSchema.safeParse(readablePart.safeParse(value).data).data;
  return part ? { ...part, partial: true } : 'malformed';
}
