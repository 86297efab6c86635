/** What a file exports by assigning to `exports` and `module.exports`. */
import type { Outline, Reference } from '../language.js';
import type { Syntax } from '../syntax.js';
import { dottedName, moduleValue, wordIn } from './nodes.js';

/** The names after `exports` or `module.exports`, or undefined for any other chain. */
function afterExports(names: string[] = []): string[] | undefined {
  if (names[0] === 'exports') return names.slice(1);
  return names[0] === 'module' && names[1] === 'exports' ? names.slice(2) : undefined;
}

function addExport(outline: Outline, name: string, at: Syntax, value: Syntax | undefined): void {
  const isName = value?.type === 'identifier' || value?.type === 'shorthand_property_identifier';
  outline.exports.push({ name, line: at.line, target: isName ? { name: value.text } : undefined });
}

function addAll(outline: Outline, value: Syntax | undefined): void {
  const from = moduleValue(value);
  if (from !== undefined) outline.stars.push(from);
  else if (value?.type !== 'object') outline.open = true;
  else {
    for (const property of value.children) {
      const key = property.get('key') ?? property.get('name') ?? property;
      if (property.type === 'spread_element') addAll(outline, property.children[0]);
      else if (key.type === 'computed_property_name') outline.open = true;
      else addExport(outline, wordIn(key), key, property.get('value') ?? property);
    }
  }
}

export function addCommonExports(outline: Outline, root: Syntax, mentions: Reference[]): void {
  let understood = 0;
  for (const statement of root.children) {
    let node = statement.type === 'expression_statement' ? statement.children[0] : undefined;
    for (; node?.type === 'assignment_expression'; node = node.get('right')) {
      const names = afterExports(dottedName(node.get('left')));
      if (!names) continue;
      const [name] = names;
      if (name === undefined) {
        understood++;
        addAll(outline, node.get('right'));
      } else if (names.length === 1) addExport(outline, name, node, node.get('right'));
    }
  }

  const exported = new Set(outline.exports.map(({ name }) => name));
  const all = mentions.flatMap(({ from, names }) => {
    const after = from === undefined ? afterExports(names) : undefined;
    return after ? [after] : [];
  });
  // The object may get more names wherever else it is handed on or assigned to.
  const handedOn = all.filter(([name]) => name === undefined).length > understood;
  outline.open ||= handedOn || all.some(([name]) => name !== undefined && !exported.has(name));
  // An ES module that imports this one gets the object as its default.
  if (all.length > 0) outline.exports.push({ name: 'default', line: 1, skippedByStar: true });
}
