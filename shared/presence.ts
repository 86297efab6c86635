/**
 * What a machine says about its work. Each machine is the one writer of its own holders.
 * On the wire, times are on the relay's clock, so machines' own clocks may differ.
 */
import { z } from 'zod';
import { LIMITS } from './limits.js';
import { namesSchema } from './names/facts.js';
import { isRepositoryPath } from './paths.js';

export const idSchema = z.string().regex(/^[\w.-]{1,64}$/);
/** Members, machines and workspaces. Names appear unquoted, so they are one plain word. */
export const nameSchema = z
  .string()
  .max(LIMITS.nameLength)
  .regex(/^[\p{L}\p{N}][\p{L}\p{M}\p{N}._@-]*$/u, 'use letters, digits and . _ @ - only');
export const timeSchema = z.int().min(0).max(8e15);
export const objectIdSchema = z.string().regex(/^(?:[0-9a-f]{40}|[0-9a-f]{64})$/);
export const labelSchema = z.string().max(LIMITS.labelLength);
const pathSchema = z.string().refine(isRepositoryPath, 'not a path inside a repository');
/** A plain hash or, for content that no remote has, a token that only its machine can read. */
const hashSchema = z.string().regex(/^x?[0-9a-f]{8,64}$/);

export function isToken(hash: string): boolean {
  return hash.startsWith('x');
}

const lineSchema = z.int().min(0).max(1e8);

/** Base lines [start, end), counted from 0, are replaced by `added` lines that have this hash. */
const hunkSchema = z
  .tuple([lineSchema, lineSchema, lineSchema, hashSchema])
  .refine(([start, end]) => start <= end, 'a range ends before it starts');
export type Hunk = [start: number, end: number, added: number, hash: string];

function isAscending(hunks: Hunk[]): boolean {
  return hunks.every(([start], index) => start >= (hunks[index - 1]?.[1] ?? 0));
}

const hunksSchema = z
  .array(hunkSchema)
  .max(LIMITS.hunksPerFile)
  .refine(isAscending, 'ranges are out of order');

const contentSchema = z.object({
  /** Hash of the whole new content, as git would store it. */
  digest: hashSchema.optional(),
  /** For modified text files within the limits. */
  hunks: hunksSchema.optional(),
  /** `binary`: git will not merge it by lines. `union`: it keeps both. `custom`: a driver or a filter decides. */
  merge: z.enum(['binary', 'union', 'custom']).optional(),
});

const versionSchema = contentSchema.extend({
  kind: z.enum(['added', 'modified', 'deleted']),
  baseBlob: objectIdSchema.optional(),
  /** Its merge driver keeps this side of a merge whole, and drops the other. */
  keeps: z.enum(['ours', 'theirs']).optional(),
  /** Many lines have changed, in nothing but spacing, quotes and punctuation. */
  reformat: z.literal(true).optional(),
  /** Of the base. */
  lineCount: lineSchema.optional(),
  /** A deletion whose content lives on under another name, which git's merge follows. */
  renamed: z.literal(true).optional(),
  /** That name and content. `emptied` is the highest directory above the old name that is gone. */
  renamedTo: contentSchema.extend({ path: pathSchema, emptied: pathSchema.optional() }).optional(),
  /** On the addition that is the other half of a rename. */
  renamedFrom: pathSchema.optional(),
  /** An addition on a volume where names that differ only in case are one file. */
  foldsCase: z.literal(true).optional(),
  /** An addition, or a change of mode alone, with the executable bit. git stops where only one side gives a new file that. */
  executable: z.literal(true).optional(),
  /** It has become a symbolic link, which git merges with no plain file. */
  link: z.literal(true).optional(),
  /** The digest is a submodule's commit. */
  submodule: z.literal(true).optional(),
  /** Hash of the version that a package's manifest is raised to. */
  version: hashSchema.optional(),
  /** The oldest unlanded commit that touched the file. Stacked branches share it. */
  firstCommit: objectIdSchema.optional(),
  /** For source code that Runi can parse. */
  names: namesSchema.optional(),
});
/** How a file differs from its base. All of it is behind the `lines` switch. */
export const changeSchema = versionSchema.extend({
  /** It is staged or committed, and the disk no longer has it. */
  offDisk: z.literal(true).optional(),
  /** The staged and the committed change, where they have something that this one lacks. */
  earlier: z.array(versionSchema).max(2).optional(),
});

/** The marks are for the gate, and do not pass it. */
export type Change = z.infer<typeof versionSchema> & {
  offDisk?: true | undefined;
  earlier?: Change[] | undefined;
  /** A remote has the new content. */
  isPushed?: true;
  /** No remote has the content of the base. */
  hasUnpushedBase?: true;
};

const heldFileSchema = z.object({
  path: pathSchema,
  since: timeSchema,
  editedAt: timeSchema,
  /** Another session's command ran at the same time, so either may have made the edit. */
  uncertain: z.literal(true).optional(),
  change: changeSchema.optional(),
});
export type HeldFile = z.infer<typeof heldFileSchema> & { change?: Change | undefined };

const shortIdSchema = z.string().regex(/^[0-9a-f]{12}$/);
const shortIdsSchema = z.array(shortIdSchema).max(LIMITS.commitsPerHolder);

/** Where a branch stands among the commits. All of it is behind the `lines` switch. */
const lineageSchema = z.object({
  head: objectIdSchema,
  /** The newest unlanded ones, children first. */
  commits: shortIdsSchema,
  /** Made on the branch, and since amended, rebased or reset away. */
  replaced: shortIdsSchema,
  /** Nothing is uncommitted. */
  clean: z.boolean(),
  /** The integration branch as its clone last fetched it. */
  fetched: objectIdSchema.optional(),
});
export type Lineage = z.infer<typeof lineageSchema>;

