import { z } from 'zod';
import type { StoredFormat } from '../../shared/node/stored-file.js';
import { OVERLAP_KINDS } from '../../shared/overlap-kinds.js';

const side = z.object({
  work: z.string(),
  member: z.string(),
  branch: z.string().nullable(),
  path: z.string(),
  machine: z.string().optional(),
});

const record = z.object({
  id: z.string(),
  repository: z.string(),
  kind: z.enum(OVERLAP_KINDS),
  sides: z.array(side),
  editedAt: z.number(),
  foundAt: z.number(),
  toldAt: z.number().optional(),
  endedAt: z.number().optional(),
  outcome: z.enum(['gone', 'landed', 'open']),
  left: z.enum(['landed', 'withdrawn', 'set-aside']).optional(),
});

export type StoredHistory = readonly z.infer<typeof record>[];

export const HISTORY_FORMAT: StoredFormat<StoredHistory> = { version: 1, schema: z.array(record) };
