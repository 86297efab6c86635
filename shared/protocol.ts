/**
 * The frames between a daemon and a relay: one JSON object per WebSocket text message.
 * New optional fields need no new version, and a daemon ignores frame types that it does not know.
 * A released field never takes a new value. A new request needs a line in `capabilities.ts`.
 * A relay handles one connection's frames in order. A repeated frame does no harm.
 */
import { z } from 'zod';
import type { Capability } from './capabilities.js';
import { LIMITS } from './limits.js';
import { isRepositoryPath } from './paths.js';
import {
  idSchema,
  labelSchema,
  nameSchema,
  objectIdSchema,
  presenceUpdateSchema,
  timeSchema,
} from './presence.js';
import type { Problem } from './status.js';

export const PROTOCOL_VERSION = 1;

/** The close code that means "only a person can mend this". A `refused` frame before it gives the reason. */
export const CLOSE_FATAL = 4000;

/** The refusal of a connection whose token has signed in again. Daemons know it by these words. */
export const REPLACED = 'This machine has connected again elsewhere.';

export const COPIED: Problem = {
  message:
    'This ~/.runi is a copy of one that is online, so it stays out of the team until you run: runi join LINK',
  fix: 'Get the link from an admin: runi invite NAME, or for all containers runi invite NAME --reusable',
};

const secretSchema = z.string().regex(/^[\w-]{16,128}$/);
const explanationSchema = z.string().max(500);

export const repositorySchema = z.object({
  id: idSchema,
  name: labelSchema.min(1),
  /** Hashes of normalised remotes, since a remote can be a path on someone's disk. */
  remotes: z.array(idSchema).max(16),
  rootCommit: objectIdSchema.optional(),
  /** The integration branch, where it is not the remote's default. */
  base: labelSchema.optional(),
});
export type Repository = z.infer<typeof repositorySchema>;

const peerSchema = z.object({
  version: z.string().max(LIMITS.nameLength),
  capabilities: z.array(z.string().max(32)).max(32),
});

/** What a machine says of itself. */
const profileSchema = peerSchema.extend({
  mode: nameSchema.optional(),
  /** Within the last day. No finer, since the hook may have been in a repository that is private. */
  hooksFired: z.boolean().optional(),
});
export type Profile = z.infer<typeof profileSchema>;

const machineSchema = z.object({
  id: idSchema,
  name: nameSchema,
  lastSeenAt: timeSchema,
  profile: profileSchema.optional(),
});

export const memberSchema = z.object({
  name: nameSchema,
  admin: z.boolean(),
  machines: z.array(machineSchema),
});
export type Member = z.infer<typeof memberSchema>;

export const claimDraftSchema = z.object({
  id: idSchema,
  repository: idSchema,
  /** Claims of one session never refuse each other. */
  session: idSchema,
  holder: idSchema,
  pattern: z.string().max(LIMITS.patternLength).refine(isRepositoryPath, 'not a resolved pattern'),
  note: z.string().max(LIMITS.noteLength).optional(),
  expiresAt: timeSchema,
});
export type ClaimDraft = z.infer<typeof claimDraftSchema>;

export const claimSchema = claimDraftSchema.extend({ machine: idSchema, member: nameSchema });
export type Claim = z.infer<typeof claimSchema>;

const claimConflictSchema = z.object({
  pattern: z.string().max(LIMITS.patternLength),
  against: claimSchema,
  witness: z.string().nullable(),
});
export type ClaimConflict = z.infer<typeof claimConflictSchema>;

export const messageDraftSchema = z.object({
  id: idSchema,
  /** With `machine`, for a session there. Without, the relay picks one of the member's machines. */
  to: z.object({
    member: nameSchema,
    machine: idSchema.optional(),
    session: idSchema.optional(),
    /** For anyone's next session on this branch of the repository. `member` is then the sender. */
    branch: labelSchema.optional(),
  }),
  fromSession: idSchema.optional(),
  /** The repository that it is about: the addressed session's, or else the sender's. */
  repository: idSchema.optional(),
  text: z.string().min(1).max(LIMITS.messageLength),
});
export type MessageDraft = z.infer<typeof messageDraftSchema>;