const changesSchema = z
  .array(z.object({ path: pathSchema, change: changeSchema }))
  .max(LIMITS.filesPerSharedBase);

/** A whole worktree's changes since an unlanded commit that another branch has too. */
const sharedBaseSchema = z.object({
  commit: shortIdSchema,
  /** How many unlanded commits that one contains, itself included. */
  depth: z.int().min(0),
  /** It contains the worktree's base, so the integration branch was not merged in after it. */
  hasBase: z.boolean(),
  files: changesSchema,
});
export type SharedBase = z.infer<typeof sharedBaseSchema>;

/** A piece of work by its key, which is the same on every machine unless it is a pushed branch's. */
const workNameSchema = z.object({
  key: z.string().max(LIMITS.pathLength),
  branch: labelSchema.nullable(),
});

const sharedTrialSchema = z.object({
  result: z.enum(['passes', 'breaks']),
  at: timeSchema,
  sides: z
    .array(workNameSchema.extend({ pushed: objectIdSchema.optional() }))
    .min(1)
    .max(LIMITS.trialSidesShared),
  /** A side has changed since. */
  isStale: z.literal(true).optional(),
});
export type SharedTrial = z.infer<typeof sharedTrialSchema>;

/** Sent while a teammate needs it, by one of a worktree's holders. Behind the `lines` switch. */
const sharedDetailsSchema = z.object({
  sharedBases: z.array(sharedBaseSchema).max(LIMITS.sharedBases).optional(),
  /** How the integration branch changed held files, from a teammate's base blob to this one's. */
  baseDiffs: z
    .array(z.object({ from: objectIdSchema, to: objectIdSchema, hunks: hunksSchema }))
    .max(LIMITS.baseDiffs)
    .optional(),
  /** A pushed commit of this work's, and the commit by which a force-push took it off the branch. */
  dropped: z.object({ commit: shortIdSchema, by: shortIdSchema }).optional(),
  /** The verdicts of trials with pushed branches. */
  trials: z.array(sharedTrialSchema).max(LIMITS.trialsShared).optional(),
  /** The work that it has borrowed, and builds on. */
  borrowed: workNameSchema.optional(),
});
export type SharedDetails = z.infer<typeof sharedDetailsSchema>;

const sharingSchema = z.object({
  prompts: z.boolean(),
  lines: z.boolean(),
  /** Teammates may ask for the diff of a held file. */
  diffs: z.boolean().optional(),
});
export type Sharing = z.infer<typeof sharingSchema>;

/** One session in one worktree, or the unmerged work on one branch. */
const holderInfoSchema = z.object({
  id: idSchema,
  /** Shared by the holders of a session that edits several worktrees; the first one's `id`. */
  session: idSchema,
  repository: idSchema,
  /** An opaque id of the worktree. */
  checkout: idSchema,
  worktree: labelSchema,
  branch: labelSchema.nullable(),
  agent: z.string().regex(/^[a-z][a-z0-9-]{0,31}$/),
  state: z.enum(['working', 'idle', 'unmerged']),
  lastActiveAt: timeSchema,
  sharing: sharingSchema,
  prompt: z.string().max(LIMITS.promptLength).optional(),
  /** The integration branch that it is aimed at, unless that is the default one. */
  target: labelSchema.optional(),
  baseCommit: objectIdSchema.optional(),
  lineage: lineageSchema.optional(),
  ...sharedDetailsSchema.shape,
  /** Changes that have landed by their content, and that git would merge again with the rest. */
  landed: changesSchema.optional(),
  /** How many files were left out at the limit. */
  truncated: z.int().positive().optional(),
  /** Its daemon cannot read the worktree just now, so the files are as it last could. */
  unread: z.literal(true).optional(),
});
export type HolderInfo = z.infer<typeof holderInfoSchema>;

/** `withdrawn` covers every reason that is private, such as a new ignore rule. */
const releaseReasonSchema = z.enum(['reverted', 'landed', 'set-aside', 'withdrawn']);
export type ReleaseReason = z.infer<typeof releaseReasonSchema>;

/** Says more than `withdrawn`. `cut`: still held, past a limit. One that is unknown is dropped. */
const causeSchema = z.enum(['worktree-removed', 'cut']).optional().catch(undefined);

const holderPatchSchema = z.object({
  info: holderInfoSchema,
  /** New and changed files only. */
  files: z.array(heldFileSchema).max(LIMITS.filesPerHolder),
  released: z
    .array(z.object({ path: pathSchema, reason: releaseReasonSchema, cause: causeSchema }))
    .max(LIMITS.filesPerHolder),
});
export type HolderPatch = z.infer<typeof holderPatchSchema>;

export const presenceUpdateSchema = z.object({
  /** A full update replaces all that the machine said before. */
  full: z.boolean(),
  holders: z.array(holderPatchSchema).max(LIMITS.holdersPerMachine),
  /** Applied first, so a holder that is in both lists starts afresh. */
  gone: z
    .array(z.object({ id: idSchema, reason: z.enum(['ended', 'withdrawn']), cause: causeSchema }))
    .max(LIMITS.holdersPerMachine),
});
export type PresenceUpdate = z.infer<typeof presenceUpdateSchema>;

export interface Holder {
  info: HolderInfo;
  files: Map<string, HeldFile>;
}
