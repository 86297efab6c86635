/** The body of a `direct` frame: what one daemon is told of, or asked by, another. */

import { z } from 'zod';
import { groupBy } from './collections.js';
import { LIMITS } from './limits.js';
import { idSchema, objectIdSchema } from './presence.js';
import type { ClaimConflict } from './protocol.js';

const MOST_WANTED = 20;
const hexSchema = z.string().regex(/^[0-9a-f]{64,128}$/);

const directSchema = z.discriminatedUnion('kind', [
  /** From the relay, in the name of the machine whose claim it refused. */
  z.object({
    kind: z.literal('claim-wanted'),
    holder: idSchema,
    wanted: z.array(z.object({ claim: idSchema, pattern: z.string().max(LIMITS.patternLength) })),
  }),
  z.object({
    kind: z.literal('diff-wanted'),
    id: idSchema,
    holder: idSchema,
    path: z.string().max(LIMITS.pathLength),
  }),
  /** Without `diff`, it is refused. It never says why, which could tell of a private rule. */
  z.object({
    kind: z.literal('diff'),
    id: idSchema,
    diff: z.string().max(LIMITS.diffLength).optional(),
    cut: z.boolean().optional(),
  }),
  /** All of a worktree's changes since the commit `from`, for a hand-off. */
  z.object({
    kind: z.literal('patch-wanted'),
    id: idSchema,
    holder: idSchema,
    from: objectIdSchema,
  }),
  /** Deflated, in base64. Without `patch`, it is refused. */
  z.object({
    kind: z.literal('patch'),
    id: idSchema,
    patch: z.base64().optional(),
    leftOut: z.int().min(0).optional(),
    isTooLarge: z.boolean().optional(),
  }),
  /** Whether `token` stands for the asker's own content, whose hash is blinded. */
  z.object({
    kind: z.literal('same-wanted'),
    id: idSchema,
    token: z.string().max(65),
    blinded: hexSchema,
  }),
  /** Without `answer`, it is refused. */
  z.object({
    kind: z.literal('same'),
    id: idSchema,
    answer: z.object({ evaluated: hexSchema, output: hexSchema }).optional(),
  }),
]);
export type Direct = z.infer<typeof directSchema>;

/** Undefined for a newer daemon's, which is passed over. */
export function readDirect(body: string): Direct | undefined {
  try {
    return directSchema.parse(JSON.parse(body));
  } catch {
    return undefined;
  }
}

/** For each machine whose claims stood in the way: who wanted what. */
export function claimsWanted(
  holder: string,
  conflicts: ClaimConflict[],
): [string, Direct & { kind: 'claim-wanted' }][] {
  return Array.from(
    groupBy(conflicts, ({ against }) => against.machine),
    ([machine, refused]) => {
      const wanted = refused.map(({ against, pattern }) => ({ claim: against.id, pattern }));
      return [machine, { kind: 'claim-wanted', holder, wanted: wanted.slice(0, MOST_WANTED) }];
    },
  );
}

export type DirectOf<Kind extends Direct['kind']> = Extract<Direct, { kind: Kind }>;
