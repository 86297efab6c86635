/** Fits paragraphs about files into an answer, and knows which of them it has told. */
import { groupBy, type NonEmpty } from '../../../shared/collections.js';
import type { ShownPath } from '../../../shared/paths.js';
import { countedPaths, namedPaths } from './path-lists.js';

/** More files than this that are alike always share a paragraph. */
const SWEEP = 10;
/** Of more than this of one sort, a sweep's files are counted by folder, and not named. */
const FLOOD = 50;

interface Item {
  path: ShownPath;
}

/** One kind of paragraph. */
export interface Style<Some extends Item> {
  /** Equal for items that can make a flood together. */
  sort(item: Some): string;
  /** Equal for those of one sort that one paragraph can speak for. */
  alike(item: Some): string;
  describe(items: NonEmpty<Some>, files: string, isOne: boolean): string;
}

export interface Paragraph {
  items: Item[];
  /** The fewest items that it can be cut to. A flood is told whole or not at all. */
  least: number;
  /** For the first `count` items. Called only when its turn comes, since few of many are shown. */
  text(count: number): string;
}

/** Unless `isTight`, a few items that are alike get a paragraph each, which has their details. */
export function paragraphsOf<Some extends Item>(
  items: Some[],
  { sort, alike, describe }: Style<Some>,
  isTight: boolean,
): Paragraph[] {
  const sorts = groupBy(items, sort);
  const paragraphOf = (group: Some[]): Paragraph => {
    const first = group[0] as Some;
    const isFlood = group.length > SWEEP && (sorts.get(sort(first))?.length ?? 0) > FLOOD;
    const text = (count: number): string => {
      const items = group.slice(0, count) as NonEmpty<Some>;
      const paths = [...new Set(items.map(({ path }) => path))];
      const isOne = paths.length === 1;
      return describe(items, isFlood && !isOne ? countedPaths(paths) : namedPaths(paths), isOne);
    };
    return { items: group, least: isFlood ? group.length : 1, text };
  };
  return [...groupBy(items, (item) => `${sort(item)} ${alike(item)}`).values()]
    .flatMap((group) => (isTight || group.length > SWEEP ? [group] : group.map((item) => [item])))
    .map(paragraphOf);
}

export class Page {
  readonly told = new Set<Item>();

  constructor(public room: number) {}

  take(text: string): boolean {
    if (text.length + 1 > this.room) return false;
    this.room -= text.length + 1;
    return true;
  }

  /** Stops at the first paragraph that does not fit whole, of which it takes what does. */
  fill(paragraphs: Paragraph[]): string[] {
    const texts: string[] = [];
    for (const paragraph of paragraphs) {
      const { items, least } = paragraph;
      let count = items.length;
      while (count >= least && !this.take(paragraph.text(count))) count--;
      if (count < least) break;
      texts.push(paragraph.text(count));
      for (const item of items.slice(0, count)) this.told.add(item);
      if (count < items.length) break;
    }
    return texts;
  }
}
