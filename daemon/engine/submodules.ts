/** A submodule is a repository of its own, so work in one that is not tracked goes unseen. */
import type { Problem } from '../../shared/status.js';
import { quoted } from '../../shared/text.js';
import { changedPaths } from '../git/changed.js';
import type { Checkout } from '../git/checkout.js';
import { readSubmodules } from '../git/submodules.js';
import type { Privacy } from '../privacy/privacy.js';

export async function unseenSubmodules(
  checkout: Checkout,
  privacy: Privacy,
  isTracked: (submodule: Checkout) => Promise<boolean>,
): Promise<Problem[]> {
  const submodules = await readSubmodules(checkout);
  const hidden = await privacy.hidden(submodules.keys());
  const problems = [...submodules].map(async ([path, submodule]): Promise<Problem[]> => {
    // One that git cannot read may have changes too.
    const hasChanges = (): Promise<boolean> =>
      changedPaths(submodule).then(
        (paths) => paths.length > 0,
        () => true,
      );
    if (
      hidden.has(path) ||
      !(await hasChanges()) ||
      (await isTracked(submodule).catch(() => false))
    )
      return [];
    const message = `The submodule ${quoted(path)} has changes and is not tracked, so Runi sees no overlap in it.`;
    return [{ message, fix: 'Run runi track inside it, or name it in .runi-ignore.' }];
  });
  return (await Promise.all(problems)).flat();
}
