/** Definitions that a side added, narrowed or pointed elsewhere. */
import type { Signature } from '../shared/names/facts.js';
import type { Placed, Program } from './program.js';
import { neighboursOf, type ScopeChange } from './scope-changes.js';
import { keyOf, type Meaning, type Side } from './side.js';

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

const SIGNATURE_LENGTH = 200;

/** From the parenthesis after a function's name up to its body. */
async function signatureAsWritten(
  { tree }: Program,
  [first]: Placed[],
): Promise<string | undefined> {
  if (!first) return undefined;
  const lines = ((await tree.read(first.path)) ?? '')
    .split('\n', first.line + SIGNATURE_LENGTH)
    .slice(first.line - 1);
  const name = first.name.slice(first.name.indexOf('.') + 1);
  const start = lines[0]?.indexOf('(', lines[0].indexOf(name)) ?? -1;
  if (start < 0) return undefined;
  const text = lines.join('\n').slice(start, start + SIGNATURE_LENGTH);
  let depth = 0;
  for (const { 0: mark, index } of text.matchAll(/[()]|\{|=>|:?\s*$/gm)) {
    if (mark === '(') depth++;
    else if (mark === ')') depth--;
    else if (depth === 0)
      return text
        .slice(0, index)
        .replace(/\s+/g, ' ')
        .replace(/(?<=\() |,? (?=\))/g, '')
        .trim();
  }
  return undefined;
}

export async function noteDefinitions(side: Side, change: ScopeChange): Promise<void> {
  const { facts } = side;
  const { before, after, paths, gained } = change;
  if (!after) return;

  for (const definition of gained) {
    const { name, path, line, exclusiveIn = [] } = definition;
    // It now stands in front of a definition that a star passes on.
    if (before?.stars.length && (await side.before.find(before, name)))
      facts.add(path, 'redirected', keyOf(change, name));
    // The members of a new type clash only if the type does.
    if (name.includes('.') && !before?.names.has(name.slice(0, name.lastIndexOf('.')))) continue;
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
      side.withdrawn.add(name.slice(name.indexOf('.') + 1));
      const from = await signatureAsWritten(side.before, older);
      const to = await signatureAsWritten(side.after, definitions);
      const signatures: Meaning['signatures'] = from && to && from !== to ? [from, to] : undefined;
      facts.add(
        path,
        'narrowed',
        { key, before: was, after: is },
        { symbol: name, paths: [], signatures },
      );
    }
  }
}
