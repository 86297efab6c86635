/** What single statements declare. */
import type { Block } from '../blocks.js';
import type { Definition, Outline, Target } from '../language.js';
import type { Syntax } from '../syntax.js';
import { decoratorsOf, isGuarded } from './nodes.js';

/** Adds what the statement refers to, and returns what it binds. */
export function addImports({ references, stars }: Outline, statement: Syntax): Definition[] {
  const bound: Definition[] = [];
  const from = statement.get('module_name')?.text;
  const needed = !isGuarded(statement);
  if (from !== undefined && statement.ofType('wildcard_import')) {
    stars.push(from);
    if (needed) references.push({ from, names: [], line: statement.line });
  }
  for (const imported of statement.all('name')) {
    const { line } = imported;
    const name = (imported.get('name') ?? imported).text;
    const alias = imported.get('alias')?.text;
    // `import a.b` loads `a.b` and binds `a`.
    const binds = alias ?? name.split('.')[0] ?? name;
    const target: Target = from === undefined ? { from: alias ? name : binds } : { from, name };
    bound.push({ name: binds, line, target });
    if (!needed) continue;
    references.push(
      from === undefined ? { from: name, names: [], line } : { from, names: [name], line, binds },
    );
  }
  return bound;
}

/** A definition under `if` or `try` may be one of several on purpose, as may a decorated one. */
export function exclusiveIn(node: Syntax): string[] {
  const { parent } = node;
  const isDirect = parent?.type === 'module' || parent?.parent?.type === 'class_definition';
  return isDirect && parent.type !== 'decorated_definition' ? ['value'] : [];
}

export function withTypeParameters(node: Syntax, outer: Block): Block {
  const block = outer.inner('block');
  for (const parameter of node.get('type_parameters')?.children ?? []) {
    block.bind(/\w+/.exec(parameter.text)?.[0] ?? '');
  }
  return block;
}

/** Bases that give a class no members which a program would define itself. */
const EMPTY_BASE = /^(?:\w+\.)?(?:ABC|Generic\[.*\]|(?:Int)?Enum)$/s;

export function classDefinition(node: Syntax): Definition {
  const bases = node.get('superclasses')?.children.filter(({ text }) => text !== 'object') ?? [];
  const body = node.get('body');
  const isUndecorated = decoratorsOf(node).length === 0;
  const hasInit = body?.children.some((one) => one.get('name')?.text === '__init__');
  const knownCall = bases.length === 0 || (hasInit && !bases.some((one) => one.get('name')));
  return {
    name: node.get('name')?.text ?? '',
    line: node.line,
    exclusiveIn: exclusiveIn(node),
    closed:
      bases.every(({ text }) => EMPTY_BASE.test(text)) &&
      decoratorsOf(node).every((one) => /\bdataclass\b/.test(one)),
    // Its `__init__`, if it has one, replaces this.
    signatures: isUndecorated && knownCall ? [{ positional: [] }] : undefined,
  };
}

/** The names in `__all__`, or undefined if the module has none. */
export function publicNames(root: Syntax): Set<string> | undefined {
  const lists = root.children
    .filter((statement) => statement.children[0]?.get('left')?.text === '__all__')
    .flatMap((statement) => statement.children[0]?.all('right') ?? []);
  if (lists.length === 0) return undefined;
  return new Set(lists.flatMap(({ children }) => children.map(({ text }) => text.slice(1, -1))));
}
