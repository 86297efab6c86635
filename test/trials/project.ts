/** A project whose build is a few lines of shell. */

import { useLocalWorktrees } from '../support/in-process.js';

/** Each file in `uses/` names a word that `api.txt` must have. */
export const BUILD =
  'for f in uses/*; do grep -qx "$(cat $f)" api.txt || { echo "$PWD/$f: not in the API"; exit 1; }; done\n';
export const PROJECT = { 'build.sh': BUILD, 'api.txt': 'old\nkept\n', 'uses/base': 'kept\n' };
export const RENAMED = 'new\nkept\n';
export const run = 'sh build.sh';
export const policyOf = (commands: object) => ({ '.runi.json': JSON.stringify({ try: commands }) });

export async function useBreakingWorktrees(files = {}) {
  const scene = await useLocalWorktrees({ ...PROJECT, ...files });
  scene.first.repo.git('switch', '-qc', 'first');
  await scene.machine.status(scene.first.repo);
  await scene.first.session.edit('api.txt', RENAMED);
  await scene.second.session.edit('uses/second', 'old\n');
  return scene;
}
