import { RuniError } from '../../shared/errors.js';
import type { Call, PagePlace } from '../../shared/local-api.js';

/** `runi track` for the page, which can accept a workspace's offer and share nothing else. */
export async function shareOffered(call: Call, place: PagePlace): Promise<object> {
  const { problems, checkout } = await call('status', { ...place, cached: true });
  const workspace = problems.find(({ offeredBy }) => offeredBy)?.offeredBy;
  const { repositories } = await call('repos', {});
  const checkouts = repositories.flatMap((repository) => repository.checkouts);
  const cwd = checkouts.find(({ id }) => id === checkout)?.root;
  if (!workspace || !cwd) {
    throw new RuniError('No workspace offers to share this repository.', 'Run `runi track` in it.');
  }
  await call('track', { cwd, workspace });
  return {};
}
