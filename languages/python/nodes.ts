/** Small readings of single nodes. */
import type { Arguments, Parameter, Signature } from '../../shared/names/facts.js';
import type { Syntax } from '../syntax.js';

const KEEP_PARAMETERS = /^(?:staticmethod|classmethod|(?:\w+\.)?(?:overload|abstractmethod))$/;

/** `a.b.c` as its names, or undefined for any other expression. */
export function dottedName(node: Syntax | undefined): string[] | undefined {
  if (node?.type === 'identifier') return [node.text];
  if (node?.type === 'type') return dottedName(node.children[0]);
  if (node?.type === 'dotted_name') return node.children.map(({ text }) => text);
  if (node?.type !== 'attribute') return undefined;
  const [owner, last] = [dottedName(node.get('object')), node.get('attribute')];
  return owner && last && [...owner, last.text];
}

export function decoratorsOf(definition: Syntax): string[] {
  const { parent } = definition;
  const siblings = parent?.type === 'decorated_definition' ? parent.children : [];
  return siblings
    .filter(({ type }) => type === 'decorator')
    .map(({ text }) => text.slice(1).trim());
}

/** The identifier, or the `*` or `**` pattern, that a parameter declares. */
export function patternOf(parameter: Syntax): Syntax {
  if (parameter.type === 'typed_parameter') return parameter.children[0] ?? parameter;
  return parameter.get('name') ?? parameter;
}

export function argumentsOf(call: Syntax): Arguments | undefined {
  const list = call.get('arguments');
  if (list?.type !== 'argument_list') return { count: 1 };
  if (list.children.some(({ type }) => type.endsWith('splat'))) return undefined;
  const given = list.children.filter(({ type }) => type !== 'line_continuation');
  const keywords = given.flatMap((one) =>
    one.type === 'keyword_argument' ? one.all('name').map(({ text }) => text) : [],
  );
  return { count: given.length - keywords.length, ...(keywords.length > 0 && { keywords }) };
}

/** As a caller sees it, so without a method's receiver. Undefined where a decorator may change it. */
export function signatureOf(definition: Syntax, isMethod: boolean): Signature | undefined {
  const decorators = decoratorsOf(definition);
  if (decorators.some((one) => !KEEP_PARAMETERS.test(one))) return undefined;
  const signature: Signature = { positional: [] };
  for (const parameter of definition.get('parameters')?.children ?? []) {
    const { type, text } = patternOf(parameter);
    if (type === 'list_splat_pattern') signature.anyCount = true;
    if (type === 'list_splat_pattern' || type === 'keyword_separator') signature.keywordOnly = [];
    if (type === 'dictionary_splat_pattern') signature.anyKeyword = true;
    if (type === 'positional_separator') {
      for (const earlier of signature.positional) earlier.keyword = undefined;
    }
    if (type !== 'identifier') continue;
    const named: Parameter = { keyword: text, optional: parameter.get('value') && true };
    (signature.keywordOnly ?? signature.positional).push(named);
  }
  if (isMethod && !decorators.includes('staticmethod')) signature.positional.shift();
  return signature;
}

const IMPORT_FAILURES = /^$|ImportError|ModuleNotFoundError|\bException\b/;

/** Whether the statement is in a `try` or a `with suppress(…)` that expects an import to fail. */
export function isGuarded(node: Syntax): boolean {
  const { parent } = node;
  if (!parent) return false;
  const expectsFailure = (clause: Syntax): boolean =>
    clause.type === 'with_clause'
      ? /\bsuppress\(/.test(clause.text) && IMPORT_FAILURES.test(clause.text)
      : clause.type === 'except_clause' && IMPORT_FAILURES.test(clause.get('value')?.text ?? '');
  return (node.field === 'body' && parent.children.some(expectsFailure)) || isGuarded(parent);
}
