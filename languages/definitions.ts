/** Definitions that a side added, narrowed or pointed elsewhere. */
import type { Signature } from '../shared/names/facts.js';
import type { Placed } from './program.js';
import { neighboursOf, type ScopeChange } from './scope-changes.js';
import { keyOf, type Side } from './side.js';

/** Undefined unless every definition of the name has known signatures. */
export function signaturesOf(definitions: Placed[]): Signature[] | undefined {
  if (definitions.some(({ signatures }) => !signatures)) return undefined;
  const all = definitions.flatMap(({ signatures = [] }) => signatures);
  return all.length > 0 ? all : undefined;
}

/** Equal for two lists of definitions that lead to the same places. */
export function targetsOf(definitions: Placed[]): string {
  return JSON.stringify(definitions.map(({ target }) => target));
}

export function noteDefinitions({ facts }: Side, change: ScopeChange): void {
  const { before, after, paths, gained } = change;
  if (!after) return;

  for (const definition of gained) {
    const { name, path, line, exclusiveIn = [] } = definition;
    // The members of a new type clash only if the type does.
    if (name.includes('.') && !before?.names.has(name.slice(0, name.indexOf('.')))) continue;
    for (const space of exclusiveIn) {
      const key = `${keyOf(change, name)}\0${space}`;
      const between = neighboursOf(definition, after, before);
      facts.add(path, 'added', { key, line, between }, { symbol: name, paths: [] });
    }
  }

  for (const [name, definitions] of after.names) {
    const older = before?.names.get(name);
    const path = definitions.find((definition) => paths.includes(definition.path))?.path;
    if (!older || path === undefined) continue;
    const key = keyOf(change, name);
    if (targetsOf(older) !== targetsOf(definitions)) facts.add(path, 'redirected', key);

    const [was, is] = [signaturesOf(older), signaturesOf(definitions)];
    if (was && is && JSON.stringify(was) !== JSON.stringify(is)) {
      facts.add(path, 'narrowed', { key, before: was, after: is }, { symbol: name, paths: [] });
    }
  }
}
