/** The value at `key`, made and stored first if there is none. */
export function ensure<K, V>(
  map: { get(key: K): V | undefined; set(key: K, value: V): unknown },
  key: K,
  make: () => V,
): V {
  const known = map.get(key);
  if (known !== undefined) return known;
  const made = make();
  map.set(key, made);
  return made;
}

export type NonEmpty<V> = [V, ...V[]];

export function groupBy<K, V>(values: Iterable<V>, keyOf: (value: V) => K): Map<K, NonEmpty<V>> {
  const groups = new Map<K, V[]>();
  for (const value of values) ensure(groups, keyOf(value), () => []).push(value);
  return groups as Map<K, NonEmpty<V>>;
}

/** Whether two lists hold the very same values, in the same order. */
export function areSame(a: readonly unknown[], b: readonly unknown[]): boolean {
  return a.length === b.length && a.every((value, index) => value === b[index]);
}

/** In the order of their keys' UTF-16 units, which no locale changes. */
export function sortedBy<V>(values: Iterable<V>, keyOf: (value: V) => string): V[] {
  return [...values].sort((a, b) => Number(keyOf(a) > keyOf(b)) - Number(keyOf(a) < keyOf(b)));
}

export type Pair<V> = [V, V];

export function keysWhere<K, V>(map: ReadonlyMap<K, V>, test: (value: V, key: K) => unknown): K[] {
  const keys: K[] = [];
  for (const [key, value] of map) if (test(value, key)) keys.push(key);
  return keys;
}

/** The first value for each key. */
export function uniqueBy<V>(values: Iterable<V>, keyOf: (value: V) => unknown): V[] {
  return Array.from(groupBy(values, keyOf).values(), ([first]) => first);
}

export function mapValues<K, V, W>(map: ReadonlyMap<K, V>, change: (value: V) => W): Map<K, W> {
  return new Map(Array.from(map, ([key, value]) => [key, change(value)]));
}
