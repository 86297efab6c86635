/**
 * Presence as a relay reads it. It checks the fields that a daemon cannot do without. The others pass
 * on unread, so that daemons can gain one without their relay.
 */
import { z } from 'zod';
import { LIMITS } from '../../shared/limits.js';
import { changeSchema, type PresenceUpdate, presenceUpdateSchema } from '../../shared/presence.js';

function isShallow(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return levels > 0 && Object.values(value).every((inner) => isShallow(inner, levels - 1));
}

/** Depth comes first, since very deep values overflow the stack of `JSON.stringify`. */
function isBounded(details: unknown[]): boolean {
  return (
    isShallow(details, LIMITS.detailDepth + 1) &&
    JSON.stringify(details).length <= LIMITS.detailLength
  );
}

/** The fields named, checked, and the others unread. Past the bounds it does without the others. */
function withDetails(shape: z.ZodRawShape, names: string[]): z.ZodType {
  const known = new Set(names);
  const checked = Object.entries(shape).filter(([name]) => known.has(name));
  return z.looseObject(Object.fromEntries(checked)).overwrite((entry) => {
    const others = Object.keys(entry).filter((name) => !known.has(name));
    if (others.length === 0 || isBounded(others.map((name) => [name, entry[name]]))) return entry;
    return Object.fromEntries(Object.entries(entry).filter(([name]) => known.has(name)));
  });
}

/** A reason that is new to the relay is passed on as the one that claims nothing. */
function leaving({ shape }: z.ZodObject, subject: 'path' | 'id'): z.ZodType {
  return withDetails({ ...shape, reason: shape.reason.catch('withdrawn') }, [subject, 'reason']);
}

const { holders, gone } = presenceUpdateSchema.shape;
const { info, files, released } = holders.element.shape;

const change = withDetails(changeSchema.shape, [
  'kind',
  'baseBlob',
  'digest',
  'hunks',
  'lineCount',
  'renamed',
  'merge',
  'firstCommit',
]);

/** A file whose change cannot be read is still held, and its overlaps are `same-file`. */
const file = withDetails({ ...files.element.shape, change: change.optional().catch(undefined) }, [
  'path',
  'since',
  'editedAt',
  'uncertain',
  'change',
]);

const sharing = withDetails(info.shape.sharing.shape, ['prompts', 'lines']);

const patch = z.object({
  info: withDetails({ ...info.shape, sharing }, [
    'id',
    'session',
    'repository',
    'checkout',
    'worktree',
    'branch',
    'agent',
    'state',
    'lastActiveAt',
    'sharing',
    'prompt',
    'baseCommit',
    'truncated',
  ]),
  files: z.array(file).max(LIMITS.filesPerHolder),
  released: z.array(leaving(released.element, 'path')).max(LIMITS.filesPerHolder),
});

export const passedPresenceSchema = z.object({
  full: z.boolean(),
  holders: z.array(patch).max(LIMITS.holdersPerMachine),
  gone: z.array(leaving(gone.element, 'id')).max(LIMITS.holdersPerMachine),
}) as z.ZodType<PresenceUpdate>;
