/** The largest set of items in which no two clash: a maximum independent set, by branching. */

export type Clashes<Item> = ReadonlyMap<Item, ReadonlySet<Item>>;

/** In looks at an item's neighbours. It is enough for any group of 24, and takes some 0.2 s. */
const BUDGET = 4_000_000;

class Search<Item> {
  private spent = 0;
  exact = true;

  constructor(private readonly clashes: Clashes<Item>) {}

  /** The smallest groups go first, so that a hard one cannot use up what they need. */
  largest(items: ReadonlySet<Item>): Item[] {
    const groups = this.groupsOf(items).sort((a, b) => a.size - b.size);
    return groups.flatMap((group) => this.largestIn(group));
  }

  private largestIn(group: Set<Item>): Item[] {
    const degrees = Array.from(group, (item) => ({ item, count: this.around(item, group).length }));
    const fewest = degrees.reduce((best, next) => (next.count < best.count ? next : best));
    const most = degrees.reduce((best, next) => (next.count > best.count ? next : best));
    // Some largest set has an item whose neighbours cannot be in one together.
    if (this.isSafe(fewest.item, group)) return this.taking(fewest.item, group);
    if (this.spent > BUDGET) {
      this.exact = false;
      return this.taking(fewest.item, group);
    }
    const leaving = this.largest(this.without(group, [most.item]));
    if (this.spent > BUDGET) {
      this.exact = false;
      return leaving;
    }
    const taking = this.taking(most.item, group);
    return taking.length > leaving.length ? taking : leaving;
  }

  private taking(item: Item, group: Set<Item>): Item[] {
    return [item, ...this.largest(this.without(group, [item, ...this.around(item, group)]))];
  }

  private isSafe(item: Item, group: Set<Item>): boolean {
    const around = this.around(item, group);
    return around.every((a) => around.every((b) => a === b || this.clashes.get(a)?.has(b)));
  }

  private around(item: Item, among: ReadonlySet<Item>): Item[] {
    const all = [...(this.clashes.get(item) ?? [])];
    this.spent += all.length + 1;
    return all.filter((other) => among.has(other));
  }

  private without(group: Set<Item>, items: Item[]): Set<Item> {
    const rest = new Set(group);
    for (const item of items) rest.delete(item);
    return rest;
  }

  private groupsOf(items: ReadonlySet<Item>): Set<Item>[] {
    const left = new Set(items);
    const groups: Set<Item>[] = [];
    for (const first of left) {
      const group = new Set([first]);
      for (const item of group) {
        left.delete(item);
        for (const other of this.around(item, left)) group.add(other);
      }
      groups.push(group);
    }
    return groups;
  }
}

/** `clashes` is symmetric. Where the search is cut short, no item can be added to the set. */
export function largestSet<Item>(
  items: Item[],
  clashes: Clashes<Item>,
): { chosen: Set<Item>; exact: boolean } {
  const search = new Search(clashes);
  const chosen = new Set(search.largest(new Set(items)));
  for (const item of items) {
    if (![...(clashes.get(item) ?? [])].some((other) => chosen.has(other))) chosen.add(item);
  }
  return { chosen, exact: search.exact };
}
