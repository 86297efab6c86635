/** The lines that only the person sees: at the end of a turn and in the log. */
import { isFault } from '../../../shared/finding-words.js';
import { compareKinds, type OverlapKind } from '../../../shared/overlap-kinds.js';
import type { FindingStatus } from '../../../shared/status.js';
import { worstFirst } from '../findings/present.js';
import { noteKey, type Told } from '../told/told.js';
import type { Reply } from './compose.js';
import type { Happened } from './rows.js';
import type { Fresh } from './show.js';
import { describeWho, quotedPath } from './wording.js';

const MOST_ROWS = 5;

/** Whether it stops a merge, breaks it or loses work. */
function isSerious(kind: OverlapKind): boolean {
  return compareKinds(kind, 'same-file') < 0;
}

/** A generated file is simply made again, and the person knows of what they have accepted. */
export function isLeftAlone({ generated, accepted }: FindingStatus): boolean {
  return Boolean(generated || accepted);
}

export function needsAttention(finding: FindingStatus): boolean {
  return isSerious(finding.kind) && !isLeftAlone(finding);
}

/** Each finding is shown once, and stays news to the model. */
export function endOfTurn(untold: Fresh[], { noted }: Told): Reply | undefined {
  const keyOf = ({ key, item }: Fresh): string => noteKey('person', key, item.kind);
  const unseen = untold.filter((one) => needsAttention(one.item) && !noted.has(keyOf(one)));
  const items = unseen.map(({ item }) => item);
  const [worst] = items.toSorted(worstFirst);
  if (!worst) return undefined;
  const more = items.length > 1 ? `, and ${items.length - 1} more` : '';
  const other = isFault(worst) ? '' : ` with ${describeWho(worst.who)}`;
  const what = `${worst.kind} in ${quotedPath(worst.path)}${other}${more}`;
  const line = `Runi: ${what}. The agent has not been told yet. More: runi why FILE`;
  return { answer: { line }, heard: { noted: unseen.map(keyOf) } };
}

/** A file that the session was warned of is left out, whoever the other side has become since. */
export function untoldRows(untold: Fresh[], { overlaps }: Told): Happened[] {
  const serious = [...overlaps.values()].filter(({ kind }) => isSerious(kind));
  const warned = new Set(serious.map(({ path }) => path));
  return untold
    .filter(({ item }) => needsAttention(item) && !warned.has(item.path))
    .slice(0, MOST_ROWS)
    .map(({ tree: { root, repository }, item: { path, who, kind } }) => {
      return {
        type: 'untold',
        root,
        repository: repository.id,
        path,
        holder: who.member,
        answer: kind,
      };
    });
}
