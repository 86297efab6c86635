/**
 * The frames between a daemon and a relay: one JSON object per WebSocket text message.
 * New optional fields need no new version, and a daemon ignores frame types that it does not know.
 * A released field never takes a new value. A new request needs a new version.
 * A relay handles one connection's frames in order. A repeated frame does no harm.
 */
import { z } from 'zod';
import { LIMITS } from './limits.js';
import { idSchema, nameSchema, presenceUpdateSchema, timeSchema } from './presence.js';
import {
  claimSchema,
  memberSchema,
  messageSchema,
  messageStateSchema,
  type Profile,
  profileSchema,
  removalSchema,
  repositorySchema,
  secretSchema,
} from './protocol/entries.js';
import { requestSchema } from './protocol/requests.js';
import type { Problem } from './status.js';

export * from './protocol/entries.js';
export * from './protocol/requests.js';

export const PROTOCOL_VERSION = 2;

/** The close code that means "only a person can mend this". A `refused` frame before it gives the reason. */
export const CLOSE_FATAL = 4000;

/** The refusal of a connection whose token has signed in again. Daemons know it by these words. */
export const REPLACED = 'This machine has connected again elsewhere.';

/** The one refusal that shows a token to be of no more use. Daemons know it by these words. */
export const REVOKED =
  "The relay does not know this machine's token: it was revoked, or the relay's data was lost.";

export const COPIED: Problem = {
  message:
    'This ~/.runi is a copy of one that is online, so it stays out of the team until you run: runi join LINK',
  fix: 'Get the link from an admin: runi invite NAME, or for all containers runi invite NAME --reusable',
};

const explanationSchema = z.string().max(500);

/** Where the token is in use. One that has moved since it joined displaces no other host. */
const hostSchema = z.object({ id: idSchema, moved: z.boolean() });
export type Host = z.infer<typeof hostSchema>;

/** Text from one daemon to another, which a relay neither reads nor keeps. It may be lost. */
const directSchema = z.object({
  type: z.literal('direct'),
  /** To a relay, the recipient. From a relay, the sender. */
  machine: idSchema,
  body: z.string().max(8 * LIMITS.diffLength),
});

export const daemonFrameSchema = z.discriminatedUnion('type', [
  /** Exchanges an invite for a token. The relay answers `joined` and closes. */
  z.object({ type: z.literal('join'), protocol: z.int(), code: secretSchema, machine: nameSchema }),
  z.object({
    type: z.literal('hello'),
    protocol: z.int(),
    token: secretSchema,
    profile: profileSchema.optional(),
    host: hostSchema.optional(),
  }),
  /** The first on a connection is full, and `counter` then rises by one. */
  z.object({ type: z.literal('presence'), counter: z.int(), update: presenceUpdateSchema }),
  z.object({ type: z.literal('request'), id: z.int(), request: requestSchema }),
  directSchema,
  z.object({ type: z.literal('ping') }),
]);
export type DaemonFrame = z.infer<typeof daemonFrameSchema>;

export function hello(
  token: string,
  about?: { profile: Profile; host?: Host },
): Extract<DaemonFrame, { type: 'hello' }> {
  return { type: 'hello', protocol: PROTOCOL_VERSION, token, ...about };
}

export const identitySchema = z.object({
  workspace: nameSchema,
  member: nameSchema,
  machine: idSchema,
  salt: secretSchema,
});
export type Identity = z.infer<typeof identitySchema>;

/**
 * After `hello` the relay sends `welcome`, `workspace`, full `claims`, a full `presence` for each
 * other machine that is online or has unmerged work, and `synced`. Changes and messages follow.
 */
export const relayFrameSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('joined'), identity: identitySchema, token: secretSchema }),
  z.object({ type: z.literal('welcome'), now: timeSchema }),
  z.object({
    type: z.literal('workspace'),
    members: z.array(memberSchema),
    repositories: z.array(repositorySchema),
    /** What an admin recommends. */
    mode: nameSchema.optional(),
  }),
  z.object({ type: z.literal('profile'), machine: idSchema, profile: profileSchema.optional() }),
  /** A machine is online from its first full update. An offline one has only unmerged holders. */
  z.object({
    type: z.literal('presence'),
    machine: idSchema,
    online: z.boolean(),
    /** A relay that failed took with it what the machine's sessions held, so this proves no release. */
    incomplete: z.literal(true).optional(),
    update: presenceUpdateSchema,
  }),
  /** The machine's sessions are no longer live. Its unmerged work stays. */
  z.object({ type: z.literal('offline'), machine: idSchema }),
  z.object({
    type: z.literal('claims'),
    full: z.boolean(),
    added: z.array(claimSchema),
    removed: z.array(idSchema),
  }),
  /** To admins: each one that the relay knows of, before `synced`, and then each new one. */
  z.object({ type: z.literal('removal'), removal: removalSchema }),
  z.object({ type: z.literal('synced') }),
  /** Sent again on every connect until the daemon's receipt arrives. */
  z.object({ type: z.literal('message'), message: messageSchema }),
  /** All that wait. Any machine may deliver one, and its receipt takes it off the list. */
  z.object({ type: z.literal('branch-messages'), messages: z.array(messageSchema) }),
  directSchema,
  /** The relay's store has begun or ceased to fail. Presence goes on meanwhile. */
  z.object({
    type: z.literal('health'),
    problem: z.object({ message: explanationSchema, fix: explanationSchema }).optional(),
  }),
  z.object({ type: z.literal('receipt'), id: idSchema, state: messageStateSchema }),
  z.object({ type: z.literal('result'), id: z.int(), result: z.unknown() }),
  z.object({
    type: z.literal('failed'),
    id: z.int(),
    message: explanationSchema,
    fix: explanationSchema.optional(),
    /** The same request may succeed later: a rate limit, or a store that is out of reach. */
    retry: z.boolean(),
  }),
  z.object({ type: z.literal('pong'), now: timeSchema }),
  /** Why the relay is about to close the connection. */
  z.object({
    type: z.literal('refused'),
    message: explanationSchema,
    fix: explanationSchema.optional(),
  }),
]);
export type RelayFrame = z.infer<typeof relayFrameSchema>;
