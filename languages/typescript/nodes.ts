/** Small readings of single nodes. */
import type { Arguments, Signature } from '../../shared/names/facts.js';
import type { Syntax } from '../syntax.js';

const NAMES = new Set(['identifier', 'type_identifier', 'shorthand_property_identifier', 'this']);
const DOTTED = new Set(['member_expression', 'nested_identifier', 'nested_type_identifier']);

const TAKE_TYPES = new Set([
  ...['type_query', 'export_specifier', 'computed_property_name'],
  ...['import_alias', 'ambient_declaration'],
]);

export const FUNCTION_VALUES = new Set([
  'arrow_function',
  'function_expression',
  'generator_function',
]);

/** `a.b.c` as its names, or undefined for any other expression. */
export function dottedName(node: Syntax | undefined): string[] | undefined {
  if (!node) return undefined;
  if (NAMES.has(node.type)) return [node.text];
  if (!DOTTED.has(node.type)) return undefined;
  const [owner, last] = [dottedName(node.children[0]), node.children.at(-1)];
  return owner && last && [...owner, last.text];
}

/** Whether a dotted name needs a value, where an import of its type alone would not do. */
export function isValue(node: Syntax): boolean {
  if (node.type.endsWith('type_identifier') || node.parent?.type === 'export_statement')
    return false;
  for (let around = node.parent; around; around = around.parent) {
    if (TAKE_TYPES.has(around.type)) return false;
  }
  return true;
}

/** A string's content, or an identifier. */
export function wordIn(node: Syntax): string {
  return node.type === 'string' ? node.text.slice(1, -1) : node.text;
}

/** The type that a declaration names, by an annotation or by `new`. */
export function declaredType(declaration: Syntax): string[] | undefined {
  const annotated = declaration.get('type')?.children[0];
  if (annotated)
    return dottedName(annotated.type === 'generic_type' ? annotated.get('name') : annotated);
  const value = declaration.get('value');
  return value?.type === 'new_expression' ? dottedName(value.get('constructor')) : undefined;
}

/** The identifiers that a pattern declares. */
export function declaredBy(pattern: Syntax | undefined): Syntax[] {
  switch (pattern?.type) {
    case 'identifier':
    case 'shorthand_property_identifier_pattern':
      return [pattern];
    case 'pair_pattern':
      return declaredBy(pattern.get('value'));
    case 'assignment_pattern':
    case 'object_assignment_pattern':
      return declaredBy(pattern.get('left'));
    case 'object_pattern':
    case 'array_pattern':
    case 'rest_pattern':
      return pattern.children.flatMap(declaredBy);
    default:
      return [];
  }
}

/** The module that `require('m')`, `import('m')` or `await import('m')` loads. */
export function loadedBy(node: Syntax | undefined): string | undefined {
  if (node?.type === 'await_expression') return loadedBy(node.children[0]);
  const callee = node?.type === 'call_expression' ? node.get('function') : undefined;
  if (callee?.type !== 'import' && !(callee?.type === 'identifier' && callee.text === 'require'))
    return undefined;
  const specifier = node?.get('arguments')?.children[0];
  return specifier?.type === 'string' ? wordIn(specifier) : undefined;
}

/** As `loadedBy`, but not for a promise of the module. */
export function moduleValue(node: Syntax | undefined): string | undefined {
  return node?.get('function')?.type === 'import' ? undefined : loadedBy(node);
}

export function argumentsOf(call: Syntax): Arguments | undefined {
  const list = call.get('arguments');
  if (!list) return { count: 0 };
  const countable = list.type === 'arguments' && !list.ofType('spread_element');
  return countable ? { count: list.children.length } : undefined;
}

export function signatureOf(callable: Syntax): Signature {
  if (callable.get('parameter')) return { positional: [{}] };
  const signature: Signature = { positional: [] };
  let required = false;
  // From the end, since a default makes a parameter optional only if no required one follows.
  for (const parameter of callable.get('parameters')?.children.toReversed() ?? []) {
    const pattern = parameter.get('pattern')?.type;
    if (pattern === 'rest_pattern') signature.anyCount = true;
    if (pattern === undefined || pattern === 'rest_pattern' || pattern === 'this') continue;
    const takesVoid = /^:(?:[^(<{]*\|)?\s*void\b/.test(parameter.get('type')?.text ?? '');
    required ||= parameter.type === 'required_parameter' && !parameter.get('value') && !takesVoid;
    signature.positional.unshift(required ? {} : { optional: true });
  }
  return signature;
}
