/** What a daemon can ask of a relay, and what each request gives back. */
import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { idSchema, nameSchema, timeSchema } from '../presence.js';
import {
  claimConflictSchema,
  claimDraftSchema,
  messageDraftSchema,
  messageStateSchema,
  profileSchema,
  removalSchema,
  repositorySchema,
  secretSchema,
} from './entries.js';

export const requestSchema = z.discriminatedUnion('op', [
  /** All or none. A claim whose id the machine already holds is renewed. */
  z.object({
    op: z.literal('claim'),
    claims: z.array(claimDraftSchema).min(1).max(LIMITS.patternsPerClaim),
  }),
  /** Releases every claim of this machine that is not listed. */
  z.object({ op: z.literal('retain'), ids: z.array(idSchema).max(LIMITS.claimsPerMachine) }),
  /** Gives claims of this machine to a live session, all or none. */
  z.object({
    op: z.literal('hand-over'),
    ids: z.array(idSchema).min(1).max(LIMITS.claimsPerMachine),
    to: z.object({ machine: idSchema, holder: idSchema }),
  }),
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
  /** For a relay that has forgotten it, as one does that is restored from a backup. */
  z.object({ op: z.literal('repeat-removal'), removal: removalSchema }),
  z.object({ op: z.literal('recommend'), mode: nameSchema.optional() }),
  z.object({ op: z.literal('describe'), profile: profileSchema }),
  /** Revokes this machine's token. */
  z.object({ op: z.literal('leave') }),
  /** Answered after everything that the relay had for this daemon when it read the request. */
  z.object({ op: z.literal('sync') }),
]);
export type RelayRequest = z.infer<typeof requestSchema>;

const nothingSchema = z.object({});
export const resultSchemas = {
  claim: z.object({ conflicts: z.array(claimConflictSchema) }),
  retain: nothingSchema,
  'hand-over': nothingSchema,
  send: z.object({ state: messageStateSchema }),
  receipt: nothingSchema,
  track: nothingSchema,
  untrack: nothingSchema,
  invite: z.object({ code: secretSchema, expiresAt: timeSchema }),
  remove: nothingSchema,
  revoke: nothingSchema,
  'repeat-removal': nothingSchema,
  recommend: nothingSchema,
  describe: nothingSchema,
  leave: nothingSchema,
  sync: nothingSchema,
} satisfies Record<RelayRequest['op'], z.ZodType>;
export type RelayResult<Op extends RelayRequest['op']> = z.infer<(typeof resultSchemas)[Op]>;
