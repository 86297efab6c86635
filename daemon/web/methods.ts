import { z } from 'zod';
import { type Method, type PagePlace, paramSchemas } from '../../shared/local-api.js';

/** Any call may name a repository and a worktree, and ask for an answer without a rescan. */
function taking<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<PagePlace> {
  const { repository, worktree, cached } = paramSchemas.status.shape;
  return z.strictObject({ repository, worktree, cached, ...shape }) as z.ZodType<PagePlace>;
}

export const placeSchema = taking({});

/** All that the page may ask. It names no directory and speaks for no agent's session. */
export const PAGE_METHODS = {
  repos: taking({}),
  status: taking({}),
  changed: taking(paramSchemas.changed.shape),
  share: taking(paramSchemas.share.omit({ cwd: true, caller: true }).shape),
  preview: taking({}),
  send: taking({ to: z.string(), text: z.string() }),
  sent: taking({}),
  config: taking({ key: z.literal('mode').optional(), value: z.string().optional() }),
  mute: taking({ target: z.string() }),
  why: taking({ path: z.string(), finding: z.string().optional() }),
  accept: taking({ path: z.string(), undo: z.boolean().optional() }),
  plan: taking({}),
  report: taking({}),
  unmute: taking({ target: z.string() }),
} satisfies Partial<Record<Method, z.ZodType>>;

export function isPageMethod(name: string): name is keyof typeof PAGE_METHODS {
  return Object.hasOwn(PAGE_METHODS, name);
}
