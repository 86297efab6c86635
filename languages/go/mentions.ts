/** Walks a file's blocks for what they declare and mention. */
import { Block } from '../blocks.js';
import type { Syntax } from '../syntax.js';
import { argumentsOf, dottedName, typeNamedBy } from './nodes.js';

const BLOCKS =
  /^(?:block|(?:if|for|\w+_switch)_statement|\w+_case|func_literal|(?:function|method)_declaration|function_type|method_elem)$/;

/** A variable is in force only after its declaration, so `price := price.Total()` has two. */
function declare(node: Syntax, names: Syntax[], values: Syntax[], block: Block): void {
  for (const [index, name] of names.entries()) {
    const type = typeNamedBy(node.get('type') ?? values[index]);
    block.bind(name.text, type, block.kind === 'file' ? 0 : node.end);
  }
}

/** Returns the children that are left to visit. */
function handle(node: Syntax, block: Block): Syntax[] {
  const except = (field: string): Syntax[] => node.children.filter((one) => one.field !== field);
  switch (node.type) {
    case 'package_clause':
    case 'import_declaration':
      return [];
    case 'function_declaration':
      return except('name');
    case 'method_declaration': {
      // The receiver's type arguments declare names.
      const receiver = node.get('receiver')?.text ?? '';
      for (const name of /\[(.*)\]/.exec(receiver)?.[1]?.split(',') ?? []) block.bind(name.trim());
      return node.children;
    }
    case 'type_spec':
    case 'type_alias': {
      block.bind(node.get('name')?.text ?? '');
      const inner = block.inner('block');
      for (const child of except('name')) visit(child, inner);
      return [];
    }
    case 'type_parameter_declaration':
      for (const { text } of node.all('name')) block.bind(text);
      return except('name');
    case 'parameter_declaration':
    case 'variadic_parameter_declaration': {
      const isPlain = node.type === 'parameter_declaration';
      const type = isPlain ? typeNamedBy(node.get('type')) : undefined;
      const body = node.parent?.parent?.get('body');
      for (const { text } of body ? node.all('name') : []) block.bind(text, type, body?.start);
      return except('name');
    }
    case 'var_spec':
    case 'const_spec':
      declare(node, node.all('name'), node.get('value')?.children ?? [], block);
      return except('name');
    case 'short_var_declaration':
    case 'range_clause':
    case 'receive_statement': {
      if (!node.tokens.includes(':=')) return node.children;
      const values = node.type === 'short_var_declaration' ? node.get('right')?.children : [];
      declare(node, node.get('left')?.children ?? [], values ?? [], block);
      return except('left');
    }
    case 'type_switch_statement':
      for (const { text } of node.get('alias')?.children ?? []) {
        block.bind(text, undefined, node.get('value')?.end);
      }
      return except('alias');
    case 'keyed_element': {
      const key = node.get('key')?.children[0];
      const literal = node.parent?.parent;
      const isCollection = /^(?:map|slice|array)_type$/.test(literal?.get('type')?.type ?? '');
      if (key?.type !== 'identifier' || isCollection) return node.children;
      const type = typeNamedBy(literal);
      if (type) block.mention(key, [...type, key.text]);
      return except('key');
    }
    case 'call_expression': {
      const names = dottedName(node.get('function'));
      if (!names) return node.children;
      block.mention(node, names, { called: true, arguments: argumentsOf(node) });
      return except('function');
    }
    default:
      return node.children;
  }
}

function visit(node: Syntax, outer: Block): void {
  const names = dottedName(node);
  if (names) {
    outer.mention(node, names);
    return;
  }
  const block = BLOCKS.test(node.type) ? outer.inner('block') : outer;
  for (const child of handle(node, block)) visit(child, block);
}

export function mentionsIn(root: Syntax): Block {
  const file = new Block();
  visit(root, file);
  return file;
}
