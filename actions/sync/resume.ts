/** Takes the files as the user has settled them for the step at which a sync stopped. */

import { uniqueBy } from '../../shared/collections.js';
import { counted, shortId } from '../../shared/text.js';
import { type Sorted, textOf } from '../settle/conflicts.js';
import { type Difference, diffTrees } from '../trees.js';
import type { Taken } from './checkout.js';
import { asRegenerated, mergeAndSort, type Setting } from './combine.js';
import type { Journal } from './journal.js';
import { relabelled, requireChosen, requireNoMarkers, withNewNames } from './markers.js';
import { regenerate } from './regenerate.js';
import { advance, type Progress, sidesOf, uncommittedAhead } from './replay.js';
import { requireAtStop } from './stopped.js';

/** Those that the user has left alone, and whose commands are approved by now. */
async function leftToRegenerate(
  setting: Setting,
  progress: Progress,
  goal: string,
  edits: Difference[],
): Promise<Sorted['generated']> {
  const [step] = progress.steps;
  if (!step || !setting.place.policy.regenerate) return [];
  const { git } = setting.checkout;
  const labels = await sidesOf(setting, progress, step);
  const { generated } = await mergeAndSort(setting, ...labels);
  const left: Sorted['generated'] = [];
  for (const file of generated) {
    const edit = edits.find(({ path }) => path === file.path);
    const [then, now] = await Promise.all([textOf(git, edit?.before), textOf(git, edit?.after)]);
    if (now === relabelled(then, labels, goal)) left.push(file);
  }
  return left;
}

export async function resume(setting: Setting, journal: Journal, from: Taken): Promise<Progress> {
  const { git, root } = setting.checkout;
  const { progress, conflicts } = journal.waiting as NonNullable<Journal['waiting']>;
  await requireAtStop(git, journal, from);
  const changes = await diffTrees(git, journal.indexes.at(-1) ?? '', from.disk);
  const edited = changes.map(({ path }) => path);
  const generated = await leftToRegenerate(setting, progress, journal.goal.name, changes);
  const toRegenerate = new Set(generated.map(({ path }) => path));
  const byHand = conflicts.filter(([path]) => !toRegenerate.has(path));
  requireNoMarkers(root, withNewNames(byHand, changes));
  requireChosen(from, [...edited, ...toRegenerate]);

  const uncommitted = uncommittedAhead(progress.steps);
  const tree =
    generated.length > 0
      ? await regenerate({ ...setting, uncommitted }, from.disk, generated)
      : from.disk;
  const settled = uniqueBy(
    [...progress.settled, ...generated.map(asRegenerated)],
    ({ path }) => path,
  );
  const advanced = await advance(setting, { ...progress, settled }, tree);

  const [step] = progress.steps;
  const inConflict = new Set(conflicts.map(([path]) => path));
  const others = edited.filter((path) => !inConflict.has(path)).length;
  if (others > 0 && (step?.type === 'pick' || step?.type === 'merge'))
    setting.note(
      `Your edits to ${counted(others, 'other file')} are in the commit that had the conflict.`,
    );
  if (step?.type === 'pick' && advanced.head === progress.head)
    setting.note(`Your commit ${shortId(step.commit)} is dropped: nothing of it is left.`);
  return advanced;
}
