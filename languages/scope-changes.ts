/** The scopes that a side's changed files belong to, each before and after. */
import { ensure } from '../shared/collections.js';
import type { Placed, Scope, ScopeId } from './program.js';
import { keyOf, type Side } from './side.js';

export interface ScopeChange extends ScopeId {
  before: Scope | undefined;
  after: Scope | undefined;
  /** Its changed files. */
  paths: string[];
  /** Definitions of names that it did not have. */
  gained: Placed[];
  /** `after` has another id. The two scopes are also listed as gone and as new. */
  isRenamed?: true;
}

/** Leaves out a scope that has an unread file among its changes, which may hold any name. */
export async function scopeChanges(side: Side): Promise<ScopeChange[]> {
  const touched = new Map<string, ScopeId & { paths: Set<string> }>();
  const touch = (scope: ScopeId, path: string): void => {
    ensure(touched, keyOf(scope), () => ({ ...scope, paths: new Set<string>() })).paths.add(path);
  };
  for (const path of side.paths) {
    touch({ kind: 'file', id: path }, path);
    for (const program of [side.before, side.after]) {
      if (await program.tree.has(path))
        touch({ kind: 'module', id: await program.moduleOf(path) }, path);
    }
  }

  const changes: ScopeChange[] = [];
  for (const scope of touched.values()) {
    const paths = [...scope.paths];
    if (paths.some((path) => side.unread.has(path))) {
      for (const path of paths) side.facts.of(path).partial = true;
      continue;
    }
    const [before, after] = [await side.before.scope(scope), await side.after.scope(scope)];
    const gained = [...(after?.names ?? [])].flatMap(([name, definitions]) =>
      before?.names.has(name) ? [] : definitions,
    );
    changes.push({ ...scope, paths, before, after, gained });
  }
  for (const { from, to, paths } of side.renames.scopes.values()) {
    if (paths.some((path) => side.unread.has(path))) continue;
    const [before, after] = [await side.before.scope(from), await side.after.scope(to)];
    changes.push({ ...from, paths, before, after, gained: [], isRenamed: true });
  }
  return changes;
}

const orders = new WeakMap<Scope, Map<string, Placed[]>>();

/** The nearest names above and below a definition, in its file, that `other` has as well. */
export function neighboursOf(definition: Placed, scope: Scope, other?: Scope): [string, string] {
  const { path, line } = definition;
  const byPath = ensure(orders, scope, () => new Map());
  const kept = ensure(byPath, path, () =>
    [...scope.names.values()]
      .flat()
      .filter((one) => one.path === path && other?.names.has(one.name))
      .sort((a, b) => a.line - b.line),
  );
  // One on the same line counts as neither, since git merges by whole lines.
  const above = kept.findLast((one: Placed) => one.line < line);
  const below = kept.find((one: Placed) => one.line > line);
  return [above?.name ?? '^', below?.name ?? '$'];
}
