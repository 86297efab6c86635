/** Small readings of single nodes. */
import type { Arguments, Signature } from '../../shared/names/facts.js';
import type { Syntax } from '../syntax.js';

const NAMES = new Set(['identifier', 'type_identifier', 'package_identifier']);
const FUNCTIONS = new Set(['function_declaration', 'method_declaration', 'func_literal']);
const OF_SINGLE_VALUES = new Set([
  'binary_expression',
  'unary_expression',
  'selector_expression',
  'index_expression',
  'literal_element',
  'range_clause',
]);

/** `a.b.c` as its names, or undefined for any other expression. */
export function dottedName(node: Syntax | undefined): string[] | undefined {
  if (node && NAMES.has(node.type)) return [node.text];
  if (node?.type !== 'selector_expression' && node?.type !== 'qualified_type') return undefined;
  const [owner, last] = [dottedName(node.children[0]), node.children.at(-1)];
  return owner && last && [...owner, last.text];
}

/** The named type in `T`, `*T`, `T[A]`, `T{}` or `&T{}`. */
export function typeNamedBy(node: Syntax | undefined): string[] | undefined {
  switch (node?.type) {
    case 'pointer_type':
    case 'generic_type':
    case 'composite_literal':
      return typeNamedBy(node.children[0]);
    case 'unary_expression':
      return node.tokens[0] === '&' ? typeNamedBy(node.children[0]) : undefined;
    case 'type_identifier':
    case 'qualified_type':
      return dottedName(node);
    default:
      return undefined;
  }
}

function countOf(list: Syntax | undefined): number {
  if (list?.type !== 'parameter_list') return list ? 1 : 0;
  return list.children
    .filter(({ type }) => type === 'parameter_declaration')
    .reduce((sum, declaration) => sum + Math.max(1, declaration.all('name').length), 0);
}

export function signatureOf(callable: Syntax): Signature {
  const parameters = callable.get('parameters');
  return {
    positional: Array.from({ length: countOf(parameters) }, () => ({})),
    anyCount: parameters?.ofType('variadic_parameter_declaration') && true,
    results: countOf(callable.get('result')),
  };
}

function resultsOfFunctionAround({ parent }: Syntax): number | undefined {
  if (!parent) return undefined;
  return FUNCTIONS.has(parent.type)
    ? countOf(parent.get('result'))
    : resultsOfFunctionAround(parent);
}

/** How many values the code around a call takes from it, where that is plain to see. */
function resultsTaken({ parent, field }: Syntax): number | undefined {
  if (!parent) return undefined;
  if (OF_SINGLE_VALUES.has(parent.type) || field === 'condition') return 1;
  const isList = parent.type === 'expression_list' || parent.type === 'argument_list';
  if (isList && parent.children.length > 1) return 1;
  if (parent.type !== 'expression_list') return undefined;
  if (parent.parent?.type === 'return_statement') return resultsOfFunctionAround(parent);
  const targets = parent.parent?.get('left')?.children ?? parent.parent?.all('name') ?? [];
  return targets.length || undefined;
}

export function argumentsOf(call: Syntax): Arguments | undefined {
  const list = call.get('arguments');
  if (!list || list.ofType('variadic_argument')) return undefined;
  return { count: list.children.length, results: resultsTaken(call) };
}
