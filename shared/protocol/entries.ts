/** What frames speak of: repositories, members, removals, claims and messages. */
import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { isRepositoryPath } from '../paths.js';
import { idSchema, labelSchema, nameSchema, objectIdSchema, timeSchema } from '../presence.js';

export const secretSchema = z.string().regex(/^[\w-]{16,128}$/);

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

/** What a machine says of itself. */
export const profileSchema = z.object({
  version: z.string().max(LIMITS.nameLength),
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

/** The access that a removal ended. A later invite has another id, and so is not touched. */
export const removalSchema = z.object({
  id: idSchema,
  /** On the relay's clock, wherever it is kept. */
  at: timeSchema,
  /** Absent where one machine was revoked, and its member stayed. */
  member: nameSchema.optional(),
  machines: z.array(idSchema),
  /** The hashes of their codes. */
  invites: z.array(idSchema),
});
export type Removal = z.infer<typeof removalSchema>;

export const claimDraftSchema = z.object({
  id: idSchema,
  repository: idSchema,
  /** Claims of one session never refuse each other. */
  session: idSchema,
  /** Nor do those of a session and of these, which started it. */
  under: z.array(idSchema).max(LIMITS.sessionsAbove).optional(),
  holder: idSchema,
  pattern: z.string().max(LIMITS.patternLength).refine(isRepositoryPath, 'not a resolved pattern'),
  note: z.string().max(LIMITS.noteLength).optional(),
  expiresAt: timeSchema,
});
export type ClaimDraft = z.infer<typeof claimDraftSchema>;

export const claimSchema = claimDraftSchema.extend({
  machine: idSchema,
  member: nameSchema,
  /** The member who handed it over, until its new machine has claimed it itself. */
  handedBy: nameSchema.optional(),
});
export type Claim = z.infer<typeof claimSchema>;

export const claimConflictSchema = z.object({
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

export const messageStateSchema = z.enum(['waiting', 'delivered', 'declined', 'expired']);
export type MessageState = z.infer<typeof messageStateSchema>;
