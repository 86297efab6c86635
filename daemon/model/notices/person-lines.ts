/** The lines that only the person sees: at the end of a turn, in a status line and in the log. */
import { compareKinds, type OverlapKind } from '../../../shared/overlap-kinds.js';
import { inert } from '../../../shared/text.js';
import { noteKey, type Told } from '../told/told.js';
import type { Reply } from './compose.js';
import type { BlindSpot, OverlapItem } from './items.js';
import type { Happened } from './rows.js';
import type { Fresh } from './show.js';
import { describeWho, quotedPath } from './wording.js';

const PATH_SHOWN = 36;
const NAME_SHOWN = 20;
const MOST_ROWS = 5;

/** Whether it stops a merge, breaks it or loses work. */
function isSerious(kind: OverlapKind): boolean {
  return compareKinds(kind, 'same-file') < 0;
}

/** A generated file is simply made again. */
export function needsAttention({ kind, generated }: OverlapItem): boolean {
  return isSerious(kind) && !generated;
}

function worstOf(items: OverlapItem[]): OverlapItem | undefined {
  return items.toSorted((a, b) => compareKinds(a.kind, b.kind) || (a.path < b.path ? -1 : 1))[0];
}

/** Each finding is shown once, and stays news to the model. */
export function endOfTurn(untold: Fresh[], { noted }: Told): Reply | undefined {
  const keyOf = ({ key, item }: Fresh): string => noteKey('person', key, item.kind);
  const unseen = untold.filter((one) => needsAttention(one.item) && !noted.has(keyOf(one)));
  const items = unseen.map(({ item }) => item);
  const worst = worstOf(items);
  if (!worst) return undefined;
  const more = items.length > 1 ? `, and ${items.length - 1} more` : '';
  const what = `${worst.kind} in ${quotedPath(worst.path)} with ${describeWho(worst.who)}${more}`;
  const line = `Runi: ${what}. The agent has not been told yet. See: runi status`;
  return { answer: { line }, telling: { noted: unseen.map(keyOf) } };
}

/** A file that the session was warned of is left out, whoever the other side has become since. */
export function untoldRows(untold: Fresh[], { overlaps }: Told): Happened[] {
  const warned = new Set(
    [...overlaps.values()].filter(({ kind }) => isSerious(kind)).map(({ path }) => path),
  );
  return untold
    .filter(({ item }) => needsAttention(item) && !warned.has(item.path))
    .slice(0, MOST_ROWS)
    .map(({ tree, item: { path, who, kind } }) => ({
      type: 'untold',
      root: tree.root,
      path,
      holder: who.member,
      answer: kind,
    }));
}

function shortFinding({ kind, path, who }: OverlapItem, others: number): string {
  const file = path.length > PATH_SHOWN ? `…${path.slice(1 - PATH_SHOWN)}` : path;
  const name = who.own ? (who.branch ?? who.agent) : who.member;
  return `${kind} in ${inert(file)} with ${inert(name, NAME_SHOWN)}${others > 0 ? ` +${others}` : ''}`;
}

/** Empty while nothing needs attention and Runi sees all. */
export function renderStatusLine(items: OverlapItem[], blindSpots: BlindSpot[]): string {
  const worst = worstOf(items);
  const blind = blindSpots.find(({ problem }) => problem);
  const files = new Set(items.map(({ path }) => path)).size;
  const parts = [
    worst && shortFinding(worst, files - 1),
    blind && (blind.of === 'team' ? 'offline' : 'see runi doctor'),
  ].filter(Boolean);
  // tmux would read a number sign as the start of a format or a style.
  return parts.length > 0 ? `Runi: ${parts.join(', ').replaceAll('#', '♯')}` : '';
}
