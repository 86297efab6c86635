/** A session's file. It has types of its own, so that the model can change without it. */
import { z } from 'zod';
import type { StoredFormat } from '../../shared/node/stored-file.js';
import { OVERLAP_KINDS } from '../../shared/overlap-kinds.js';
import { TEAM } from '../model/notices/compose.js';

/** A Map in memory, and its entries on the disk. */
function mapOf<Value>(value: z.ZodType<Value>): z.ZodType<ReadonlyMap<string, Value>> {
  return z.array(z.tuple([z.string(), value])).transform((entries) => new Map(entries));
}

const text = z.string();
const texts = z.array(text);
const maybeOwn = z.boolean().optional();

const lifetimeSchema = z.object({
  id: text,
  agent: text,
  agentSession: text,
  process: z.object({ pid: z.int(), started: text }).optional(),
  endsSilently: z.boolean(),
  state: z.enum(['working', 'idle', 'clearing', 'ended']),
  lastActiveAt: z.number(),
  prompt: z.object({ text, root: text }).optional(),
  places: z.array(z.object({ id: text, root: text })).readonly(),
  placesMade: z.int(),
  current: text.optional(),
});

const range = z.object({ start: z.int(), end: z.int(), subagent: text.optional() });
const hold = z.object({
  since: z.number(),
  editedAt: z.number(),
  uncertain: z.literal(true).optional(),
  named: z.literal(true).optional(),
  wrote: z.object({ baseBlob: text.optional(), ranges: z.array(range).readonly() }).optional(),
});
const setAside = z.object({
  hold,
  digest: text.optional(),
  firstCommit: text.optional(),
  why: z.enum(['landed', 'taken']).optional(),
  at: z.number().optional(),
});
const window = z.object({
  root: text,
  paths: texts.optional(),
  call: text.optional(),
  subagent: text.optional(),
  from: z.number(),
  to: z.number().optional(),
});
const holdsSchema = z.object({
  places: mapOf(z.object({ held: mapOf(hold), setAside: mapOf(setAside) })),
  windows: z.array(window).readonly(),
});

const overlap = z.object({
  root: text,
  path: text,
  otherPath: text.optional(),
  machine: text,
  holder: text,
  member: text,
  kind: z.enum(OVERLAP_KINDS),
  left: z
    .enum(['reverted', 'landed', 'set-aside', 'ended', 'unknown', 'worktree-removed', 'cut'])
    .optional(),
  conflictedOn: text.optional(),
  work: text.optional(),
  branch: text.optional(),
  source: z.enum(['session', 'unmerged', 'pushed', 'integration']).optional(),
});
const pending = z.discriminatedUnion('type', [
  z.object({ type: z.literal('switched'), from: text.nullable(), to: text.nullable(), maybeOwn }),
  z.object({
    type: z.literal('vanished'),
    root: text,
    paths: texts,
    how: z.enum(['stashed', 'reverted', 'overwrote', 'removed']),
    maybeOwn,
  }),
  z.object({ type: z.literal('returned'), root: text, paths: texts }),
  z.object({ type: z.literal('subagents'), root: text, paths: texts, first: text, second: text }),
  z.object({
    type: z.literal('claim-wanted'),
    root: text,
    patterns: texts,
    member: text,
    holder: text,
  }),
  z.object({
    type: z.literal('claim-lost'),
    root: text,
    patterns: texts,
    member: text.optional(),
    witness: text.optional(),
    failure: text.optional(),
  }),
]);
const toldSchema = z.object({
  overlaps: mapOf(overlap),
  pending: z.array(pending).readonly(),
  blindSpots: texts.readonly(),
  noted: texts.default([]).transform((keys): ReadonlySet<string> => new Set(keys)),
  due: z
    .array(z.enum(['briefing', 'news']))
    .readonly()
    .default([]),
  guarded: mapOf(text),
  unheard: texts.readonly(),
});

const schema = z.object({ lifetime: lifetimeSchema, holds: holdsSchema, told: toldSchema });
export type StoredSession = z.infer<typeof schema>;

const version1 = z.looseObject({ places: z.array(z.looseObject({})) });

/** Version 1 has all three parts in one record. Each part's schema keeps the fields that are its own. */
function fromVersion1(data: unknown): unknown {
  const old = version1.safeParse(data).data;
  if (!old) return data;
  // It does not say where a prompt was typed, which only a session with one place makes certain.
  const isPlaced = old.prompt !== undefined && old.places.length === 1;
  const places = old.places.map(({ root, holds, setAside }) => [root, { held: holds, setAside }]);
  return {
    lifetime: {
      ...old,
      prompt: isPlaced ? { text: old.prompt, root: old.places[0]?.root } : undefined,
    },
    holds: { ...old, places },
    told: { ...old, overlaps: old.told, blindSpots: old.toldBlind ? [TEAM] : [] },
  };
}

export const SESSION_FORMAT: StoredFormat<StoredSession> = {
  version: 2,
  schema,
  migrations: { 1: fromVersion1 },
};
