/** What a machine keeps of its workspaces. No shape is a frame's, so each changes by itself. */
import { z } from 'zod';
import type { StoredFormat } from '../../shared/node/stored-file.js';

const text = z.string();
const optional = text.optional();

export const storedMembership = z.object({
  url: z.url(),
  caFile: optional,
  token: text,
  /** Where the home was when it joined, to tell a copy by. */
  joinedOn: optional,
  identity: z.object({ workspace: text, member: text, machine: text, salt: text }),
});
export type Membership = z.infer<typeof storedMembership>;

export const storedRepository = z.object({
  id: text,
  name: text,
  remotes: z.array(text),
  rootCommit: optional,
  base: optional,
});

const profile = z.object({ version: text }).optional();
const machine = z.object({ id: text, name: text, lastSeenAt: z.number(), profile });

/** A repository that the machine's owner agreed to share, as it was described at that moment. */
const agreement = storedRepository.extend({
  /** The git directory in which they ran `runi track`. None where they agreed by joining. */
  gitDir: optional,
});
export type Agreement = z.infer<typeof agreement>;

/** The relay's last word on the workspace, so that a daemon can start without it. */
const storedDirectory = z.object({
  members: z.array(z.object({ name: text, admin: z.boolean(), machines: z.array(machine) })),
  repositories: z.array(storedRepository),
  agreements: z.array(agreement),
});

/** Version 1 shared whatever the workspace tracked. */
function agreeToAll(data: unknown): Directory {
  const old = storedDirectory.omit({ agreements: true }).parse(data);
  return { ...old, agreements: old.repositories };
}

export const DIRECTORY_FORMAT: StoredFormat<Directory> = {
  version: 2,
  schema: storedDirectory,
  migrations: { 1: agreeToAll },
  precious: true,
};
export type Directory = z.infer<typeof storedDirectory>;

export const storedRemoval = z.object({
  id: text,
  at: z.number(),
  member: optional,
  machines: z.array(text),
  invites: z.array(text),
});

export const storedClaim = z.object({
  id: text,
  group: text,
  repository: text,
  session: text,
  under: z.array(text).optional(),
  holder: text,
  pattern: text,
  note: optional,
  expiresAt: z.number(),
});

const to = z.object({ member: text, machine: optional, session: optional, branch: optional });
const draft = z.object({ id: text, to, fromSession: optional, repository: optional, text });
const from = z.object({ member: text, machine: text });
const state = z.enum(['queued', 'waiting', 'delivered', 'declined', 'expired', 'refused']);

export const storedMail = z.object({
  outgoing: z.array(z.object({ draft, sentAt: z.number(), state, reason: optional })),
  waiting: z.array(draft.extend({ from, sentAt: z.number() })),
  /** Remembered so that a message that the relay sends again is answered, and not told again. */
  handled: z.array(z.object({ id: text, outcome: z.enum(['delivered', 'declined']) })),
});
export type Mail = z.infer<typeof storedMail>;
