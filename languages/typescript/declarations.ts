/** The definitions that one top-level declaration makes, its members included. */
import { groupBy } from '../../shared/collections.js';
import type { Signature } from '../../shared/names/facts.js';
import type { Definition, Target } from '../language.js';
import type { Syntax } from '../syntax.js';
import { declaredBy, FUNCTION_VALUES, moduleValue, signatureOf, wordIn } from './nodes.js';

const VALUE = ['value'];
export const KEY = ['key'];
const WRAPPERS = new Set(['as_expression', 'satisfies_expression', 'parenthesized_expression']);
const OVERLOADS = new Set(['function_signature', 'method_signature', 'abstract_method_signature']);
/** Every object has these, whatever its class says. */
const INHERITED = new Set(Object.getOwnPropertyNames(Object.prototype));

/** Callers see only the overloads of a function that has any. */
function signaturesAmong(declarations: Syntax[]): Signature[] {
  const overloads = declarations.filter(({ type }) => OVERLOADS.has(type));
  return (overloads.length > 0 ? overloads : declarations).map(signatureOf);
}

function isAccessor({ tokens }: Syntax): boolean {
  return tokens.includes('get') || tokens.includes('set');
}

function isMethod(node: Syntax): boolean {
  return (node.type === 'method_definition' || OVERLOADS.has(node.type)) && !isAccessor(node);
}

/** One for each declaration of a member. The first has the signatures of all. */
function memberDefinitions(name: string, declarations: Syntax[]): Definition[] {
  const signatures = declarations.every(isMethod) ? signaturesAmong(declarations) : undefined;
  return declarations.map((one, place) => {
    const space = one.tokens.includes('static') ? 'static' : 'value';
    return {
      name,
      line: one.line,
      signatures: place === 0 ? signatures : [],
      exclusiveIn: OVERLOADS.has(one.type) || isAccessor(one) ? [] : [space],
    };
  });
}

function typeWithMembers(node: Syntax, name: string, exclusiveIn: string[]): Definition[] {
  const body = node.get('body') ?? node.get('value');
  const byName = groupBy(body?.children ?? [], (member) => {
    const key = member.type === 'property_identifier' ? member : member.get('name');
    return key && key.type !== 'computed_property_name' ? wordIn(key) : '';
  });
  const constructors = byName.get('constructor') ?? [];
  const inherits = node.ofType('class_heritage')?.ofType('extends_clause');
  const closed =
    !inherits &&
    !node.ofType('extends_type_clause') &&
    !body?.ofType('index_signature') &&
    !node.ofType('decorator');

  const members = [...byName]
    .filter(([member]) => member !== '' && !INHERITED.has(member))
    .flatMap(([member, declarations]) => memberDefinitions(`${name}.${member}`, declarations));
  const properties = constructors
    .flatMap((one) => one.get('parameters')?.children ?? [])
    .filter((one) => one.ofType('accessibility_modifier') || one.tokens.includes('readonly'))
    .map((one) => ({ name: `${name}.${one.get('pattern')?.text}`, line: one.line }));

  let signatures: Signature[] | undefined;
  if (constructors.length > 0) signatures = signaturesAmong(constructors);
  else if (body?.type === 'class_body' && !inherits) signatures = [{ positional: [] }];
  return [{ name, line: node.line, exclusiveIn, closed, signatures }, ...members, ...properties];
}

/** What a name stands for if it is declared as a `require` or a part of one. */
function requiredAs(name: Syntax, declarator: Syntax): Target | undefined {
  const [pattern, value] = [declarator.get('name'), declarator.get('value')];
  const from = moduleValue(value);
  if (name === pattern) {
    const owner = value?.type === 'member_expression' && moduleValue(value.get('object'));
    if (owner) return { from: owner, name: value.get('property')?.text };
    return from === undefined ? undefined : { from };
  }
  const property = name.parent?.type === 'pair_pattern' ? name.parent : name;
  if (from === undefined || property.parent !== pattern) return undefined;
  return { from, name: wordIn(property.get('key') ?? property) };
}

/** The keys of an object literal and of those inside it, none of which TypeScript takes twice. */
export function keysOf(value: Syntax | undefined, owner: string): Definition[] {
  if (value && WRAPPERS.has(value.type)) return keysOf(value.children[0], owner);
  return (value?.type === 'object' ? value.children : []).flatMap((member) => {
    const plain = member.type === 'shorthand_property_identifier' ? member : member.get('key');
    const key = isMethod(member) ? member.get('name') : plain;
    if (!key || key.type === 'computed_property_name') return [];
    // A dot in a key is not the one between a member and its owner.
    const name = `${owner}.${wordIn(key).replaceAll('.', '\u00b7')}`;
    return [{ name, line: key.line, exclusiveIn: KEY }, ...keysOf(member.get('value'), name)];
  });
}

function variablesOf(declaration: Syntax): Definition[] {
  return declaration.children.flatMap((declarator) => {
    const value = declarator.get('value');
    const isFunction =
      value &&
      FUNCTION_VALUES.has(value.type) &&
      !declarator.get('type') &&
      declaration.tokens[0] === 'const';
    const pattern = declarator.get('name');
    const variables = declaredBy(pattern).map((name) => ({
      name: name.text,
      line: name.line,
      target: requiredAs(name, declarator),
      signatures: isFunction ? [signatureOf(value)] : undefined,
      exclusiveIn: declaration.type === 'lexical_declaration' ? VALUE : [],
    }));
    return [...variables, ...(pattern?.type === 'identifier' ? keysOf(value, pattern.text) : [])];
  });
}

export function definitionsOf(node: Syntax): Definition[] {
  const name = node.get('name')?.text.split('.')[0] ?? 'default';
  const { line } = node;
  switch (node.type) {
    case 'ambient_declaration':
    case 'expression_statement':
      return node.children.filter(({ type }) => type !== 'class').flatMap(definitionsOf);
    case 'lexical_declaration':
    case 'variable_declaration':
      return variablesOf(node);
    case 'function_signature':
      return [{ name, line, signatures: [signatureOf(node)] }];
    case 'function_declaration':
    case 'generator_function_declaration':
      return [{ name, line, signatures: [signatureOf(node)], exclusiveIn: VALUE }];
    case 'class_declaration':
    case 'abstract_class_declaration':
      return typeWithMembers(node, name, ['value', 'type']);
    // Two interfaces of one name merge, and so do two namespaces.
    case 'interface_declaration':
      return typeWithMembers(node, name, []);
    case 'internal_module':
      return [{ name, line }];
    case 'enum_declaration':
      return typeWithMembers(node, name, ['value', 'type']);
    case 'type_alias_declaration':
      if (node.get('value')?.type === 'object_type') return typeWithMembers(node, name, ['type']);
      return [{ name, line, exclusiveIn: ['type'] }];
    case 'import_alias':
      return [{ name: node.children[0]?.text ?? '', line, exclusiveIn: VALUE }];
    default:
      return [];
  }
}