export const messageSchema = messageDraftSchema.extend({
  from: z.object({ member: nameSchema, machine: idSchema }),
  sentAt: timeSchema,
});
export type Message = z.infer<typeof messageSchema>;

const messageStateSchema = z.enum(['waiting', 'delivered', 'declined', 'expired']);
export type MessageState = z.infer<typeof messageStateSchema>;

const requestSchema = z.discriminatedUnion('op', [
  /** All or none. A claim whose id the machine already holds is renewed. */
  z.object({
    op: z.literal('claim'),
    claims: z.array(claimDraftSchema).min(1).max(LIMITS.patternsPerClaim),
  }),
  /** Releases every claim of this machine that is not listed. */
  z.object({ op: z.literal('retain'), ids: z.array(idSchema).max(LIMITS.claimsPerMachine) }),
  /** Sending a known id again only reports its state. */
  z.object({ op: z.literal('send'), message: messageDraftSchema }),
  z.object({ op: z.literal('receipt'), id: idSchema, state: z.enum(['delivered', 'declined']) }),
  z.object({ op: z.literal('track'), repository: repositorySchema }),
  z.object({ op: z.literal('untrack'), repository: idSchema }),
  z.object({
    op: z.literal('invite'),
    member: nameSchema,
    admin: z.boolean(),
    /** For containers and CI workers, whose machines are forgotten when they go. */
    reusable: z.boolean(),
    ttl: z.int().positive(),
  }),
  z.object({ op: z.literal('remove'), member: nameSchema }),
  z.object({ op: z.literal('revoke'), member: nameSchema, machine: nameSchema }),
  z.object({ op: z.literal('recommend'), mode: nameSchema.optional() }),
  z.object({ op: z.literal('describe'), profile: profileSchema }),
  /** Revokes this machine's token. */
  z.object({ op: z.literal('leave') }),
  /** Answered after everything that the relay had for this daemon when it read the request. */
  z.object({ op: z.literal('sync') }),
]);
export type RelayRequest = z.infer<typeof requestSchema>;

/** What the relay must be capable of, for the requests that the first release did not have. */
export function capabilityFor(request: RelayRequest): Capability | undefined {
  switch (request.op) {
    case 'revoke':
    case 'recommend':
      return request.op;
    case 'describe':
      return 'profiles';
    case 'send':
      return request.message.to.branch === undefined ? undefined : 'branchMessages';
    default:
      return undefined;
  }
}

const nothingSchema = z.object({});
export const resultSchemas = {
  claim: z.object({ conflicts: z.array(claimConflictSchema) }),
  retain: nothingSchema,
  send: z.object({ state: messageStateSchema }),
  receipt: nothingSchema,
  track: nothingSchema,
  untrack: nothingSchema,
  invite: z.object({ code: secretSchema, expiresAt: timeSchema }),
  remove: nothingSchema,
  revoke: nothingSchema,
  recommend: nothingSchema,
  describe: nothingSchema,
  leave: nothingSchema,
  sync: nothingSchema,
} satisfies Record<RelayRequest['op'], z.ZodType>;
export type RelayResult<Op extends RelayRequest['op']> = z.infer<(typeof resultSchemas)[Op]>;

/** Where the token is in use. One that has moved since it joined displaces no other host. */
const hostSchema = z.object({ id: idSchema, moved: z.boolean() });
export type Host = z.infer<typeof hostSchema>;

/** Text from one daemon to another, which a relay neither reads nor keeps. It may be lost. */
const directSchema = z.object({
  type: z.literal('direct'),
  /** To a relay, the recipient. From a relay, the sender. */
  machine: idSchema,
  body: z.string().max(8 * LIMITS.sharedDiffLength),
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
  // A relay of the first release refuses a hello without `boot`, and reads nothing from it.
  const frame = { type: 'hello', protocol: PROTOCOL_VERSION, token, ...about, boot: '0' } as const;
  return frame;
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
  z.object({ type: z.literal('welcome'), now: timeSchema, relay: peerSchema.optional() }),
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
