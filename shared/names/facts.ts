/**
 * What a change does to a program's names. A key is the hash of a scope and a name in it, or of a
 * module alone, so two machines can compare keys and neither learns a name that it did not have.
 */

import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { isRepositoryPath } from '../paths.js';

const keySchema = z.string().regex(/^[0-9a-f]{8,64}$/);
const countSchema = z.int().min(0).max(1e8);
const flagSchema = z.literal(true).optional();
const listOf = <Item extends z.ZodType>(item: Item): z.ZodArray<Item> =>
  z.array(item).max(LIMITS.namesPerFile);

/** It has a `keyword` if a caller may pass it by name. */
const parameterSchema = z.object({ keyword: keySchema.optional(), optional: flagSchema });
export type Parameter = z.infer<typeof parameterSchema>;

const signatureSchema = z.object({
  positional: listOf(parameterSchema),
  keywordOnly: listOf(parameterSchema).optional(),
  anyCount: flagSchema,
  anyKeyword: flagSchema,
  /** In a language where the caller must take them all. */
  results: countSchema.optional(),
});
export type Signature = z.infer<typeof signatureSchema>;

const argumentsSchema = z.object({
  count: countSchema,
  keywords: listOf(keySchema).optional(),
  results: countSchema.optional(),
});
export type Arguments = z.infer<typeof argumentsSchema>;

const removalSchema = z.object({
  key: keySchema,
  /** It turned up in another module. */
  moved: flagSchema,
  /** Another definition took its place, as in a rename. */
  replaced: flagSchema,
  /** Its author's own tree still refers to it. */
  stillUsed: flagSchema,
  /** Only the value is gone: its import now gives a type alone. */
  typeOnly: flagSchema,
  /** A function in its file now declares that name, so a use there may still resolve. */
  madeLocal: flagSchema,
});
export type Removal = z.infer<typeof removalSchema>;

const narrowingSchema = z.object({
  key: keySchema,
  before: listOf(signatureSchema),
  after: listOf(signatureSchema),
});

/** A definition that its scope may hold only once. */
const additionSchema = z.object({
  key: keySchema,
  line: countSchema,
  /** The nearest older definitions above and below it in the file. */
  between: z.tuple([keySchema, keySchema]),
});
export type Addition = z.infer<typeof additionSchema>;

const referenceSchema = z.object({
  key: keySchema,
  line: countSchema,
  /** The import or setting that leads to the key, which the other side may point elsewhere. */
  through: keySchema.optional(),
  /** It fails in its author's own tree, which has also withdrawn the name. */
  isDangling: flagSchema,
});

const useSchema = referenceSchema.extend({
  verb: z.enum(['calls', 'uses', 'imports', 'imports module']),
  /** The same name in each module that `export *` or the like takes it from, or the very file of a module. */
  via: listOf(keySchema).optional(),
});
export type Use = z.infer<typeof useSchema>;

const callSchema = referenceSchema.extend({
  arguments: argumentsSchema,
  /** The exports that pass the function on, of which the other side may replace one by a wrapper. */
  via: listOf(keySchema).optional(),
});
export type Call = z.infer<typeof callSchema>;

const landedBreakSchema = useSchema.pick({ key: true, line: true }).extend({
  verb: z.enum([...useSchema.shape.verb.options, 'defines']),
  reason: z.enum(['removed', 'signature', 'duplicate', 'type-only']),
  definedIn: z.string().refine(isRepositoryPath),
  /** Where it is the base that has the use, and this file that breaks it. */
  usedIn: z.string().refine(isRepositoryPath).optional(),
});
export type LandedBreak = z.infer<typeof landedBreakSchema>;

export const namesSchema = z.object({
  removed: listOf(removalSchema).optional(),
  narrowed: listOf(narrowingSchema).optional(),
  added: listOf(additionSchema).optional(),
  /** Imports and settings that remain, and lead somewhere else. */
  redirected: listOf(keySchema).optional(),
  /** Only new ones, of what the base already had. */
  uses: listOf(useSchema).optional(),
  calls: listOf(callSchema).optional(),
  /** New uses and definitions that the base itself breaks, as after a rebase. */
  landed: listOf(landedBreakSchema).optional(),
  /** For a new migration, the one before it. `takenBy` is another in the same tree that follows that too. */
  follows: listOf(
    z.object({ key: keySchema, takenBy: z.string().refine(isRepositoryPath).optional() }),
  ).optional(),
  /** The parser rejected or skipped the file, so facts may be missing. */
  unread: flagSchema,
});
export type Names = z.infer<typeof namesSchema>;
